// Package storetest is the conformance suite that every Store passes.
package storetest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"

	"saidwho/internal/storage/store"
)

// Run tests the stores that open returns, each empty.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for name, test := range map[string]func(*testing.T, store.Store){
		"sessions and facts": testSessions,
		"session pages":      testSessionPages,
		"failed update":      testFailedUpdate,
		"records":            testRecords,
		"racing updates":     testRacingUpdates,
		"shared rows":        testSharedRows,
		"cleared bits":       testClearedBits,
		"event fields":       testEventFields,
		"event queries":      testEventQueries,
		"settled log":        testSettledLog,
		"expiry":             testExpiry,
		"history":            testHistory,
		"cancelled, closed":  testCancelledAndClosed,
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			defer s.Close()
			test(t, s)
		})
	}
}

func key(name any) store.Key {
	sum := sha256.Sum256(fmt.Append(nil, name))
	return store.Key(sum[:])
}

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func put(t *testing.T, s store.Store, at store.Key, change store.Change) {
	t.Helper()
	check(t, s.Update(t.Context(), at, func(store.Tx) (store.Change, error) { return change, nil }))
}

func get(t *testing.T, s store.Store, at store.Key, keys ...store.Key) (session *store.Session, facts []store.Fact) {
	t.Helper()
	check(t, s.Update(t.Context(), at, func(tx store.Tx) (_ store.Change, err error) {
		session = tx.Session()
		facts, err = tx.Facts(keys)
		return store.Change{}, err
	}))
	return session, facts
}

func testSessions(t *testing.T, s store.Store) {
	session := &store.Session{
		Tenant: "a\x00é", Updated: now(), Root: key("root"), Settings: []byte{0, 255},
		Marks:    store.Tainted | store.Heard,
		Messages: 2, Facts: 3, Tools: []string{"read"}, Events: 4, Head: []byte{1},
	}
	for field, value := range reflect.ValueOf(*session).Fields() {
		equal(t, "this test leaves out "+field.Name, value.IsZero(), false)
	}
	facts, keys, want := map[store.Key]store.Fact{}, []store.Key{key("absent")}, []store.Fact{{}}
	for i := range uint32(203) {
		facts[key(i)] = store.Fact{Mentions: 1<<63 + uint64(i), Link: key("link"), Seen: store.Sighting{Event: 1, Tool: 2},
			Trusted: store.Sighting{Event: 3, Tool: 4}, SaidAt: i, Flags: 1 << 31}
		keys, want = append(keys, key(i)), append(want, facts[key(i)])
	}
	put(t, s, key("one"), store.Change{Session: session, Facts: facts})
	put(t, s, key("one"), store.Change{Facts: map[store.Key]store.Fact{keys[1]: {Flags: 7}}})
	want[1] = store.Fact{Flags: 7}
	keys, want = append(keys, keys[2]), append(want, want[2])

	gotSession, got := get(t, s, key("one"), keys...)
	equal(t, "session", gotSession, session)
	equal(t, "facts", got, want)
	gotSession, got = get(t, s, key("other"), keys...)
	equal(t, "other session", gotSession, nil)
	equal(t, "its facts", got, make([]store.Fact, len(keys)))
}

func testSessionPages(t *testing.T, s store.Store) {
	start := now()
	for i := range 9 {
		put(t, s, key(i), store.Change{
			Session: &store.Session{Tenant: fmt.Sprint(i % 2), Updated: start.Add(time.Duration(i/3) * time.Second)},
		})
	}
	all, err := s.Sessions(t.Context(), store.SessionQuery{})
	check(t, err)
	equal(t, "sessions", len(all), 9)
	equal(t, "newest", all[0].Updated, start.Add(2*time.Second))
	page, err := s.Sessions(t.Context(), store.SessionQuery{After: &all[3], Limit: 4})
	check(t, err)
	equal(t, "page", page, all[4:8])
	page, err = s.Sessions(t.Context(), store.SessionQuery{Tenant: "1"})
	check(t, err)
	equal(t, "a tenant's", len(page), 4)
	page, err = s.Sessions(t.Context(), store.SessionQuery{Key: all[5].Key})
	check(t, err)
	equal(t, "by key", page, all[5:6])
}

func testFailedUpdate(t *testing.T, s store.Store) {
	refused := errors.New("refused")
	err := s.Update(t.Context(), key(1), func(store.Tx) (store.Change, error) {
		return store.Change{Session: &store.Session{Updated: now()}, Events: []store.Event{{Time: now()}}}, refused
	})
	equal(t, "error", err, refused)
	func() {
		defer func() { equal[any](t, "panic", recover(), refused) }()
		_ = s.Update(t.Context(), key(1), func(store.Tx) (store.Change, error) { panic(refused) })
	}()
	session, _ := get(t, s, key(1))
	equal(t, "session", session, nil)
	equal(t, "events", len(events(t, s, store.EventQuery{})), 0)
}

func testRecords(t *testing.T, s store.Store) {
	start := now()
	records := []store.Record{
		{Key: key(0), Kind: "grant", Tenant: "a", Session: key("s"), State: "open",
			Created: start, Expires: start.Add(time.Hour), Data: []byte{0, 255}},
		{Key: key(1), Kind: "grant", Tenant: "A", State: "open", Created: start.Add(time.Second), Data: make([]byte, 1<<20)},
		{Key: key(2), Kind: "grant", Tenant: "a", State: "used", Created: start.Add(2 * time.Second)},
		{Key: key(3), Kind: "grant", Tenant: "a", State: "open", Created: start, Expires: start.Add(-time.Second)},
		{Key: key(4), Kind: "note", Tenant: "\"'\xff", Created: start},
	}
	put(t, s, key("s"), store.Change{Records: records})
	listed := func(q store.RecordQuery, want ...store.Record) {
		t.Helper()
		got, err := s.Records(t.Context(), q)
		check(t, err)
		equal(t, fmt.Sprint(q), got, want)
	}
	listed(store.RecordQuery{Kind: "grant"}, records[:3]...)
	listed(store.RecordQuery{Kind: "grant", Limit: 1}, records[0])
	listed(store.RecordQuery{Kind: "grant", Tenant: "a"}, records[0], records[2])
	listed(store.RecordQuery{Kind: "grant", State: "open"}, records[:2]...)
	listed(store.RecordQuery{Kind: "note", Tenant: records[4].Tenant}, records[4])
	bare := records[1]
	bare.Data = nil
	listed(store.RecordQuery{Kind: "grant", Tenant: "A", WithoutData: true}, bare)

	changed := records[0]
	changed.State = "used"
	put(t, s, key("s"), store.Change{Records: []store.Record{changed}, Delete: []store.Key{key(1), key("absent")}})
	for i, want := range []*store.Record{&changed, nil, &records[2], nil} {
		got, err := s.Record(t.Context(), key(i))
		check(t, err)
		equal(t, fmt.Sprint("record ", i), got, want)
	}
}

// Increment adds one to a session's Events, and to the length of a record that all sessions share.
func Increment(ctx context.Context, s store.Store, session int) error {
	return s.Update(ctx, key(session), func(tx store.Tx) (store.Change, error) {
		next := store.Session{Updated: now(), Events: 1}
		if old := tx.Session(); old != nil {
			next.Events += old.Events
		}
		if err := tx.Lock(key("shared")); err != nil {
			return store.Change{}, err
		}
		shared := store.Record{Key: key("shared"), Kind: "counter", Created: now(), Data: []byte{0}}
		old, err := tx.Record(shared.Key)
		if old != nil {
			shared.Data = append(shared.Data, old.Data...)
		}
		event := store.Event{Time: next.Updated, Session: key(session), Seq: next.Events}
		return store.Change{Session: &next, Records: []store.Record{shared}, Events: []store.Event{event}}, err
	})
}

// CheckIncrements fails unless s holds exactly that many calls of Increment.
func CheckIncrements(t *testing.T, s store.Store, want int) {
	t.Helper()
	shared, err := s.Record(t.Context(), key("shared"))
	check(t, err)
	equal(t, "shared counter", len(shared.Data), want)
	log, last := events(t, s, store.EventQuery{}), map[store.Key]uint32{}
	equal(t, "events", len(log), want)
	for _, e := range log {
		last[e.Session]++
		equal(t, "order in a session", e.Seq, last[e.Session])
	}
}

func testRacingUpdates(t *testing.T, s store.Store) {
	var clients sync.WaitGroup
	for client := range 32 {
		clients.Go(func() {
			for range 8 {
				if err := Increment(t.Context(), s, client%4); err != nil {
					t.Error(err)
				}
				_ = s.Update(t.Context(), key(0), func(store.Tx) (store.Change, error) {
					return store.Change{}, errors.New("refused")
				})
			}
		})
	}
	clients.Wait()
	CheckIncrements(t, s, 32*8)
}

// testSharedRows has sessions write the same rows at once, in opposite orders.
func testSharedRows(t *testing.T, s store.Store) {
	var clients sync.WaitGroup
	for client := range 64 {
		var change store.Change
		for i := range 10 {
			change.Records = append(change.Records, store.Record{Key: key([]int{i, 9 - i}[client%2]), Kind: "note"})
		}
		clients.Go(func() {
			err := s.Update(t.Context(), key(client), func(store.Tx) (store.Change, error) { return change, nil })
			change = store.Change{Bits: map[store.Key]uint64{key(0): 1 << client, key(1): 1, key(2): 1}}
			write := func(store.Tx) (store.Change, error) { return change, nil }
			if err = errors.Join(err, s.Update(t.Context(), key(client), write)); err != nil {
				t.Error(err)
			}
		})
	}
	clients.Wait()
	check(t, s.Expire(t.Context(), store.Expiry{SessionsBefore: now()}))
	check(t, s.Update(t.Context(), key(0), func(tx store.Tx) (store.Change, error) {
		for i, want := range []uint64{1<<64 - 1, 1, 1, 0} {
			bits, err := tx.Bits(key(i))
			check(t, err)
			equal(t, "bits", bits, want)
		}
		return store.Change{}, nil
	}))
}

// testClearedBits clears every other word, of more than a database reads at once.
func testClearedBits(t *testing.T, s store.Store) {
	const words = 4200
	set, chosen := map[store.Key]uint64{}, map[store.Key]bool{}
	for i := range words {
		set[key(i)], chosen[key(i)] = 6, i%2 == 0
	}
	put(t, s, key("a"), store.Change{Bits: set})
	check(t, s.ClearBits(t.Context(), func(k store.Key) bool { return chosen[k] }))
	put(t, s, key("a"), store.Change{Bits: map[store.Key]uint64{key(0): 1}})
	check(t, s.Update(t.Context(), key("a"), func(tx store.Tx) (store.Change, error) {
		for i := range words {
			want := uint64(6 * (i % 2))
			if i == 0 {
				want = 1
			}
			bits, err := tx.Bits(key(i))
			check(t, err)
			equal(t, "bits", bits, want)
		}
		return store.Change{}, nil
	}))
}

func testExpiry(t *testing.T, s store.Store) {
	start := now()
	for i := range 40 {
		updated := start.Add(-time.Duration(i) * time.Minute)
		put(t, s, key(i), store.Change{
			Session: &store.Session{Updated: updated},
			Facts:   map[store.Key]store.Fact{key("f"): {Flags: 1}},
			Records: []store.Record{{Key: key(i), Kind: "grant", Expires: updated.Add(90 * time.Second)}},
			Events:  []store.Event{{Time: start}},
		})
	}
	log := events(t, s, store.EventQuery{})
	check(t, s.Expire(t.Context(), store.Expiry{}))
	check(t, s.Expire(t.Context(), store.Expiry{SessionsBefore: start.Add(-2 * time.Minute), EventsThrough: log[9].Position}))
	for i := range 40 {
		session, facts := get(t, s, key(i), key("f"))
		equal(t, fmt.Sprint("session and fact kept ", i), [2]bool{session != nil, facts[0].Flags == 1}, [2]bool{i <= 2, i <= 2})
	}
	records, err := s.Records(t.Context(), store.RecordQuery{Kind: "grant"})
	check(t, err)
	equal(t, "records", len(records), 2)
	equal(t, "events", events(t, s, store.EventQuery{}), log[10:])

	check(t, s.Expire(t.Context(), store.Expiry{EventsThrough: log[39].Position}))
	put(t, s, key(0), store.Change{Events: []store.Event{{Time: start}}})
	equal(t, "a position is never reused", len(events(t, s, store.EventQuery{After: log[39].Position})), 1)
}

func testCancelledAndClosed(t *testing.T, s store.Store) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Increment(cancelled, s, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled update: %v", err)
	}
	check(t, Increment(t.Context(), s, 0))
	CheckIncrements(t, s, 1)
	check(t, s.Close())
	_, err := s.Record(t.Context(), key(0))
	equal(t, "read after Close", err, store.ErrClosed)
	equal(t, "update after Close", Increment(t.Context(), s, 0), store.ErrClosed)
}
