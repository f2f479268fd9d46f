package sqlstore

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"saidwho/internal/storage/store"
)

// Store implements store.Store on a Database.
type Store struct {
	db          Database
	dialect     Dialect
	insertEvent string
	closed      atomic.Bool
}

// Update implements store.Store.
func (s *Store) Update(ctx context.Context, key store.Key, fn func(store.Tx) (store.Change, error)) error {
	var refusal error
	err := s.write(ctx, func(t Transaction) ([]Statement, error) {
		t.Lock(key)
		tx := &updateTx{t: t, key: key}
		if err := t.Read(selectSession(key, &tx.session)); err != nil {
			return nil, err
		}
		change, err := fn(tx)
		if err != nil {
			refusal = err // not the database's failure
			return nil, err
		}
		return s.statements(key, tx.session, change)
	})
	if refusal != nil {
		return refusal
	}
	return err
}

func (s *Store) statements(key store.Key, old *store.Session, change store.Change) ([]Statement, error) {
	writes := make([]Statement, 0, 3+len(change.Records)+len(change.Delete)+len(change.Events))
	if change.Session != nil {
		writes = append(writes, putSession(key, old, change.Session))
	}
	writes = appendFacts(writes, key, change.Facts)
	// Rows that sessions share are written in order, or two transactions could wait for each other.
	for _, key := range sortedKeys(change.Bits) {
		writes = append(writes, statement(`INSERT INTO words (key, bits) VALUES ($1, $2)
			ON CONFLICT (key) DO UPDATE SET bits = words.bits | excluded.bits`, key[:], int64(change.Bits[key])))
	}
	records := slices.Clone(change.Records)
	slices.SortStableFunc(records, func(a, b store.Record) int { return a.Key.Compare(b.Key) })
	for i := range records {
		writes = append(writes, putRecord(&records[i]))
	}
	for _, key := range slices.SortedFunc(slices.Values(change.Delete), store.Key.Compare) {
		writes = append(writes, statement(`DELETE FROM records WHERE key = $1`, key[:]))
	}
	for i := range change.History {
		writes = append(writes, putEntry(&change.History[i]))
	}
	if len(change.Events) > 0 && s.dialect.Appending != "" {
		writes = append(writes, statement(s.dialect.Appending))
	}
	for i := range change.Events {
		write, err := s.putEvent(&change.Events[i])
		if err != nil {
			return nil, err
		}
		writes = append(writes, write)
	}
	return writes, nil
}

// Close implements store.Store.
func (s *Store) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	return s.db.Close()
}

func (s *Store) read(ctx context.Context, query Statement) error {
	if s.closed.Load() {
		return store.ErrClosed
	}
	return unavailable(s.db.Read(ctx, query))
}

func (s *Store) write(ctx context.Context, fn func(Transaction) ([]Statement, error)) error {
	if s.closed.Load() {
		return store.ErrClosed
	}
	return unavailable(s.db.Write(ctx, fn))
}

// updateTx implements store.Tx.
type updateTx struct {
	t       Transaction
	key     store.Key
	session *store.Session
}

func (tx *updateTx) Session() *store.Session { return tx.session }

func (tx *updateTx) Lock(key store.Key) error {
	tx.t.Lock(key)
	return nil
}

func (tx *updateTx) Record(key store.Key) (record *store.Record, err error) {
	err = tx.t.Read(selectRecord(key, &record))
	return record, unavailable(err)
}

func (tx *updateTx) Bits(key store.Key) (uint64, error) {
	var bits int64
	err := tx.t.Read(statement(`SELECT bits FROM words WHERE key = $1`, key[:]).into(&bits))
	return uint64(bits), unavailable(err)
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}
