package sqlstore

import (
	"context"
	"time"

	"saidwho/internal/storage/store"
)

const (
	recordLabels  = `key, kind, tenant, session, state, created, expires`
	recordColumns = recordLabels + `, data`
)

func putRecord(r *store.Record) Statement {
	return statement(`INSERT INTO records (`+recordColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (key) DO UPDATE SET kind = excluded.kind, tenant = excluded.tenant, session = excluded.session,
		state = excluded.state, created = excluded.created, expires = excluded.expires, data = excluded.data`,
		r.Key[:], escape(r.Kind), escape(r.Tenant), r.Session[:], escape(r.State),
		r.Created.UnixMicro(), deadline(r.Expires), r.Data)
}

func scanRecord(row Row) (r store.Record, err error) {
	var key, session []byte
	var created, expires int64
	err = row.Scan(&key, &r.Kind, &r.Tenant, &session, &r.State, &created, &expires, &r.Data)
	r.Key, r.Session, r.Created, r.Expires = keyOf(key), keyOf(session), timeOf(created), timeOf(expires)
	unescape(&r.Kind, &r.Tenant, &r.State)
	return r, err
}

func selectRecord(key store.Key, into **store.Record) Statement {
	return statement(`SELECT `+recordColumns+` FROM records WHERE key = $1`, key[:]).each(func(row Row) error {
		record, err := scanRecord(row)
		if err == nil && !record.Expired(time.Now()) {
			*into = &record
		}
		return err
	})
}

// Record implements store.Store.
func (s *Store) Record(ctx context.Context, key store.Key) (record *store.Record, err error) {
	err = s.read(ctx, selectRecord(key, &record))
	return record, err
}

// Records implements store.Store.
func (s *Store) Records(ctx context.Context, q store.RecordQuery) (found []store.Record, err error) {
	columns := recordColumns
	if q.WithoutData {
		columns = recordLabels + `, CAST(NULL AS BYTEA)`
	}
	query := statement(`SELECT `+columns+` FROM records WHERE kind = $1 AND expires > $2`, escape(q.Kind), time.Now().UnixMicro())
	query.match("state", q.State)
	query.match("tenant", q.Tenant)
	query.add("ORDER BY created, key")
	query.limit(q.Limit)
	err = s.read(ctx, query.each(appending(&found, scanRecord)))
	return found, err
}
