// Package records reads files of JSON objects one at a time, and knows the line of each.
package records

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"saidwho/internal/text/textfile"
)

// maxRecord is the largest case or run. A file may hold any number of them.
const maxRecord = 64 << 20

// A Record is one JSON object of a file, or the error that ended the file early.
type Record struct {
	File string
	Line int
	Raw  []byte
	Err  error
}

// All splits a JSON array, JSON Lines or a lone object into objects, holding one at a time.
func All(file string, r io.Reader) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		source := &meter{text: textfile.NewReader(bufio.NewReaderSize(r, 64<<10))}
		// Escaped halves of surrogate pairs are common in scraped text. Names are checked on decoding.
		decoder := jsontext.NewDecoder(source, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		for {
			source.allowed = maxRecord - len(decoder.UnreadBuffer())
			raw, err := nextValue(decoder)
			if errors.Is(err, io.EOF) {
				return
			}
			at := Record{File: file, Line: 1 + source.lines - lines(decoder.UnreadBuffer()) - lines(raw), Raw: bytes.Clone(raw)}
			if err != nil {
				at.Err = at.unreadable(err, decoder)
			} else {
				at.Err = textfile.Check(file, at.Line, raw)
			}
			if !yield(at) || at.Err != nil {
				return
			}
		}
	}
}

// A meter counts the lines of a text, and ends it when a record is longer than allowed.
type meter struct {
	text           io.Reader
	lines, allowed int
}

var errTooLong = errors.New("too long")

func (m *meter) Read(p []byte) (int, error) {
	if m.allowed <= 0 {
		return 0, errTooLong
	}
	n, err := m.text.Read(p)
	m.lines, m.allowed = m.lines+lines(p[:n]), m.allowed-n
	return n, err
}

func lines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// nextValue reads a value, stepping into and out of a list at the top of the file.
func nextValue(decoder *jsontext.Decoder) (jsontext.Value, error) {
	for {
		if kind := decoder.PeekKind(); kind != ']' && (kind != '[' || decoder.StackDepth() > 0) {
			return decoder.ReadValue()
		}
		if _, err := decoder.ReadToken(); err != nil {
			return nil, err
		}
	}
}

// unreadable words an error of the decoder's. The record's line is where the unread text starts.
func (r Record) unreadable(err error, decoder *jsontext.Decoder) error {
	unread := decoder.UnreadBuffer()
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errTooLong):
		r.Line += lines(unread) - lines(bytes.TrimLeft(unread, ", \t\r\n"))
		return r.Errorf("a JSON value larger than %d MiB", maxRecord>>20)
	case !isSyntax:
		return textfile.Named(r.File, err)
	case bytes.IndexByte(unread, 0) >= 0: // UTF-16 without a byte-order mark
		return textfile.Check(r.File, r.Line, unread)
	}
	r.Line += lines(unread[:min(max(int(syntax.ByteOffset-decoder.InputOffset()), 0), len(unread))])
	return r.Errorf("not valid JSON: %w", syntax.Err)
}

// Errorf is an error at the record's line.
func (r Record) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.File, r.Line, fmt.Errorf(format, args...))
}
