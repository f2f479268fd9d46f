package saidwho

import (
	"context"
	"fmt"

	"saidwho/internal/storage/audit"
	"saidwho/internal/storage/store"
)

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

// Maintain seals the audit log and removes what has expired, for all tenants. A program that opens
// a durable Store itself calls it every minute or so; the commands do it by themselves.
// It returns the newest seal, for a later Verify.
func (a *Admin) Maintain(ctx context.Context) (seal string, err error) {
	if a.tenant != "" {
		return "", fmt.Errorf("%w: the store is maintained as a whole, not for one tenant", ErrInvalid)
	}
	return audit.Log{Store: a.store, Keys: a.keys}.Maintain(ctx)
}
