package audit

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"saidwho/internal/base/must"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
	"saidwho/sqlite"
)

// newLog returns a log, and its database as someone without the key has it.
func newLog(t *testing.T) (Log, *sql.DB) {
	path := filepath.Join(t.TempDir(), "log.db")
	l := Log{must.Get(sqlite.Open(t.Context(), path)), must.Get(keyring.New(make([]byte, keyring.KeySize)))}
	db := must.Get(sql.Open("sqlite", path))
	t.Cleanup(func() { db.Close(); l.Store.Close() })
	return l, db
}

// write adds events to sessions 1, 2 and 3 in turn.
func write(t *testing.T, l Log, events int, at time.Time) {
	for i := range events {
		key := store.Key{byte(i%3 + 1)}
		err := l.Store.Update(t.Context(), key, func(tx store.Tx) (store.Change, error) {
			var s store.Session
			if tx.Session() != nil {
				s = *tx.Session()
			}
			e := store.Event{Time: at.UTC().Truncate(time.Microsecond), Session: key, Seq: s.Events + 1, Decision: "deny", By: "ann"}
			e.MAC = MAC(l.Keys, s.Head, &e)
			s.Events, s.Head, s.Updated = e.Seq, e.MAC, at
			return store.Change{Session: &s, Events: []store.Event{e}}, nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func summary(r Report) string {
	var names []string
	for _, p := range r.Problems {
		names = append(names, fmt.Sprintf("%s %d.%d", p.Kind, p.Session[0], p.Seq))
	}
	return strings.Join(names, ", ")
}

func swap(a, b int) string {
	return fmt.Sprintf(`UPDATE events SET position = -1 WHERE position = %d; UPDATE events SET position = %[1]d WHERE position = %d;
		UPDATE events SET position = %[2]d WHERE position = -1`, a, b)
}

func TestTamperingIsNamed(t *testing.T) {
	const second = `x'02000000000000000000000000000000'`
	for _, c := range []struct{ name, sql, unsealed, sealed string }{
		{"nothing", `SELECT 1`, "", ""},
		{"column", `UPDATE events SET decision = 'allow' WHERE position = 5`, "edited 2.2", "edited 2.2"},
		{"detail", `UPDATE events SET detail = replace(detail, 'ann', 'bob') WHERE position = 12`, "edited 3.4", "edited 3.4"},
		{"unreadable detail", `UPDATE events SET detail = '{' WHERE position = 1`, "edited 1.1", "edited 1.1"},
		{"MAC", `UPDATE events SET mac = x'00' WHERE position = 5`, "edited 2.2", "edited 2.2"},
		{"first", `DELETE FROM events WHERE position = 1`, "removed 1.1", "removed 1.1"},
		{"middle", `DELETE FROM events WHERE position = 5`, "removed 2.2", "removed 2.2"},
		{"tail", `DELETE FROM events WHERE position = 12`, "removed 3.4", "removed 3.4"},
		{"tail and session", `DELETE FROM events WHERE position = 12; DELETE FROM sessions`, "", "removed 3.4"},
		{"whole session", `DELETE FROM events WHERE session = ` + second + `; DELETE FROM sessions WHERE key = ` + second,
			"", "removed 2.1, removed 2.2, removed 2.3, removed 2.4"},
		{"order in a session", swap(5, 8), "reordered 2.2", "reordered 2.2, reordered 2.3"},
		{"order of sessions", swap(5, 6), "", "reordered 2.2, reordered 3.2"},
		{"copy", `INSERT INTO events SELECT 99, time, tenant, session, seq, type, action, decision, rule, observed, detail, mac
			FROM events WHERE position = 5`, "reordered 2.2", "reordered 2.2"},
		{"a seal", `DELETE FROM records WHERE rowid = (SELECT min(rowid) FROM records WHERE kind = 'seal')`, "", "seal 0.0"},
		{"the ledger", `DELETE FROM records WHERE kind = 'ledger'`, "", "seal 0.0"},
	} {
		for sealed, want := range map[bool]string{false: c.unsealed, true: c.sealed} {
			l, db := newLog(t)
			for range 2 {
				if write(t, l, 6, time.Now()); sealed {
					must.Get(l.Seal(t.Context()))
				}
			}
			must.Get(db.Exec(c.sql))
			if got := summary(must.Get(l.Verify(t.Context(), ""))); got != want {
				t.Errorf("%s, sealed %v: got %q, want %q", c.name, sealed, got, want)
			}
			_, _ = l.Maintain(t.Context())
			if want != "" && summary(must.Get(l.Verify(t.Context(), ""))) == "" {
				t.Errorf("%s, sealed %v: a later seal hid it", c.name, sealed)
			}
		}
	}
}

func TestAnAnchorShowsARollback(t *testing.T) {
	l, db := newLog(t)
	write(t, l, 6, time.Now())
	known := must.Get(l.Seal(t.Context()))
	if report := must.Get(l.Verify(t.Context(), known)); summary(report) != "" || report.Seal != known || report.Events != 6 {
		t.Fatalf("%+v", report)
	}
	must.Get(db.Exec(`DELETE FROM records; DELETE FROM sessions; DELETE FROM events WHERE position > 3`))
	must.Get(l.Seal(t.Context()))
	if got := summary(must.Get(l.Verify(t.Context(), known))); got != "seal 0.0" {
		t.Errorf("got %q", got)
	}
}

func TestRetentionIsNotTampering(t *testing.T) {
	l, db := newLog(t)
	write(t, l, 6, time.Now().Add(-20*store.Day))
	must.Get(l.Maintain(t.Context()))
	write(t, l, 2, time.Now())
	if must.Get(l.Maintain(t.Context())); must.Get(l.Verify(t.Context(), "")).Events != 8 {
		t.Fatal("events went without being asked to")
	}
	if err := l.SetRetention(t.Context(), Retention{Sessions: store.Day, Events: store.Day}); err != nil {
		t.Fatal(err)
	}
	must.Get(l.Maintain(t.Context()))
	events, sessions := must.Get(l.Store.Events(t.Context(), store.EventQuery{})), must.Get(l.Store.Sessions(t.Context(), store.SessionQuery{}))
	counts := must.Get(l.Store.Counts(t.Context(), store.CountQuery{}))
	if len(events) != 2 || len(sessions) != 2 || len(counts) != 1 {
		t.Errorf("%d events, %d sessions and %d counts are left", len(events), len(sessions), len(counts))
	}
	write(t, l, 3, time.Now())
	must.Get(db.Exec(`UPDATE events SET decision = 'allow' WHERE position = 7`))
	if got := summary(must.Get(l.Verify(t.Context(), ""))); got != "edited 1.3" {
		t.Errorf("got %q", got)
	}
}

func TestVerifyWhileOthersWriteAndSeal(t *testing.T) {
	l, _ := newLog(t)
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for range 10 {
				write(t, l, 5, time.Now())
				must.Get(l.Maintain(t.Context()))
				if got := summary(must.Get(l.Verify(t.Context(), ""))); got != "" {
					t.Error(got)
				}
			}
		})
	}
	workers.Wait()
	if report := must.Get(l.Verify(t.Context(), "")); report.Events != 200 || report.Unsealed != 0 {
		t.Errorf("%+v", report)
	}
}

func TestEventsOfNoSession(t *testing.T) {
	l, db := newLog(t)
	for range 3 {
		vault := keyring.Vault{Store: l.With(store.Event{Type: store.EventTokenCreated}), Keys: l.Keys}
		if err := vault.Put(t.Context(), "token", nil); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(want string) {
		t.Helper()
		if report := must.Get(l.Verify(t.Context(), "")); summary(report) != want || report.Sessions != 0 {
			t.Errorf("got %+v, want %q", report, want)
		}
	}
	expect("")
	must.Get(db.Exec(`UPDATE events SET tenant = 'other' WHERE position = 2`))
	expect("edited 0.0")
	must.Get(l.Seal(t.Context()))
	must.Get(db.Exec(`DELETE FROM events WHERE position = 2`))
	expect("removed 0.0")
}

func TestANameThatIsNotUTF8IsNoEdit(t *testing.T) {
	l, _ := newLog(t)
	for _, name := range []string{"caf\xe9", "\ufffd", `\ufffd`} {
		vault := keyring.Vault{Store: l.With(store.Event{Tenant: name, Action: name, Source: name, By: name}), Keys: l.Keys}
		if err := vault.Put(t.Context(), "note", nil); err != nil {
			t.Fatal(err)
		}
	}
	if report := must.Get(l.Verify(t.Context(), "")); report.Events != 3 || len(report.Problems) > 0 {
		t.Errorf("%+v", report)
	}
}
