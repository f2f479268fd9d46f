package main

import (
	"context"
	"fmt"
	"time"

	"saidwho/bench/longlog"
	"saidwho/bench/rig"
	"saidwho/internal/base/must"
	"saidwho/internal/storage/backend"
	"saidwho/internal/storage/store"
)

// longLog compares checks on a new store and on one with a million events, and times queries there.
func (b bench) longLog(ctx context.Context) {
	st := must.Get(backend.Open(ctx, b.path("long.db")))
	defer st.Close()
	rig.Check(longlog.Fill(ctx, st.Store, 1_000_000))
	must.Get(st.Audit().Seal(ctx))

	fmt.Println("| Query of a million events | Rows | Median of 5 |\n|---|--:|--:|")
	page := func(name string, q store.EventQuery) {
		q.NewestFirst, q.Limit = true, 50
		timed(name, func() int { return len(must.Get(st.Store.Events(ctx, q))) })
	}
	page("Latest events", store.EventQuery{})
	page("Denials", store.EventQuery{Decision: "deny"})
	page("One tenant's denials of a rare action", store.EventQuery{Tenant: "tenant1", Action: "action49", Decision: "deny"})
	page("Events of three weeks ago", store.EventQuery{Until: time.Now().Add(-21 * store.Day)})
	timed("Counts by hour, for a day", func() int {
		return len(must.Get(st.Store.Counts(ctx, store.CountQuery{Step: store.Hour, Since: time.Now().Add(-store.Day)})))
	})
	timed("Counts by day, for the month", func() int { return len(must.Get(st.Store.Counts(ctx, store.CountQuery{}))) })
	timed("Recent sessions", func() int { return len(must.Get(st.Store.Sessions(ctx, store.SessionQuery{Limit: 50}))) })

	empty, full := b.serve(b.path("new.db")), b.serve(b.path("long.db"))
	defer empty.stop()
	defer full.stop()
	var onEmpty, onFull rate
	for range 3 {
		onEmpty.add(empty.check(clients, time.Second, false))
		onFull.add(full.check(clients, time.Second, false))
	}
	fmt.Println("\n| Load | Clients | A second | Server's CPU each | Client's |\n|---|--:|--:|--:|--:|")
	onEmpty.print("Check on a new store", clients)
	onFull.print("Check with a million events", clients)
}

func timed(name string, query func() (rows int)) {
	rows, times := 0, make([]time.Duration, 5)
	for i := range times {
		started := time.Now()
		rows = query()
		times[i] = time.Since(started)
	}
	fmt.Printf("| %s | %d | %.1f ms |\n", name, rows, rig.Percentile(times, 50))
}
