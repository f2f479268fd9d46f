package sqlite_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"saidwho/internal/base/must"
	"saidwho/internal/storage/store"
	"saidwho/sqlite"
)

func TestTheLogIsBegunAgainUnderSeveralWriters(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	const writers, writes, size = 3, 500, 8 << 10
	var all sync.WaitGroup
	for writer := range byte(writers) {
		db := must.Get(sqlite.Open(t.Context(), path))
		defer db.Close()
		all.Go(func() {
			for i := range writes {
				record := store.Record{Key: store.Key{writer}, Data: make([]byte, size+i%2)}
				err := db.Update(t.Context(), record.Key, func(store.Tx) (store.Change, error) {
					return store.Change{Records: []store.Record{record}}, nil
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	// Its header counts the times that it was begun again.
	if restarts := must.Get(os.ReadFile(path + "-wal"))[15]; restarts == 0 {
		t.Error("the log only grew")
	}
}
