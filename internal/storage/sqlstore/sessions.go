package sqlstore

import (
	"context"
	"time"

	"saidwho/internal/storage/store"
)

func selectSession(key store.Key, into **store.Session) Statement {
	return statement(`SELECT data FROM sessions WHERE key = $1`, key[:]).each(func(row Row) error {
		var data []byte
		if err := row.Scan(&data); err != nil {
			return err
		}
		*into = new(store.Session)
		return decodeSession(data, *into)
	})
}

// putSession keeps a time that is less than a second old, which spares its index a write.
func putSession(key store.Key, old, session *store.Session) Statement {
	knowsOld := old != nil && old != session // one that was changed in place no longer says what is stored
	if knowsOld && old.Tenant == session.Tenant && session.Updated.Sub(old.Updated).Abs() < time.Second {
		kept := *session
		kept.Updated = old.Updated
		return statement(`UPDATE sessions SET data = $2 WHERE key = $1`, key[:], encodeSession(&kept))
	}
	return statement(`INSERT INTO sessions (key, tenant, updated, data) VALUES ($1, $2, $3, $4)
		ON CONFLICT (key) DO UPDATE SET tenant = excluded.tenant, updated = excluded.updated, data = excluded.data`,
		key[:], escape(session.Tenant), session.Updated.UnixMicro(), encodeSession(session))
}

// Sessions implements store.Store.
func (s *Store) Sessions(ctx context.Context, q store.SessionQuery) (found []store.SessionEntry, err error) {
	query := statement(`SELECT key, data FROM sessions WHERE true`)
	query.match("tenant", q.Tenant)
	query.matchKey("key", q.Key)
	if q.After != nil {
		query.add("AND (updated, key) < (?, ?)", q.After.Updated.UnixMicro(), q.After.Key[:])
	}
	query.add("ORDER BY updated DESC, key DESC")
	query.limit(q.Limit)
	err = s.read(ctx, query.each(func(row Row) error {
		var key, data []byte
		if err := row.Scan(&key, &data); err != nil {
			return err
		}
		found = append(found, store.SessionEntry{Key: keyOf(key)})
		return decodeSession(data, &found[len(found)-1].Session)
	}))
	return found, err
}
