package audit

import (
	"context"
	"time"

	"saidwho/internal/base/version"
	"saidwho/internal/storage/store"
)

// With returns the store for one update, which commits together with an event that belongs to no
// session. Such an event is in no chain: it has its own MAC, and then its seal.
func (l Log) With(e store.Event) store.Store {
	e.Time, e.Version = time.Now().UTC().Truncate(time.Microsecond), version.Version
	e.MAC = MAC(l.Keys, nil, &e)
	return notingStore{l.Store, e}
}

type notingStore struct {
	store.Store
	event store.Event
}

func (s notingStore) Update(ctx context.Context, key store.Key, fn func(store.Tx) (store.Change, error)) error {
	return s.Store.Update(ctx, key, func(tx store.Tx) (store.Change, error) {
		change, err := fn(tx)
		change.Events = append(change.Events, s.event)
		return change, err
	})
}
