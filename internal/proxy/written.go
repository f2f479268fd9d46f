package proxy

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"saidwho/internal/core/hearsay"
	"saidwho/internal/proxy/wire"
)

// The model's own words can come back under the user's role, for example as a sub-agent's task. Package
// hearsay decides when they have. This file stores the fingerprints that it needs, and applies what it finds.

// A writer is a session as it stood when the model wrote one reply.
type writer struct {
	origin
	legacy
	Agent digest
	Time  time.Time
}

const (
	writerSize = 8 // of its name
	recently   = time.Hour
)

func writerNote(name string) string { return "writer/" + hex.EncodeToString([]byte(name)) }

// noteWritten remembers that the model wrote these in this reply.
func (t *turn) noteWritten(ctx context.Context, prints []hearsay.Fingerprint) error {
	if len(prints) == 0 {
		return nil
	}
	bound, err := t.legacy(ctx)
	if err != nil {
		return err
	}
	sum := digestOf(t.at.Session, t.at.Prefix.String())
	name := string(sum[:writerSize])
	if err := t.notes.put(ctx, writerNote(name), writer{t.at.origin(), bound, t.at.Agent, time.Now()}); err != nil {
		return fmt.Errorf("noting what the model wrote: %w", err)
	}
	return t.notes.add(ctx, writtenIndex(), prints, name)
}

// A foundWriter is one that this request has looked up.
type foundWriter struct {
	writer
	waiting bool
}

// writersOf is the request's hearsay.Written.
func (c *catchUp) writersOf(f hearsay.Fingerprint) (writers []hearsay.Writer) {
	for _, name := range c.written.find(c.ctx, f) {
		if w := c.writer(name); w.Session != "" {
			writers = append(writers, hearsay.Writer{
				ID: name, Here: w.Session == c.at.Session, SameUser: w.User == c.at.User,
				SameAgent: w.Agent == c.at.Agent, Recent: time.Since(w.Time) < recently, Waiting: w.waiting,
			})
		}
	}
	return writers
}

func (c *catchUp) writer(name string) foundWriter {
	w, done := c.writers[name]
	if done || c.written.err != nil {
		return w
	}
	var p point // there is none until the reply has ended
	if _, c.written.err = c.notes.get(c.ctx, writerNote(name), &w.writer); c.written.err == nil {
		_, c.written.err = c.notes.get(c.ctx, prefixName(w.Prefix), &p)
	}
	w.waiting = p.mayAwait(w.Session)
	c.writers[name] = w
	return w
}

// findParent lets a sub-agent work in the session of the model that set its task. It is then bound
// by the user's bans, and what the user asked for vouches for its calls too.
func (c *catchUp) findParent() error {
	if c.from.continues || c.providerHasHistory() || slices.ContainsFunc(c.request.Events, fromModel) {
		return nil
	}
	var parent string
	for i, e := range c.request.Events {
		if e.Kind == wire.User && parent == "" {
			a := c.conversation.WhoWrote(i, c.writersOf)
			c.task, c.isWholeTask, parent = i, a.Whole, a.Parent
		}
	}
	if parent == "" && c.request.SubAgent && c.request.User != "" {
		if callers := c.writersOf(hearsay.CallBy(c.request.User)); len(callers) > 0 {
			parent = callers[0].ID
		}
	}
	if parent == "" {
		c.task = -1
		return c.written.err
	}
	w := c.writer(parent)
	c.join(w.Session, w.bans, digest{})
	c.from.bare = false
	return c.written.err
}

// attribute checks whether the model wrote part of a message. If it did, the session inherits the marks
// and bans of each session that wrote, and the event is changed so that it vouches for less.
func (c *catchUp) attribute(e *wire.Event, i int) error {
	a := c.conversation.WhoWrote(i, c.writersOf)
	if c.written.err != nil {
		return c.written.err
	}
	for _, name := range a.Writers {
		if w := c.writer(name); w.Session != c.at.Session {
			c.edited = true
			if err := c.inherit(w.legacy); err != nil {
				return err
			}
		}
	}
	e.Relayed = e.Relayed || a.Author >= hearsay.Mixed
	tainted := func(name string) bool { return c.writer(name).Tainted }
	if len(a.Foreign) == 0 || !slices.ContainsFunc(a.Writers, tainted) {
		return nil
	}
	e.MayQuote = true
	return c.markForeign(a.Foreign, false)
}
