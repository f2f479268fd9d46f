package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// Pins holds each server's tool definitions as they were first seen, and those that wait for a person.
type Pins struct{ vault keyring.Vault }

// NewPins returns the pins in a store. They are shared by all tenants, as the servers are.
func NewPins(s store.Store, keys *keyring.Keys) Pins {
	return Pins{keyring.Vault{Store: s, Keys: keys, Kind: "mcp-pins"}}
}

// pinned is the record of one server.
type pinned struct {
	Server string // its pinName
	Pack   string // the pack that its tools first matched
	Tools  map[string]*pin
	// Closed says that the list has been read to its end. A name that comes later is held, or a
	// changed tool could return under it.
	Closed bool
}

type pin struct {
	Definition json.RawMessage `json:",omitempty"` // the last one let through
	// Accepted lists the digests that pass. The value is true if a person accepted it; it is then not screened.
	Accepted map[string]bool `json:",omitempty"`
	Held     *Held           `json:",omitempty"`
}

// Held is a tool definition that waits for a person.
type Held struct {
	// ID is bound to the definition, so what is accepted is what was shown.
	ID     string          `json:"id"`
	Server string          `json:"server"`
	Tool   string          `json:"tool"`
	Reason string          `json:"reason"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after"`
	Digest string          `json:"digest"`
}

// The reasons for holding a definition.
const (
	heldChanged    = "its definition has changed"
	heldNew        = "the server added it after its tools were pinned"
	heldSuspicious = "its definition reads like a prompt injection"
	heldInPart     = "some of its words read like a prompt injection, and are left out"
)

func digestOf(parts ...string) string {
	sum := sha256.Sum256([]byte(fmt.Sprintf("%q", parts)))
	return hex.EncodeToString(sum[:])
}

func decodePinned(data []byte) (record pinned, err error) {
	if data != nil {
		err = json.Unmarshal(data, &record)
	}
	if record.Tools == nil {
		record.Tools = map[string]*pin{}
	}
	return record, err
}

func (p Pins) load(ctx context.Context, server string) (pinned, error) {
	data, err := p.vault.Get(ctx, server)
	if err != nil {
		return pinned{}, err
	}
	return decodePinned(data)
}

func (p Pins) update(ctx context.Context, server string, change func(*pinned) error) error {
	return p.vault.Update(ctx, server, func(old []byte) ([]byte, error) {
		record, err := decodePinned(old)
		if err != nil {
			return nil, err
		}
		record.Server = server
		if err := change(&record); err != nil {
			return nil, err
		}
		return json.Marshal(record)
	})
}

// review pins a clean definition that comes in a server's first list. For a suspicious, changed or late one,
// it returns why that is held.
func (r *pinned) review(t *tool) (_ *Held, byPerson bool) {
	if r.Tools[t.name] == nil {
		r.Tools[t.name] = new(pin)
	}
	p := r.Tools[t.name]
	byPerson, accepted := p.Accepted[t.digest]
	held := &Held{ID: digestOf(r.Server, t.digest)[:16], Server: r.Server, Tool: t.name, Reason: heldChanged,
		Before: p.Definition, After: []byte(t.raw), Digest: t.digest}
	switch {
	case byPerson:
		return nil, true
	case t.shown == "":
		held.Reason = heldSuspicious
	case p.Accepted == nil && r.Closed:
		held.Reason = heldNew
	case p.Accepted == nil && p.Held == nil:
		p.Definition, p.Accepted = held.After, map[string]bool{t.digest: false}
		p.noteRemovedWords(t, held)
		return nil, false
	case accepted:
		p.noteRemovedWords(t, held)
		return nil, false
	}
	if p.Held == nil || p.Held.ID != held.ID || p.Held.Reason == heldInPart {
		p.Held = held
	}
	return p.Held, false
}

// noteRemovedWords lets a person give back what screening took from a tool that still works.
func (p *pin) noteRemovedWords(t *tool, held *Held) {
	if p.hasUnnotedRemoval(t) {
		p.Held, held.Reason, held.Before = held, heldInPart, []byte(t.shown)
	}
}

func (p *pin) hasUnnotedRemoval(t *tool) bool { return t.shown != t.raw && p.Held == nil }

// close notes that the whole list has been read. An empty list stays open, since that server is not ready yet.
func (r *pinned) close() error {
	r.Closed = len(r.Tools) > 0
	return nil
}

// settles reports whether all the tools pass as the record stands, so that it need not be written.
func (r *pinned) settles(tools []*tool) bool {
	return r.Closed && !slices.ContainsFunc(tools, func(t *tool) bool { return !r.passes(t) })
}

func (r *pinned) passes(t *tool) bool {
	p := r.Tools[t.name]
	if p == nil {
		return false
	}
	byPerson, accepted := p.Accepted[t.digest]
	return byPerson || accepted && t.shown != "" && !p.hasUnnotedRemoval(t)
}

// decided reports whether a person has accepted the definition, or it already waits for their answer.
func (r *pinned) decided(t *tool) bool {
	p := r.Tools[t.name]
	if p == nil {
		return false
	}
	waiting := p.Held != nil && p.Held.Digest == t.digest && p.Held.Reason == heldSuspicious
	return waiting || p.Accepted[t.digest]
}

// Held lists the definitions that wait.
func (p Pins) Held(ctx context.Context) ([]Held, error) {
	notes, err := p.vault.All(ctx)
	var held []Held
	for _, note := range notes {
		record, err := decodePinned(note)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(record.Tools)) {
			if h := record.Tools[name].Held; h != nil {
				held = append(held, *h)
			}
		}
	}
	return held, err
}

// Accept lets a held definition through, as it is, from now on.
func (p Pins) Accept(ctx context.Context, held Held) error {
	return p.update(ctx, held.Server, func(record *pinned) error {
		t := record.Tools[held.Tool]
		if t == nil || t.Held == nil || t.Held.ID != held.ID {
			return errors.New("the definition has changed again")
		}
		if t.Accepted == nil {
			t.Accepted = map[string]bool{}
		}
		t.Accepted[t.Held.Digest], t.Definition, t.Held = true, t.Held.After, nil
		return nil
	})
}
