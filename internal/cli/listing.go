package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"saidwho"
	"saidwho/internal/storage/store"
)

// A pager fetches one page of a list.
type pager[T any] = func(context.Context, saidwho.Page) (saidwho.List[T], error)

// eachPage reads a whole list, one page at a time, since a single entry can take megabytes.
func eachPage[T any](ctx context.Context, list pager[T], each func([]T) error) error {
	page := saidwho.Page{Limit: 10000}
	for {
		got, err := list(ctx, page)
		if err == nil {
			err = each(got.Items)
		}
		if err != nil || got.Next == "" {
			return err
		}
		page.After = got.Next
	}
}

func printJSONPages[T any](ctx context.Context, env *environment, list pager[T]) error {
	return eachPage(ctx, list, func(page []T) error { return writeJSONLines(env.stdout, page) })
}

// printRows writes a table or, with the format json, JSON Lines.
func printRows[T any](env *environment, format string, rows []T, headings string, cells func(T) []any) error {
	if format == "json" {
		return writeJSONLines(env.stdout, rows)
	}
	printTable(env, headings, tableRows(rows, cells))
	return nil
}

func writeJSONLines[T any](w io.Writer, rows []T) error {
	for i := range rows {
		if err := writeJSON(w, &rows[i], ""); err != nil {
			return err
		}
	}
	return nil
}

const nothingToList = "nothing to list"

func printTable(env *environment, headings string, rows [][]string) {
	if len(rows) == 0 {
		env.notef(nothingToList)
		return
	}
	writeTable(env.stdout, append([][]string{strings.Fields(headings)}, rows...))
}

func tableRows[T any](rows []T, cells func(T) []any) [][]string {
	table := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range cells(row) {
			table[i] = append(table[i], cellText(cell))
		}
	}
	return table
}

func cellText(cell any) string {
	if cell == (store.Key{}) {
		return "-"
	}
	at, isTime := cell.(time.Time)
	switch {
	case !isTime:
		return cmp.Or(fmt.Sprint(cell), "-")
	case at.IsZero():
		return "-"
	}
	return at.UTC().Format(time.RFC3339)
}
