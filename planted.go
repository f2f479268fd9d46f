package saidwho

import (
	"context"
	"fmt"
	"strings"
	"time"

	"saidwho/internal/core/provenance"
	"saidwho/internal/storage/audit"
	"saidwho/internal/storage/store"
)

// ClearPlanted lets trusted fields and links vouch again for a value that an agent wrote while nobody
// vouched for it, until an agent does so anew. Check first that the value belongs where it now stands.
// It acts on the Admin's tenant, or else on the sessions that have none; by names the person in the audit log.
func (a *Admin) ClearPlanted(ctx context.Context, value, by string) error {
	value = strings.TrimSpace(value)
	if value == "" {
		return fmt.Errorf("%w: the value to clear is empty", ErrInvalid)
	}
	subject := a.keys.Hash("planted value", a.tenant, value)
	return a.logCleared(ctx, subject.String(), by, func(tx store.Tx) (store.Change, error) {
		records, err := a.filter().Clear(tx, value, time.Now().UTC())
		if err == nil && len(records) == 0 {
			err = fmt.Errorf("value %w: this tenant has no mark on it", ErrNotFound)
		}
		return store.Change{Records: records}, err
	})
}

// ClearAllPlanted is ClearPlanted for every value of that tenant. It takes a second or more.
func (a *Admin) ClearAllPlanted(ctx context.Context, by string) error {
	// The log comes first, so that nothing is ever cleared without a trace.
	err := a.logCleared(ctx, "all", by, func(store.Tx) (store.Change, error) { return store.Change{}, nil })
	if err != nil {
		return err
	}
	words := a.filter().Words()
	return a.store.ClearBits(ctx, func(key store.Key) bool { return words[key] })
}

func (a *Admin) filter() provenance.Filter { return provenance.Filter{Keys: a.keys, Tenant: a.tenant} }

// logCleared commits a change together with its audit event.
func (a *Admin) logCleared(ctx context.Context, subject, by string, change func(store.Tx) (store.Change, error)) error {
	event := store.Event{Type: store.EventCleared, Tenant: a.tenant, Subject: subject, By: by}
	return audit.Log{Store: a.store, Keys: a.keys}.With(event).Update(ctx, a.keys.Hash("clearing", a.tenant), change)
}
