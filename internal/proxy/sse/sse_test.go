package sse

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func readAll(r io.Reader, limit int) (events []Event, err error) {
	err = Read(r, limit, func(e Event) error {
		events = append(events, e)
		return nil
	})
	return events, err
}

const sample = "\ufeff: hello\r\rid: 1\r\nevent:a\r\ndata:  b\ndata\nother: c\ndata: d\n\n\n\ndata: e"

func TestRead(t *testing.T) {
	want := []Event{{Other: ": hello\n"}, {Name: "a", Data: " b\n\nd", Other: "id: 1\n"}, {Data: "e"}}
	if got, err := readAll(strings.NewReader(sample), 99); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, long := range []string{strings.Repeat("a", 100), strings.Repeat("data: a\n", 100)} {
		if _, err := readAll(strings.NewReader(long), 99); !errors.Is(err, ErrTooLong) {
			t.Errorf("%q: %v", long, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, stream string) {
		whole, _ := readAll(strings.NewReader(stream), 1<<30)
		if split, _ := readAll(iotest.OneByteReader(strings.NewReader(stream)), 1<<30); !slices.Equal(split, whole) {
			t.Fatalf("whole %q, split %q", whole, split)
		}
	})
}
