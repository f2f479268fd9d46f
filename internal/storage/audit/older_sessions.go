package audit

import (
	"context"
	"encoding/json"

	"saidwho/internal/storage/store"
)

const (
	olderSessionsNote = "older sessions"
	sessionsAtOnce    = 256
)

// olderSessions is how far noteOlderSessions has got.
type olderSessions struct {
	After *store.SessionEntry
	Done  bool
}

// noteOlderSessions adds the sessions that version 0.1 opened to the filter of used ones, before any
// of them expires. It goes through a store once, and saves its place because a command may exit midway.
func (l Log) noteOlderSessions(ctx context.Context) error {
	var progress olderSessions
	data, err := l.settings().Get(ctx, olderSessionsNote)
	if data != nil {
		err = json.Unmarshal(data, &progress)
	}
	for err == nil && !progress.Done {
		if progress, err = l.noteSessionsAfter(ctx, progress.After); err == nil {
			data, _ = json.Marshal(progress) // plain data
			err = l.settings().Put(ctx, olderSessionsNote, data)
		}
	}
	return err
}

func (l Log) noteSessionsAfter(ctx context.Context, after *store.SessionEntry) (olderSessions, error) {
	page, err := l.Store.Sessions(ctx, store.SessionQuery{After: after, Limit: sessionsAtOnce})
	if err != nil || len(page) == 0 {
		return olderSessions{Done: true}, err
	}
	change := store.Change{Bits: map[store.Key]uint64{}}
	for _, session := range page {
		word, bits := store.UsedSessionBits(session.Tenant, session.Key)
		change.Bits[word] |= bits
	}
	err = l.Store.Update(ctx, l.Keys.Hash(olderSessionsNote), func(store.Tx) (store.Change, error) { return change, nil })
	last := page[len(page)-1]
	return olderSessions{After: &store.SessionEntry{Key: last.Key, Session: store.Session{Updated: last.Updated}}}, err
}
