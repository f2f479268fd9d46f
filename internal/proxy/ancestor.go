package proxy

import (
	"crypto/rand"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/wire"
)

// findAncestor finds the trace of the latest reply in a history that goes on from no known prefix.
func (c *catchUp) findAncestor() error {
	if c.from.continues {
		return nil
	}
	names := make([]string, len(c.request.Events))
	var asked digest
	for i, e := range c.request.Events {
		switch e.Kind {
		case wire.User:
			asked = digestOf(e.Text)
		case wire.Call:
			names[i] = callTrace(asked, e.Call)
		case wire.Model:
			names[i] = answerTrace(asked, opening(e.Text))
		}
	}
	for i, name := range slices.Backward(names) {
		if name == "" {
			continue
		}
		if found, err := c.notes.get(c.ctx, name, &c.ancestor); err != nil {
			return err
		} else if found {
			return c.rejoin(i)
		}
	}
	if !c.named() && startsMidway(c.request.Events) {
		c.ancestor.Tainted, c.ancestor.Private = true, true
	}
	return nil
}

// startsMidway reports whether a call or its result comes before any message of the user's.
func startsMidway(events []wire.Event) bool {
	first := slices.IndexFunc(events, func(e wire.Event) bool {
		return e.Kind == wire.User || e.Kind == wire.Call || isCallResult(e)
	})
	return first >= 0 && events[first].Kind != wire.User
}

// rejoin goes on in the ancestor's session, if the reply that holds an event was its latest. The
// client has then only trimmed or edited the past, and prohibitions and spent requests must stand.
func (c *catchUp) rejoin(event int) error {
	if c.named() || c.ancestor.Shared || c.ancestor.User != digestOf(c.request.User) {
		return nil
	}
	var latest point
	err := c.notes.change(c.ctx, c.ancestor.Prefix, func(p *point) {
		c.from.continues = p.Session == c.ancestor.Session && !p.Taken
		latest = *p
		p.Taken = p.Taken || c.from.continues
	})
	if err != nil || !c.from.continues {
		return err
	}
	c.from.Session, c.from.Asked, c.from.Calls = latest.Session, latest.Asked, latest.Calls
	c.from.Line = rand.Text()
	c.had = event
	for c.had > 0 && fromModel(c.request.Events[c.had-1]) {
		c.had--
	}
	c.from.bare = !slices.ContainsFunc(c.request.Events[c.had:], func(e wire.Event) bool { return e.Kind == wire.Call })
	return nil
}

// inherit gives the session the marks of its ancestor that the history no longer shows.
func (c *catchUp) inherit() error {
	if !c.ancestor.Tainted && !c.ancestor.Private {
		return nil
	}
	has, err := c.session.Marks(c.ctx)
	lacksOne := c.ancestor.Tainted && !has.Tainted || c.ancestor.Private && !has.Private
	if err != nil || !lacksOne {
		return err
	}
	return c.mark(c.ancestor.Marks)
}

// mark marks the session, and makes untrusted text the first to have had those values.
func (c *catchUp) mark(marks saidwho.Marks, values ...string) error {
	_, err := c.session.Screen(c.ctx, saidwho.Result{
		Source: saidwho.Source{Kind: "history"}, Content: strings.Join(values, "\n"), Failed: len(values) > 0, Trusted: !marks.Tainted, Private: marks.Private,
	})
	return err
}
