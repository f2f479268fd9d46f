// Package longlog makes the long audit log that benchmarks read.
package longlog

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"saidwho/internal/storage/store"
)

// Fill adds a month of events to s, forty to a session: fifty actions, ten rules and five
// tenants, with about one denial in a hundred.
func Fill(ctx context.Context, s store.Store, events int) error {
	const perSession = 40
	random, start := rand.New(rand.NewPCG(1, 2)), time.Now().Add(-29*store.Day)
	popular := rand.NewZipf(random, 1.3, 1, 49)
	for first := 0; first < events; first += perSession {
		var key store.Key
		for i := range key {
			key[i] = byte(random.Uint32())
		}
		session := store.Session{Tenant: fmt.Sprint("tenant", random.IntN(5)), Events: perSession,
			Updated: start.Add(29 * store.Day / time.Duration(events) * time.Duration(first))}
		change := store.Change{Session: &session}
		for seq := range uint32(perSession) {
			e := store.Event{Time: session.Updated, Tenant: session.Tenant, Session: key, Seq: seq + 1,
				Type: store.EventChecked, Version: "0.1.0",
				Action: fmt.Sprint("action", popular.Uint64()), Decision: "allow", Rule: "read_only", MAC: make([]byte, 32),
				Origins: []store.Origin{{Argument: "to", Kind: "email", Voucher: "user"}}}
			if chance := random.IntN(100); chance < 5 {
				e.Decision, e.Rule = []string{"deny", "confirm"}[min(chance, 1)], fmt.Sprint("rule", random.IntN(9))
			}
			change.Events = append(change.Events, e)
		}
		if err := s.Update(ctx, key, func(store.Tx) (store.Change, error) { return change, nil }); err != nil {
			return err
		}
	}
	return nil
}
