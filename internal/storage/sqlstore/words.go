package sqlstore

import (
	"context"

	"saidwho/internal/storage/store"
)

const wordsAtOnce = 4096

// ClearBits implements store.Store. It goes through the words in pages, in the order in which Update writes them.
func (s *Store) ClearBits(ctx context.Context, chosen func(store.Key) bool) error {
	for after := []byte{}; ; {
		var deletes []Statement
		read := 0
		query := statement(`SELECT key FROM words WHERE key > $1 ORDER BY key`, after)
		query.limit(wordsAtOnce)
		err := s.read(ctx, query.each(func(row Row) error {
			var key []byte
			err := row.Scan(&key)
			if err == nil && chosen(keyOf(key)) {
				deletes = append(deletes, statement(`DELETE FROM words WHERE key = $1`, key))
			}
			after = key
			read++
			return err
		}))
		if err == nil && len(deletes) > 0 {
			err = s.tidy(ctx, deletes...)
		}
		if err != nil || read < wordsAtOnce {
			return err
		}
	}
}
