package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"

	"saidwho/internal/storage/sqlstore"
)

// connection runs statements for one goroutine at a time, and prepares each once. It calls the
// driver itself: database/sql would add a fifth to a verb, and picks connections as it likes.
type connection struct {
	driver.Conn
	prepared map[string]preparedStatement
	args     []driver.NamedValue
	hasLog   bool // the file is known to be in write-ahead mode
}

type preparedStatement interface {
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (c *connection) prepare(text string) (preparedStatement, error) {
	if known, ok := c.prepared[text]; ok {
		return known, nil
	}
	prepared, err := c.Prepare(strings.ReplaceAll(text, "$", "?"))
	if err != nil {
		return nil, err
	}
	c.prepared[text] = prepared.(preparedStatement)
	return c.prepared[text], nil
}

func (c *connection) exec(text string) error { return c.run(sqlstore.Statement{SQL: text}) }

// run takes no context: statements are short, and watching one costs a goroutine each.
func (c *connection) run(s sqlstore.Statement) error {
	prepared, err := c.prepare(s.SQL)
	if err != nil {
		return err
	}
	c.args = c.args[:0]
	for i, arg := range s.Args {
		c.args = append(c.args, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
	defer clear(c.args)
	if s.Row == nil {
		_, err := prepared.ExecContext(context.Background(), c.args)
		return err
	}
	rows, err := prepared.QueryContext(context.Background(), c.args)
	if err != nil {
		return err
	}
	defer rows.Close()
	values := make(row, len(rows.Columns()))
	for {
		if err := rows.Next(values); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.Row(values); err != nil {
			return err
		}
	}
}

// row implements sqlstore.Row for the types that the tables have.
type row []driver.Value

func (r row) Scan(into ...any) error {
	for i, value := range r {
		ok := true
		switch target := into[i].(type) {
		case *int64:
			*target, ok = value.(int64)
		case *bool:
			*target, ok = value == int64(1), value == int64(1) || value == int64(0)
		case *string:
			*target, ok = value.(string)
		case *[]byte:
			*target = bytesOf(value)
		default:
			ok = false
		}
		if !ok {
			return fmt.Errorf("column %d holds a %T, which was not written by saidwho", i+1, value)
		}
	}
	return nil
}

// bytesOf takes any type, so that an edited row is reported by verification and stops no reader.
func bytesOf(value driver.Value) []byte {
	switch value := value.(type) {
	case nil:
		return nil
	case []byte:
		return value
	case string:
		return []byte(value)
	}
	return fmt.Append(nil, value)
}
