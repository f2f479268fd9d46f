package saidwho_test

import (
	"fmt"
	"testing"
	"time"

	"saidwho"
	"saidwho/internal/storage/store"
)

func TestASessionWhoseStateIsGoneDoesNotStartClean(t *testing.T) {
	kept := saidwho.NewMemoryStore()
	a := startWith(t, office, saidwho.Options{Store: kept}, saidwho.SessionOptions{ID: "ticket-7"}).read("x")
	madeUp := a.open(saidwho.SessionOptions{}).read("x").ID()
	a.ok(kept.Expire(t.Context(), store.Expiry{SessionsBefore: time.Now().Add(time.Hour)}))

	for name, reopened := range map[string]agent{
		"the application's id": a.open(saidwho.SessionOptions{ID: "ticket-7"}),
		"our id":               a.open(saidwho.SessionOptions{ID: madeUp}),
		"another store":        startWith(t, office, saidwho.Options{}, saidwho.SessionOptions{ID: madeUp}),
	} {
		if marks := must(reopened.Marks(t.Context())); !marks.Tainted || !marks.Private {
			t.Errorf("%s: %+v", name, marks)
		}
	}

	fresh := []saidwho.SessionOptions{{}, {ID: "ticket-7", Tenant: "other"}, {ID: madeUp, Tenant: "other"}}
	for i := range 1000 {
		fresh = append(fresh, saidwho.SessionOptions{ID: fmt.Sprint("order-", i)})
	}
	for _, o := range fresh {
		o.ID = a.open(o).ID()
		if marks := must(a.open(o).Marks(t.Context())); marks.Tainted {
			t.Errorf("the new session %+v is tainted", o)
		}
	}
}
