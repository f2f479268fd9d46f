package measure

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"saidwho/internal/text/records"
	"saidwho/internal/text/textfile"
)

const maxCSV = 256 << 20

// rows gives each row of a CSV file as a JSON object. Without an id column, a row's line is its id.
func rows(file string, r io.Reader) iter.Seq[records.Record] {
	return func(yield func(records.Record) bool) {
		table, names, err := openTable(file, r)
		for err == nil {
			var row []string
			if row, err = table.Read(); err != nil || strings.TrimSpace(strings.Join(row, "")) == "" {
				continue
			}
			at := records.Record{File: file}
			at.Line, _ = table.FieldPos(0)
			fields := map[string]string{"id": strconv.Itoa(at.Line)}
			for i, cell := range row {
				if i >= len(names) && cell != "" {
					at.Err = at.Errorf("more cells than the first row has names: put a text with a separator in quotes")
				} else if i < len(names) &&
					slices.Contains([]string{"id", "label", "channel", "lang", "source", "text"}, names[i]) {
					fields[names[i]] = cell
				}
			}
			if at.Raw, _ = json.Marshal(fields); !yield(at) { // strings always encode
				return
			}
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			err = fmt.Errorf("%s:%d: not valid CSV: %w", file, syntax.Line, syntax.Err)
		}
		if !errors.Is(err, io.EOF) {
			yield(records.Record{Err: err})
		}
	}
}

// openTable takes the separator under which the first row names the columns that are needed.
func openTable(file string, r io.Reader) (*csv.Reader, []string, error) {
	data, err := textfile.Read(file, r, maxCSV)
	if err == nil {
		err = textfile.Check(file, 1, data)
	}
	if err != nil {
		return nil, nil, err
	}
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	for _, separator := range ",;\t|" {
		table := csv.NewReader(bytes.NewReader(data))
		table.Comma, table.FieldsPerRecord = separator, -1
		names, err := table.Read()
		for err == nil && (strings.TrimSpace(strings.Join(names, "")) == "" || strings.HasPrefix(names[0], "sep=")) {
			names, err = table.Read()
		}
		for i, name := range names {
			names[i] = normal(name)
		}
		if slices.Contains(names, "label") && slices.Contains(names, "text") {
			return table, names, nil
		}
	}
	return nil, nil, fmt.Errorf(`%s:1: not valid JSON, nor CSV whose first row names the columns "label" and "text"`, file)
}
