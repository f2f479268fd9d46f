package sqlstore

import (
	"context"
	"errors"
	"slices"
	"time"

	"saidwho/internal/storage/store"
)

// Rows removed in one transaction.
const (
	rowsAtOnce     = 256
	sessionsAtOnce = 4
)

// Expire implements store.Store.
func (s *Store) Expire(ctx context.Context, e store.Expiry) error {
	return errors.Join(s.expireRecords(ctx), s.expireSessions(ctx, e.SessionsBefore),
		s.expireEvents(ctx, e.EventsThrough), s.expireHistory(ctx, e.HistoryBefore))
}

// expireRecords goes through the index one kind and state at a time, which spares every write an
// index by time.
func (s *Store) expireRecords(ctx context.Context) error {
	now := time.Now().UnixMicro()
	var kinds [][2]string
	err := s.read(ctx, statement(`SELECT DISTINCT kind, state FROM records WHERE expires <= $1`, now).each(func(row Row) error {
		var kind, state string
		err := row.Scan(&kind, &state)
		kinds = append(kinds, [2]string{kind, state})
		return err
	}))
	for _, kind := range kinds {
		query := statement(`SELECT key FROM records WHERE kind = $1 AND state = $2 AND expires <= $3`, kind[0], kind[1], now)
		err = errors.Join(err, s.removeAll(ctx, query, rowsAtOnce, func(_ Transaction, key store.Key) []Statement {
			return []Statement{statement(`DELETE FROM records WHERE key = $1 AND expires <= $2`, key[:], now)}
		}))
	}
	return err
}

// expireSessions looks again under each session's lock, in case it has just been used.
func (s *Store) expireSessions(ctx context.Context, before time.Time) error {
	query := statement(`SELECT key FROM sessions WHERE updated < $1 ORDER BY updated, key`, before.UnixMicro())
	return s.removeAll(ctx, query, sessionsAtOnce, func(t Transaction, key store.Key) []Statement {
		t.Lock(key)
		return []Statement{
			statement(`DELETE FROM sessions WHERE key = $1 AND updated < $2`, key[:], before.UnixMicro()),
			statement(`DELETE FROM facts WHERE session = $1 AND NOT EXISTS (SELECT 1 FROM sessions WHERE key = $1)`, key[:]),
		}
	})
}

// removeAll runs remove's statements for each key that query finds, until it finds no more.
func (s *Store) removeAll(
	ctx context.Context, query Statement, atOnce int, remove func(Transaction, store.Key) []Statement,
) error {
	query.limit(atOnce)
	for {
		var keys []store.Key
		err := s.read(ctx, query.each(func(row Row) error {
			var key []byte
			err := row.Scan(&key)
			keys = append(keys, keyOf(key))
			return err
		}))
		if err != nil || len(keys) == 0 {
			return err
		}
		err = s.write(ctx, func(t Transaction) (writes []Statement, _ error) {
			lockUpkeep(t)
			for _, key := range slices.SortedFunc(slices.Values(keys), store.Key.Compare) {
				writes = append(writes, remove(t, key)...)
			}
			return writes, nil
		})
		if err != nil || len(keys) < atOnce {
			return err
		}
	}
}

func (s *Store) expireEvents(ctx context.Context, through int64) error {
	if through == 0 {
		return nil
	}
	settled, err := s.Settle(ctx) // so that their positions are never given again
	if err != nil {
		return err
	}
	through = min(through, settled.Through)
	first, oldest, err := s.firstEvent(ctx)
	if err != nil || first > through {
		return err
	}
	for first <= through {
		last := min(first+rowsAtOnce, through)
		err := s.tidy(ctx,
			statement(`DELETE FROM session_events
				WHERE (session, position) IN (SELECT session, position FROM events WHERE position <= $1)`, last),
			statement(`DELETE FROM events WHERE position <= $1`, last))
		if err != nil {
			return err
		}
		if first, oldest, err = s.firstEvent(ctx); err != nil {
			return err
		}
	}
	return s.tidy(ctx, statement(`DELETE FROM counts WHERE latest < $1 AND (step <> $2 OR slot < $3)`,
		oldest, int64(span), first/span))
}

// firstEvent returns never twice for an empty log.
func (s *Store) firstEvent(ctx context.Context) (position, micros int64, err error) {
	position, micros = never, never
	err = s.read(ctx, statement(`SELECT position, time FROM events ORDER BY position LIMIT 1`).into(&position, &micros))
	return position, micros, err
}

func (s *Store) tidy(ctx context.Context, writes ...Statement) error {
	return s.write(ctx, func(t Transaction) ([]Statement, error) {
		lockUpkeep(t)
		return writes, nil
	})
}

// lockUpkeep lets one process count or remove at a time, as two could wait for each other's rows.
func lockUpkeep(t Transaction) { t.Lock(store.Key{}) }
