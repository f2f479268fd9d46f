package keyring

import (
	"context"
	"crypto/hmac"
	"errors"
	"time"

	"saidwho/internal/storage/store"
)

// ErrWrongKey refuses a key under which every session of the store would look new and clean.
var ErrWrongKey = errors.New("the key is not the one that this store was created with")

// checkRow names the record by which a store recognises its key.
const checkRow = "saidwho keycheck"

// Bind is New for use with a store, which takes the first key that it meets and no other.
func Bind(ctx context.Context, s store.Store, secret []byte) (*Keys, error) {
	keys, err := New(secret)
	if err != nil {
		return nil, err
	}
	row, mine := store.Key([]byte(checkRow)), keys.MAC("key check")
	check, err := s.Record(ctx, row)
	if check == nil && err == nil {
		check, err = putUnlessThere(ctx, s, &store.Record{Key: row, Kind: "key_check", Created: time.Now(), Data: mine[:]})
	}
	if err != nil {
		return nil, err
	} else if !hmac.Equal(check.Data, mine[:]) {
		return nil, ErrWrongKey
	}
	return keys, nil
}

// putUnlessThere returns the record that the store then holds.
func putUnlessThere(ctx context.Context, s store.Store, record *store.Record) (*store.Record, error) {
	err := s.Update(ctx, record.Key, func(tx store.Tx) (store.Change, error) {
		stored, err := tx.Record(record.Key)
		if stored != nil || err != nil {
			record = stored
			return store.Change{}, err
		}
		return store.Change{Records: []store.Record{*record}}, nil
	})
	return record, err
}

// IsBound reports whether a store has its key.
func IsBound(ctx context.Context, s store.Store) (bool, error) {
	check, err := s.Record(ctx, store.Key([]byte(checkRow)))
	return check != nil, err
}
