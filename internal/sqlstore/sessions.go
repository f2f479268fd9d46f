package sqlstore

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"time"

	"saidwho/internal/store"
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
	if old != nil && old != session && old.Tenant == session.Tenant && session.Updated.Sub(old.Updated).Abs() < time.Second {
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
	if !q.Key.IsZero() {
		query.add("AND key = ?", q.Key[:])
	}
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

func (tx *updateTx) Facts(keys []store.Key) ([]store.Fact, error) {
	facts := make([]store.Fact, len(keys))
	queries := make([]Statement, len(keys))
	for i := range keys {
		query := statement(`SELECT data FROM facts WHERE session = $1 AND key = $2`, tx.key[:], keys[i][:])
		queries[i] = query.each(func(row Row) error {
			var data []byte
			if err := row.Scan(&data); err != nil {
				return err
			}
			_, err := binary.Decode(data, binary.LittleEndian, &facts[i])
			return err
		})
	}
	slices.SortFunc(queries, func(a, b Statement) int { return bytes.Compare(a.Args[1].([]byte), b.Args[1].([]byte)) }) // as the index is
	return facts, unavailable(tx.t.Read(queries...))
}

// appendFacts writes in the order of the index, which touches each of its pages once.
func appendFacts(writes []Statement, session store.Key, facts map[store.Key]store.Fact) []Statement {
	for _, key := range sortedKeys(facts) {
		data, _ := binary.Append(nil, binary.LittleEndian, facts[key]) // fails only for a type of no fixed size
		writes = append(writes, statement(`INSERT INTO facts (session, key, data) VALUES ($1, $2, $3)
			ON CONFLICT (session, key) DO UPDATE SET data = excluded.data`, session[:], key[:], data))
	}
	return writes
}
