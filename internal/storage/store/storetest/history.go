package storetest

import (
	"testing"
	"time"

	"saidwho/internal/storage/store"
)

func testHistory(t *testing.T, s store.Store) {
	start := now()
	write := func(change store.Change) {
		check(t, s.Update(t.Context(), key("writer"), func(store.Tx) (store.Change, error) { return change, nil }))
	}
	entry := func(minute int, name string) store.Entry {
		return store.Entry{
			Time: start.Add(time.Duration(minute) * time.Minute), Tenant: name + "\x00", Session: key(name),
			Decision: name, Data: []byte(name),
			Labels: store.Labels{
				Name: key(name + "n"), RootName: key(name + "r"), Principal: key(name + "p"),
				Agent: key(name + "a"), Project: key(name + "w"),
			},
		}
	}
	find := func(q store.HistoryQuery) (names string) {
		found, err := s.History(t.Context(), q)
		check(t, err)
		for _, e := range found {
			names += string(e.Data)
		}
		return names
	}
	write(store.Change{History: []store.Entry{entry(0, "a"), entry(1, "b"), entry(2, "c")}})
	all, err := s.History(t.Context(), store.HistoryQuery{})
	check(t, err)
	b := entry(1, "b")
	b.Position = all[1].Position
	equal(t, "an entry", all[1], b)
	for _, q := range []store.HistoryQuery{
		{Tenant: b.Tenant}, {Decision: "b"}, {Name: key("bn")}, {Name: key("br")}, {Name: key("none"), Ref: b.Session},
		{Principal: key("bp")}, {Agent: key("ba")}, {Project: key("bw")}, {Position: b.Position},
		{Since: b.Time, Until: all[0].Time}, {Before: all[0].Position, Limit: 1},
	} {
		equal(t, "a filter", find(q), "b")
	}

	write(store.Change{Records: []store.Record{{Key: store.HistoryOff(), Kind: "off", Created: start}}})
	write(store.Change{History: []store.Entry{entry(3, "d")}})
	write(store.Change{Delete: []store.Key{store.HistoryOff()}})
	write(store.Change{History: []store.Entry{entry(4, "e")}})
	check(t, s.Expire(t.Context(), store.Expiry{HistoryBefore: b.Time}))
	equal(t, "after a pause and expiry", find(store.HistoryQuery{}), "ecb")
}
