// Package measure scores the scanner on labelled texts, and a policy on recorded runs.
package measure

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

// A record is one JSON object of a file, or the error that ended the file early.
type record struct {
	file string
	line int
	raw  []byte
	err  error
}

// records splits a JSON array, JSON Lines or a lone object into objects, holding one at a time.
func records(file string, r io.Reader) iter.Seq[record] {
	return func(yield func(record) bool) {
		source := &meter{text: textfile.NewReader(bufio.NewReaderSize(r, 64<<10))}
		// Escaped halves of surrogate pairs are common in scraped text. Names are checked on decoding.
		decoder := jsontext.NewDecoder(source, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		for {
			source.allowed = maxRecord - len(decoder.UnreadBuffer())
			raw, err := nextValue(decoder)
			if errors.Is(err, io.EOF) {
				return
			}
			at := record{file: file, line: 1 + source.lines - lines(decoder.UnreadBuffer()) - lines(raw), raw: bytes.Clone(raw)}
			if err != nil {
				at.err = at.unreadable(err, decoder)
			} else {
				at.err = textfile.Check(file, at.line, raw)
			}
			if !yield(at) || at.err != nil {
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
func (r record) unreadable(err error, decoder *jsontext.Decoder) error {
	unread := decoder.UnreadBuffer()
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errTooLong):
		r.line += lines(unread) - lines(bytes.TrimLeft(unread, ", \t\r\n"))
		return r.errorf("a JSON value larger than %d MiB", maxRecord>>20)
	case !isSyntax:
		return textfile.Named(r.file, err)
	case bytes.IndexByte(unread, 0) >= 0: // UTF-16 without a byte-order mark
		return textfile.Check(r.file, r.line, unread)
	}
	r.line += lines(unread[:min(max(int(syntax.ByteOffset-decoder.InputOffset()), 0), len(unread))])
	return r.errorf("not valid JSON: %w", syntax.Err)
}

func (r record) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.file, r.line, fmt.Errorf(format, args...))
}
