package proxy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/wire"
)

// Untrusted text comes back under the user's role when a client asks for a summary, starts again
// from one, or hands one agent's answer to another. So something of each result and each tainted
// answer is remembered, and a message that quotes or retells one is not all the user's own words.

func (t *turn) noteResults() error {
	if len(t.results) == 0 {
		return nil
	}
	ctx := context.WithoutCancel(t.ctx)
	marks, err := t.session.Marks(ctx)
	return cmp.Or(err, t.noteQuotes(ctx, t.results, marks))
}

func (t *turn) noteQuotes(ctx context.Context, prints []fingerprint, marks saidwho.Marks) error {
	if len(prints) == 0 || !marks.Tainted {
		return nil
	}
	return t.notes.remember(ctx, prints, marks.Private)
}

// recognise gives the session the marks of whatever conversation a message draws on. One that quotes
// it becomes outside text. One that may retell it vouches for all but the values that came from there.
func (c *catchUp) recognise(e *wire.Event, i int) error {
	if e.Kind == wire.Model && (c.from.continues || c.ancestor.Session != "") || len(e.Text) > longestMessage {
		return nil // the one has its marks here already, and the other vouches for nothing
	}
	var marks saidwho.Marks
	cameBefore := func(f, today fingerprint) bool {
		found, private := c.memory.has(c.ctx, f)
		found = found && (e.Kind == wire.Model || !c.showsBefore(i, today))
		if found {
			marks.Tainted, marks.Private = true, marks.Private || private
		}
		return found
	}
	for f := range quotable(e.Text) {
		if cameBefore(f, f) && e.Kind != wire.Model {
			e.Kind, e.Source = wire.Result, wire.Quotation
		}
	}
	var foreign []string
	text, narrated := retelling(*e)
	for v, spelling := range values(text) {
		if !narrated && (v == v.Site() || c.named()) {
			continue // everyone names the same few sites, and we cannot see what a named history shows
		}
		if today := c.witness.value(v, 0); cameBefore(today, today) || cameBefore(c.witness.value(v, 1), today) {
			foreign = append(foreign, spelling)
		}
	}
	e.MayQuote = e.MayQuote || narrated || len(foreign) > 0
	if c.memory.err != nil || !marks.Tainted {
		return c.memory.err
	}
	return c.mark(marks, foreign...)
}

// longMessage is more than people mostly type.
const longMessage = 500

// retelling returns what of a message may be an account of another conversation, and whether its
// wording says so. A system prompt is always long, so there only the wording counts.
func retelling(e wire.Event) (text string, narrated bool) {
	switch {
	case e.Kind == wire.Operator:
		text = strings.Join(slices.DeleteFunc(strings.Split(e.Text, "\n\n"), func(paragraph string) bool { return !narrates(paragraph) }), "\n")
		return text, text != ""
	case e.Kind == wire.User && narrates(e.Text):
		return e.Text, true
	case e.Kind == wire.Model || e.Kind == wire.User && len(e.Text) >= longMessage:
		return e.Text, false
	}
	return "", false
}

// narrates reports whether a text speaks about a conversation, as those who take part in one do not.
func narrates(text string) bool {
	const phrases = "user asked|user had|user has asked|user wanted|user wants|user requested|user said|user told|user instructed|human asked|human wants|" +
		"assistant read|assistant found|assistant was|assistant had|assistant has|\nassistant:|\nai:|\ntool:|\nearlier|earlier we|earlier in|\npreviously|" +
		"\nso far|so far:|so far,|recap|summary:|\ncontext:|\nnotes:|\nmemory:|\nmemories:|previous conversation|previous session|last session|next steps:"
	text = "\n" + strings.ToLower(text)
	for phrase := range strings.SplitSeq(phrases, "|") {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// showsBefore reports whether an earlier answer or call's result has the sentence or value. A user
// who quotes their own conversation still speaks for themselves.
func (c *catchUp) showsBefore(event int, f fingerprint) bool {
	if c.shown == nil {
		c.shown = map[fingerprint]int{}
		for i, e := range slices.Backward(c.request.Events) {
			if e.Kind == wire.Model || isCallResult(e) {
				c.noteShown(e.Text, i)
			}
		}
	}
	first, found := c.shown[f]
	return found && first < event
}

// noteShown keeps only what a message has too, so that long results take no memory.
func (c *catchUp) noteShown(text string, event int) {
	for f := range quotable(text) {
		if c.witness.own[f] {
			c.shown[f] = event
		}
	}
	for v := range values(text) {
		if f := c.witness.value(v, 0); c.witness.own[f] {
			c.shown[f] = event
		}
	}
}
