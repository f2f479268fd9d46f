// Package sqlstore is the one body of SQL behind the SQLite and PostgreSQL stores.
package sqlstore

import (
	"context"
	"database/sql"

	"saidwho/internal/storage/store"
)

// Database is what differs between the two: connections, locks and round trips.
type Database interface {
	// Read runs a query outside any transaction.
	Read(ctx context.Context, s Statement) error
	// Write runs fn in a transaction, then the statements that fn returns, and commits.
	// An error from fn comes back as it is.
	Write(ctx context.Context, fn func(Transaction) ([]Statement, error)) error
	// Migrate runs fn while no other process migrates.
	Migrate(ctx context.Context, fn func(*sql.DB) error) error
	Close() error
}

// Transaction reads inside a Write.
type Transaction interface {
	// Lock holds key from before the next statement until the commit.
	Lock(key store.Key)
	// Read runs queries in one round trip.
	Read(statements ...Statement) error
}

// Dialect holds the few words that the databases do not share.
type Dialect struct {
	Name         string // as the migration library knows it
	Serial       string // the type of the log's primary key
	NextPosition string // its next value, which is above all earlier ones that Settle has seen
	Clustered    string // what makes a table live in its primary key
	// Where transactions overlap, positions commit out of order. Appending runs before events are
	// added; Settling waits for every transaction that has run Appending.
	Appending, Settling string
}
