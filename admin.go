package saidwho

import (
	"context"
	"fmt"

	"saidwho/internal/audit"
	"saidwho/internal/provenance"
	"saidwho/internal/secret"
	"saidwho/internal/store"
)

// Admin is a person's side of a Guard: approvals, quarantine and the audit log. Keep it, and the
// key, out of the agent's reach.
type Admin struct {
	state
	tenant string
}

// NewAdmin makes an Admin over all tenants, from the Store and Key of a Guard's Options.
func NewAdmin(s Store, key []byte) (*Admin, error) {
	keys, err := secret.Bind(context.Background(), s, key)
	if err != nil {
		return nil, err
	}
	return &Admin{state: state{s, keys}}, nil
}

// ForTenant returns an Admin that sees only that tenant. An empty name, or an Admin that is
// confined already, changes nothing.
func (a *Admin) ForTenant(tenant string) *Admin {
	if a.tenant != "" {
		return a
	}
	return &Admin{a.state, tenant}
}

// Event is one entry of the audit log. It holds no text and no argument value.
type Event = store.Event

// EventQuery selects events. Zero fields match all.
type EventQuery = store.EventQuery

// Events reads the audit log.
func (a *Admin) Events(ctx context.Context, q EventQuery) ([]Event, error) {
	if a.tenant != "" {
		q.Tenant = a.tenant
	}
	return a.store.Events(ctx, q)
}

// AuditReport is what Verify found.
type AuditReport = audit.Report

// Verify checks the whole audit log, so an Admin for one tenant cannot. If seal is an earlier
// report's Seal, the log must still hold it.
func (a *Admin) Verify(ctx context.Context, seal string) (AuditReport, error) {
	if a.tenant != "" {
		return AuditReport{}, fmt.Errorf("%w: the log is verified as a whole, not for one tenant", ErrInvalid)
	}
	return audit.Log{Store: a.store, Keys: a.keys}.Verify(ctx, seal)
}

// find reads a record of this Admin's tenant.
func (a *Admin) find(ctx context.Context, kind, id string) (*store.Record, error) {
	var key store.Key
	if key.UnmarshalText([]byte(id)) == nil {
		record, err := a.store.Record(ctx, key)
		if err != nil || record != nil && record.Kind == kind && (a.tenant == "" || record.Tenant == a.tenant) {
			return record, err
		}
	}
	return nil, fmt.Errorf("%s %w: there is none with that id, or it has expired", kind, ErrNotFound)
}

// change runs fn on a record while its session is locked.
func (a *Admin) change(ctx context.Context, kind, id string, fn func(*txn, store.Record) error) error {
	found, err := a.find(ctx, kind, id)
	if err != nil {
		return err
	}
	return a.update(ctx, found.Session, found.Tenant, provenance.Salt{}, func(t *txn) error {
		record := t.record(found.Key)
		if record == nil {
			return fmt.Errorf("%s %w: it has just expired", kind, ErrNotFound)
		}
		return fn(t, *record)
	})
}
