package storetest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"saidwho/internal/storage/store"
)

func events(t *testing.T, s store.Store, q store.EventQuery) []store.Event {
	t.Helper()
	found, err := s.Events(t.Context(), q)
	check(t, err)
	return found
}

func testEventFields(t *testing.T, s store.Store) {
	long := make([]rune, 3000)
	for i := range long {
		long[i] = 0x10000 + rand.Int32N(0x10000)
	}
	for _, action := range []string{"send", "'; --", `"quoted"`, "nul\x00", "\xff", string(long)} {
		want := store.Event{
			Time: now(), Tenant: "t", Session: key(1), Seq: 1 << 31, Type: store.EventChecked,
			Version: "1", Policy: "p",
			Source: "mail", SourceID: key(2), Threshold: "MEDIUM", RiskLevel: "LOW",
			Threats: []string{"a"}, Length: 9, Action: action,
			Decision: "deny", Observed: true, Rule: "r",
			Origins: []store.Origin{{Argument: "to\x00", Event: 2}}, Marks: []string{"tainted"},
			Subject: "s", By: "ann", MAC: []byte{0, 1},
		}
		put(t, s, key(1), store.Change{Events: []store.Event{want}})
		settled, err := s.Settle(t.Context())
		check(t, err)
		want.Position = settled.Through
		equal(t, "event", events(t, s, store.EventQuery{Action: action}), []store.Event{want})
	}
}

// testEventQueries holds random queries to a plain filter, with part of the log settled.
func testEventQueries(t *testing.T, s store.Store) {
	random, start := rand.New(rand.NewPCG(1, 2)), now().Add(-100*time.Hour)
	pick := func(words string) string {
		list := strings.Split(words, ",")
		return list[random.IntN(len(list))]
	}
	for batch := range 7 {
		var change store.Change
		for i := range 500 {
			change.Events = append(change.Events, store.Event{
				Time:   start.Add(time.Duration(batch*500+i+random.IntN(50)) * time.Minute),
				Tenant: pick("a,b"), Session: key(random.IntN(9)), Type: pick("told,checked"), Action: fmt.Sprint(batch / 2),
				Decision: pick("allow,deny"), Rule: fmt.Sprint(random.IntN(3) * batch), Observed: i%7 == 0,
			})
		}
		put(t, s, key(0), change)
		if batch < 6 {
			_, err := s.Settle(t.Context())
			check(t, err)
		}
	}
	var plain store.Memory
	put(t, &plain, key(0), store.Change{Events: events(t, s, store.EventQuery{})})
	moment := func() (at time.Time) {
		if random.IntN(3) == 0 {
			at = start.Add(time.Duration(random.IntN(3500))*time.Minute + time.Duration(random.IntN(2)))
		}
		return at
	}
	position := func() int64 { return []int64{0, 0, 0, 1023, 1024, 3000, random.Int64N(3500)}[random.IntN(7)] }
	for i := range 80 {
		q := store.EventQuery{
			Tenant: pick(",,a"), Type: pick(",,told"), Action: pick(",,,0,2,3"),
			Decision: pick(",,deny"), Rule: pick(",,,0,4"),
			Since: moment(), Until: moment(), After: position(), Before: position(),
			NewestFirst: i%2 == 0, Limit: random.IntN(4) * 40,
		}
		if i%9 == 0 {
			q.Session = key(3)
		}
		equal(t, fmt.Sprintf("%+v", q), events(t, s, q), events(t, &plain, q))
		sums := store.CountQuery{
			Step: time.Duration(i%8) * store.Hour / 4, Tenant: q.Tenant, Type: q.Type, Since: q.Since, Until: q.Until,
		}
		if i%4 == 0 {
			equal(t, fmt.Sprintf("%+v", sums), counts(t, s, sums), counts(t, &plain, sums))
			sums.Decision, sums.WithoutNames, sums.WithoutStart = q.Decision, i%3 != 0, i%3 != 1
			equal(t, fmt.Sprintf("%+v", sums), counts(t, s, sums), counts(t, &plain, sums))
		}
	}
	var total int64
	for count := range counts(t, s, store.CountQuery{}) {
		total += count.Events
	}
	equal(t, "total", total, 3500)
}

func counts(t *testing.T, s store.Store, q store.CountQuery) map[store.Count]bool {
	found, err := s.Counts(t.Context(), q)
	check(t, err)
	set := map[store.Count]bool{}
	for _, count := range found {
		set[count] = true
	}
	return set
}

// testSettledLog follows the log while it is written: no event may appear behind the reader.
func testSettledLog(t *testing.T, s store.Store) {
	const writers, each = 8, 40
	var clients sync.WaitGroup
	for client := range writers {
		clients.Go(func() {
			for range each {
				err := s.Update(t.Context(), key(client), func(store.Tx) (store.Change, error) {
					return store.Change{Events: []store.Event{{Time: now()}}}, nil
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	var seen int
	var after int64
	follow := func() {
		settled, err := s.Settle(t.Context())
		check(t, err)
		seen += len(events(t, s, store.EventQuery{After: after, Before: settled.Through + 1}))
		after = settled.Through
	}
	for range 20 {
		follow()
	}
	clients.Wait()
	follow()
	equal(t, "events seen", seen, writers*each)
}
