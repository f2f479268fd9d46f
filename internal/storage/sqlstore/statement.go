package sqlstore

import (
	"strconv"
	"strings"
	"time"

	"saidwho/internal/storage/store"
)

// Statement is SQL with parameters $1, $2 and so on.
type Statement struct {
	SQL  string
	Args []any
	Row  func(Row) error // called for each row of a query
}

// Row is one row of a query.
type Row interface{ Scan(into ...any) error }

func statement(sql string, args ...any) Statement { return Statement{SQL: sql, Args: args} }

func (s Statement) into(values ...any) Statement {
	return s.each(func(row Row) error { return row.Scan(values...) })
}

func (s Statement) each(fn func(Row) error) Statement {
	s.Row = fn
	return s
}

// appending is for each: it adds every row to a list.
func appending[T any](list *[]T, scan func(Row) (T, error)) func(Row) error {
	return func(row Row) error {
		item, err := scan(row)
		*list = append(*list, item)
		return err
	}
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

// matchKey is match for a key.
func (s *Statement) matchKey(column string, key store.Key) {
	if !key.IsZero() {
		s.add("AND "+column+" = ?", key[:])
	}
}

func (s *Statement) limit(rows int) {
	if rows > 0 {
		s.add("LIMIT ?", int64(rows))
	}
}

// between keeps rows whose times, from the column first to the column last, meet since <= time < until.
func (s *Statement) between(first, last string, since, until time.Time) {
	const roundUp = time.Microsecond - 1
	if !since.IsZero() {
		s.add("AND "+last+" >= ?", since.Add(roundUp).UnixMicro())
	}
	if !until.IsZero() {
		s.add("AND "+first+" < ?", until.Add(roundUp).UnixMicro())
	}
}
