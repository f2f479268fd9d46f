package gateway

import (
	"cmp"
	"context"
	"encoding/json"
)

// gather moves to a server's name the pins that are stored under its command lines with versions,
// as 0.1 stored them. What passed under any of those still passes, and nothing else does.
func (p Pins) gather(ctx context.Context, name string) error {
	notes, err := p.vault.All(ctx)
	if err != nil {
		return err
	}
	for _, note := range notes {
		var old pinned
		if err := json.Unmarshal(note, &old); err != nil {
			return err
		}
		if old.Server == name || withoutVersions(old.Server) != name {
			continue
		}
		if err := p.update(ctx, name, func(record *pinned) error { record.absorb(old); return nil }); err != nil {
			return err
		}
		if err := p.vault.Put(ctx, old.Server, nil); err != nil {
			return err
		}
	}
	return nil
}

func (r *pinned) absorb(old pinned) {
	r.Pack, r.Closed = cmp.Or(r.Pack, old.Pack), r.Closed || old.Closed
	for name, p := range old.Tools {
		if p.Held != nil {
			p.Held.Server = r.Server
		}
		if known := r.Tools[name]; known != nil {
			p.absorb(known)
		}
		r.Tools[name] = p
	}
}

func (p *pin) absorb(other *pin) {
	if p.Accepted == nil {
		p.Definition, p.Accepted = other.Definition, other.Accepted
	}
	for digest, byPerson := range other.Accepted {
		p.Accepted[digest] = p.Accepted[digest] || byPerson
	}
	p.Held = cmp.Or(p.Held, other.Held)
}
