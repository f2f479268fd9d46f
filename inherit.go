package saidwho

import (
	"context"

	"saidwho/internal/guard/session"
	"saidwho/internal/storage/store"
)

// Inheritance is what binds a conversation that draws on another: its marks and its bans.
// Nothing that vouches is handed down.
type Inheritance struct {
	Marks
	// Bans are the messages for which Tell reported Forbids.
	Bans []string
	// LostBans says that there were more. Every write then needs a person.
	LostBans bool
}

// Inherit binds the session as another was bound.
func (s *Session) Inherit(ctx context.Context, from Inheritance) (err error) {
	defer session.FailClosed(&err)
	for _, text := range from.Bans {
		if _, err := s.Tell(ctx, Message{Text: text, Relayed: true}); err != nil {
			return err
		}
	}
	marks := from.marks()
	if marks&^s.stored.KnownMarks() == 0 {
		return nil
	}
	return s.stored.Update(ctx, func(t *session.Txn) error {
		t.Session.Marks |= marks
		t.Log(store.Event{
			Type: store.EventScreened, Policy: s.guard.Policy().Digest(), Source: "history", Decision: string(Pass),
		})
		return nil
	})
}

func (i Inheritance) marks() (marks store.Marks) {
	if i.Tainted {
		marks |= store.Tainted
	}
	if i.Private {
		marks |= store.Private
	}
	if i.Restricted {
		marks |= store.Restricted
	}
	if i.LostBans {
		marks |= store.Full
	}
	return marks
}
