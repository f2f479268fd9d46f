package wire

import (
	"errors"
	"slices"
	"strings"

	"saidwho/internal/proxy/sse"
	"saidwho/internal/text/jsonv"
)

// A listStream is a reply made of numbered entries: Anthropic's blocks or Responses' items.
// Calls are held until an entry of another kind starts or the reply ends; entries get their
// numbers as the client sees them.
type listStream struct {
	*stream
	indexKey string
	entries  map[string]*entry // by the upstream's index
	calls    []*entry          // held
	next     int
	sequence int // Responses numbers its events too
	complete bool
}

type entry struct {
	index  int       // for the client, or negative for none
	text   *openText // of an item
	isCall bool
	value  jsonv.Value // a call's block or item
	events []sse.Event
	input  strings.Builder
	closed bool
}

var errNoEntry = errors.New("the upstream's stream continued a part that was not open")

func newListStream(s *stream, indexKey string) listStream {
	return listStream{stream: s, indexKey: indexKey, entries: map[string]*entry{}}
}

func (s *listStream) open(key string, isCall bool) *entry {
	en := &entry{isCall: isCall}
	s.entries[key] = en
	if isCall {
		s.calls = append(s.calls, en)
	} else {
		s.place(en)
	}
	return en
}

func (s *listStream) place(en *entry) {
	en.index = s.next
	s.next++
}

func (s *listStream) holdEvent(en *entry, e sse.Event, input string) {
	if en.closed {
		s.err = errNoEntry
		return
	}
	en.events = append(en.events, e)
	en.input.WriteString(input)
}

// finishedCalls takes the held calls that are complete.
func (s *listStream) finishedCalls() (finished []*entry) {
	s.calls = slices.DeleteFunc(s.calls, func(en *entry) bool {
		if en.closed && !s.failed {
			finished = append(finished, en)
		}
		return en.closed
	})
	return finished
}

func (s *listStream) sendCall(en *entry) {
	s.place(en)
	for _, e := range en.events {
		data := dataOf(e)
		s.forward(e, data, data, en)
	}
	en.events = nil
}

// dataOf parses a held event again. Its text takes a fraction of the memory.
func dataOf(e sse.Event) jsonv.Value {
	data, _ := jsonv.Parse(e.Data) // it has been parsed before
	return data
}

// forward sends an event, numbered for the client. en is nil if it belongs to no entry.
func (s *listStream) forward(e sse.Event, old, now jsonv.Value, en *entry) {
	if en != nil && en.index >= 0 {
		now = with(now, s.indexKey, number(en.index))
	}
	if now.Get("sequence_number").Kind == jsonv.Number {
		now = with(now, "sequence_number", number(s.sequence))
		s.sequence++
	}
	s.sendChanged(e, old, now)
}

// emit sends an event of our own making.
func (s *listStream) emit(kind string, en *entry, pairs ...any) {
	data := jsonv.ObjectOf(append([]any{"type", str(kind)}, pairs...)...)
	if s.sequence > 0 {
		data = with(data, "sequence_number", number(0))
	}
	s.forward(sse.Event{Name: kind}, jsonv.Value{}, data, en)
}

func (s *listStream) end(bool) bool { return s.complete }
