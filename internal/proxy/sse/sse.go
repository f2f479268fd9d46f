// Package sse reads and writes server-sent events.
package sse

import (
	"bufio"
	"bytes"
	"io"
	"strings"
)

// ErrTooLong is the error for an event over the limit.
var ErrTooLong = bufio.ErrTooLong

// An Event is one event, or comments alone.
type Event struct {
	Name, Data string
	Other      string // its comments, id and retry, as whole lines
}

// Append writes the event.
func (e Event) Append(out []byte) []byte {
	out = append(out, e.Other...)
	if e.Name != "" {
		out = append(append(append(out, "event: "...), e.Name...), '\n')
	}
	for line := range strings.Lines(e.Data) {
		out = append(append(append(out, "data: "...), strings.TrimSuffix(line, "\n")...), '\n')
	}
	return append(out, '\n')
}

// Read splits a stream as the HTML standard says, into events of at most limit bytes, until it
// ends or handle fails. An event left open at the end counts too, as it does for many clients.
func Read(r io.Reader, limit int, handle func(Event) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, min(4096, limit)), limit)
	lines.Split(lineSplitter())
	var name string
	var data, other strings.Builder
	dispatch := func() error {
		e := Event{name, strings.TrimSuffix(data.String(), "\n"), other.String()}
		name, data, other = "", strings.Builder{}, strings.Builder{}
		if e == (Event{}) {
			return nil
		}
		return handle(e)
	}
	for first := true; lines.Scan(); first = false {
		line := lines.Bytes()
		if first {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch key := string(field); {
		case len(line) == 0:
			if err := dispatch(); err != nil {
				return err
			}
		case key == "data":
			data.Grow(len(value) + 1)
			data.Write(value)
			data.WriteByte('\n')
		case key == "event":
			name = string(value)
		case key == "" || key == "id" || key == "retry":
			other.Write(line)
			other.WriteByte('\n')
		}
		if data.Len()+other.Len() > limit {
			return ErrTooLong
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return dispatch()
}

// lineSplitter splits at LF, CR or CRLF, without waiting for an LF or reading a long line twice.
func lineSplitter() bufio.SplitFunc {
	afterCR, searched := false, 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && len(data) > 0 && data[0] == '\n' {
			start = 1
		}
		searched = max(searched, start)
		if i := bytes.IndexAny(data[searched:], "\r\n"); i >= 0 {
			end := searched + i
			afterCR, searched = data[end] == '\r', 0
			return end + 1, data[start:end], nil
		}
		searched = len(data)
		if atEOF && len(data) > start {
			searched = 0
			return len(data), data[start:], nil
		}
		return 0, nil, nil
	}
}
