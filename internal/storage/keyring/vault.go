package keyring

import (
	"context"
	"time"

	"saidwho/internal/storage/store"
)

// Vault keeps encrypted notes of one Kind for a surface. Names are stored as keyed hashes.
type Vault struct {
	Store   store.Store
	Keys    *Keys
	Kind    string
	Tenant  string
	Session store.Key     // groups the notes in an Index
	TTL     time.Duration // from a note's last write; zero: never expires
}

// Get returns nil for a note that is absent or expired.
func (v Vault) Get(ctx context.Context, name string) ([]byte, error) { return v.At(ctx, v.key(name)) }

// At is Get by a key from Index.
func (v Vault) At(ctx context.Context, key store.Key) ([]byte, error) {
	record, err := v.Store.Record(ctx, key)
	if err != nil {
		return nil, err
	}
	return v.open(record)
}

// Put writes a note, or deletes it if data is nil.
func (v Vault) Put(ctx context.Context, name string, data []byte) error {
	key := v.key(name)
	return v.Store.Update(ctx, key, func(store.Tx) (store.Change, error) { return v.write(key, data), nil })
}

// Update is Get and Put as one step.
func (v Vault) Update(ctx context.Context, name string, fn func(old []byte) ([]byte, error)) error {
	key := v.key(name)
	return v.Store.Update(ctx, key, func(tx store.Tx) (store.Change, error) {
		record, err := tx.Record(key)
		if err != nil {
			return store.Change{}, err
		}
		data, err := v.open(record)
		if err == nil {
			data, err = fn(data)
		}
		return v.write(key, data), err
	})
}

// All returns every note, least recently written first. With no Tenant it covers all tenants.
func (v Vault) All(ctx context.Context) ([][]byte, error) {
	records, err := v.Store.Records(ctx, store.RecordQuery{Kind: v.Kind, Tenant: v.Tenant})
	if err != nil {
		return nil, err
	}
	notes := make([][]byte, len(records))
	for i := range records {
		if notes[i], err = v.open(&records[i]); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// Index is All without the notes themselves, for those that are too large to hold at once.
func (v Vault) Index(ctx context.Context) ([]store.Record, error) {
	return v.Store.Records(ctx, store.RecordQuery{Kind: v.Kind, Tenant: v.Tenant, WithoutData: true})
}

func (v Vault) key(name string) store.Key { return v.Keys.Hash("note", v.Kind, v.Tenant, name) }

func (v Vault) open(record *store.Record) ([]byte, error) {
	if record == nil {
		return nil, nil
	}
	return v.Keys.Open(record.Key, record.Data)
}

func (v Vault) write(key store.Key, data []byte) store.Change {
	if data == nil {
		return store.Change{Delete: []store.Key{key}}
	}
	record := store.Record{
		Key: key, Kind: v.Kind, Tenant: v.Tenant, Session: v.Session, Created: time.Now(), Data: v.Keys.Seal(key, data),
	}
	if v.TTL > 0 {
		record.Expires = record.Created.Add(v.TTL)
	}
	return store.Change{Records: []store.Record{record}}
}
