package saidwho

import (
	"context"
	"sync/atomic"

	"saidwho/internal/core/call"
	"saidwho/internal/core/provenance"
	"saidwho/internal/storage/store"
)

// Session is one conversation. It needs no closing.
type Session struct {
	guard   *Guard
	options SessionOptions
	key     store.Key // a child has its root's
	salt    provenance.Salt
	env     *call.Env
	isChild bool
	marks   atomic.Uint32 // those known to be stored
}

// ID is the session's id, which Open makes up if it was given none.
func (s *Session) ID() string { return s.options.ID }

// Ref is what the audit log and approvals call the session: a keyed hash of its id, or of its root's.
func (s *Session) Ref() string { return s.key.String() }

// Marks are what a session has been exposed to. They are never taken back.
type Marks struct {
	Tainted    bool `json:"tainted"`
	Private    bool `json:"private"`
	Restricted bool `json:"restricted"`
}

// Marks reads the session's marks from the store.
func (s *Session) Marks(ctx context.Context) (Marks, error) {
	marks := ^store.Marks(0) // all of them, if the store fails
	err := s.update(ctx, func(t *txn) error {
		marks = t.session.Marks
		return nil
	})
	return Marks{Tainted: marks.Has(store.Tainted), Private: marks.Has(store.Private), Restricted: marks.Has(store.Restricted)}, err
}

func (s *Session) update(ctx context.Context, fn func(*txn) error) error {
	var marks store.Marks
	err := s.guard.update(ctx, s.key, s.options.Tenant, s.salt, func(t *txn) error {
		err := fn(t)
		marks = t.session.Marks
		return err
	})
	if err == nil {
		s.marks.Or(uint32(marks))
	}
	return err
}

// hash names something of this session's.
func (s *Session) hash(purpose string, parts ...string) store.Key {
	return s.guard.keys.Hash(append(append(make([]string, 0, 8), purpose, string(s.key[:])), parts...)...)
}

func (s *Session) capture(ctx context.Context, c Captured) {
	if capture := s.guard.options.Capture; capture != nil {
		c.Tenant, c.Session, c.Workspace = s.options.Tenant, s.Ref(), s.env.Workspace
		capture(ctx, c)
	}
}
