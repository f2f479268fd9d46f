package storetest

import (
	"path/filepath"
	"testing"

	"saidwho/internal/storage/store"
	"saidwho/postgres"
	"saidwho/sqlite"
)

func TestMemory(t *testing.T) {
	Run(t, func(*testing.T) store.Store { return new(store.Memory) })
}

func TestSQLite(t *testing.T) {
	Run(t, func(t *testing.T) store.Store {
		s, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "odd #name %41.db"))
		check(t, err)
		return s
	})
}

func TestPostgres(t *testing.T) {
	Run(t, func(t *testing.T) store.Store {
		s, err := postgres.Open(t.Context(), PostgresURL(t))
		check(t, err)
		return s
	})
}
