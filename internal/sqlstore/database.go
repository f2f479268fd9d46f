// Package sqlstore is the one body of SQL behind the SQLite and PostgreSQL stores.
package sqlstore

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"saidwho/internal/store"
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

// Statement is SQL with parameters $1, $2 and so on.
type Statement struct {
	SQL  string
	Args []any
	Row  func(Row) error // called for each row of a query
}

// Row is one row of a query.
type Row interface{ Scan(into ...any) error }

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

func statement(sql string, args ...any) Statement { return Statement{SQL: sql, Args: args} }

func (s Statement) into(values ...any) Statement {
	return s.each(func(row Row) error { return row.Scan(values...) })
}

func (s Statement) each(fn func(Row) error) Statement {
	s.Row = fn
	return s
}

// add appends SQL in which each ? stands for the next of args.
func (s *Statement) add(sql string, args ...any) {
	for _, arg := range args {
		s.Args = append(s.Args, arg)
		sql = strings.Replace(sql, "?", "$"+strconv.Itoa(len(s.Args)), 1)
	}
	s.SQL += " " + sql
}

// match adds a condition on a text column, unless value is empty.
func (s *Statement) match(column, value string) {
	if value != "" {
		s.add("AND "+column+" = ?", escape(value))
	}
}

func (s *Statement) limit(rows int) {
	if rows > 0 {
		s.add("LIMIT ?", int64(rows))
	}
}

// escape quotes what a PostgreSQL text column would refuse.
func escape(text string) string {
	if strings.HasPrefix(text, `"`) || strings.Contains(text, "\x00") || !utf8.ValidString(text) {
		return strconv.Quote(text)
	}
	return text
}

// unescape undoes escape in place.
func unescape(texts ...*string) {
	for _, text := range texts {
		if !strings.HasPrefix(*text, `"`) {
			continue
		}
		if plain, err := strconv.Unquote(*text); err == nil {
			*text = plain
		}
	}
}

// keyOf takes any length, so that an edited row is reported by verification and not by a panic.
func keyOf(column []byte) (key store.Key) {
	copy(key[:], column)
	return key
}

func compareKeys(a, b store.Key) int { return bytes.Compare(a[:], b[:]) }

func sortedKeys[T any](m map[store.Key]T) []store.Key {
	if len(m) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Keys(m), compareKeys)
}

const never = math.MaxInt64

// deadline is a time in which zero means never.
func deadline(t time.Time) int64 {
	if t.IsZero() {
		return never
	}
	return t.UnixMicro()
}

func timeOf(micros int64) time.Time {
	if micros == never {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}
