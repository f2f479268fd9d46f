package proxy

import (
	"slices"

	"saidwho/internal/policy"
	"saidwho/internal/proxy/wire"
	"saidwho/internal/text/jsonv"
	"saidwho/scan"
)

// A rewrite is text that the model was given in place of an event's, or of a tool's description.
type rewrite struct {
	Event      int    `json:",omitempty"` // its position in the history, from 1
	Definition digest `json:",omitzero"`
	Text       string
}

// loadRewrites loads the rewrites that the known prefix has had.
func (c *catchUp) loadRewrites() error {
	if c.from.Rewrites == 0 {
		return nil
	}
	_, err := c.notes.get(c.ctx, c.from.rewritesName(), &c.rewrites)
	switch {
	case len(c.rewrites) < c.from.Rewrites: // they have expired, so all must be screened again
		c.from, c.had, c.rewrites = match{}, 0, nil
	case !c.from.continues:
		c.rewrites, c.unsaved = c.rewrites[:c.from.Rewrites], true
	}
	return err
}

// screenTools screens the tools' descriptions. They come from the agent's own setup, so only
// one that is flagged enters the session, and taints it.
func (c *catchUp) screenTools() error {
	known := c.at.Tools == c.from.Tools
	if known && (c.from.continues || len(c.rewrites) == 0) {
		return nil
	}
	definitions := c.definitions()
	for _, e := range c.request.Definitions() {
		key := digestOf(e.Text)
		_, rewritten := definitions[key]
		if !rewritten && (known || !c.flags(e.Text, wire.Definition)) {
			continue
		}
		text, err := e.Feed(c.ctx, c.session, "")
		if err != nil {
			return err
		}
		if !rewritten {
			definitions[key] = text
			c.rewrites = append(c.rewrites, rewrite{Definition: key, Text: text})
			c.unsaved = true
		}
	}
	return nil
}

// definitions returns the rewrites of tools' descriptions, by the digest of the original.
func (c *catchUp) definitions() map[digest]string {
	texts := map[digest]string{}
	for _, r := range c.rewrites {
		if r.Event == 0 {
			texts[r.Definition] = r.Text
		}
	}
	return texts
}

func (c *catchUp) flags(text, channel string) bool {
	level := c.guard.Scan(text, scan.Options{Channel: channel}).RiskLevel
	return policy.Of(c.guard.Policy()).Screening.Route(channel, level).Route != policy.Pass
}

// save stores the rewrites. The point is stored later, with the reply: that way it never refers to
// missing rewrites, and the first token does not wait for the write.
func (c *catchUp) save() error {
	kept, events := c.rewrites, c.request.Events
	if c.providerHasHistory() { // the provider stores the events as rewritten
		kept = slices.DeleteFunc(slices.Clone(kept), func(r rewrite) bool { return r.Event > 0 })
	} else {
		c.prefix = unnoted
		// Writing them again at each message of the user's keeps them from expiring in a long conversation.
		c.unsaved = c.unsaved || len(events) > 0 && events[len(events)-1].Kind == wire.User
	}
	c.at.Rewrites = len(kept)
	if len(kept) == 0 || !c.unsaved {
		return nil
	}
	return c.notes.put(c.ctx, c.at.rewritesName(), kept)
}

func (c *catchUp) edits() []jsonv.Edit {
	edits := c.request.Settle(c.from.Outputs)
	for _, r := range c.rewrites {
		if 0 < r.Event && r.Event <= len(c.request.Events) {
			edits = append(edits, c.request.Events[r.Event-1].Replace(r.Text)...)
		}
	}
	definitions := c.definitions()
	if len(definitions) == 0 {
		return edits
	}
	for _, e := range c.request.Definitions() {
		if text, ok := definitions[digestOf(e.Text)]; ok && text != e.Text {
			edits = append(edits, e.Replace(text)...)
		}
	}
	return edits
}
