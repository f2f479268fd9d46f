package proxy

import (
	"cmp"
	"context"
	"strings"

	"saidwho"
	"saidwho/internal/core/hearsay"
	"saidwho/internal/proxy/wire"
)

// Untrusted text can come back under the user's role, for example in a summary. Package hearsay
// decides when it has. This file stores the fingerprints that it needs, and applies what it finds.

func messagesOf(events []wire.Event) []hearsay.Message {
	messages := make([]hearsay.Message, len(events))
	for i, e := range events {
		messages[i] = e.ForHearsay()
	}
	return messages
}

func (t *turn) noteResults() error {
	if len(t.results) == 0 {
		return nil
	}
	ctx := context.WithoutCancel(t.ctx)
	marks, err := t.session.Marks(ctx)
	return cmp.Or(err, t.noteQuotes(ctx, t.results, marks))
}

func (t *turn) noteQuotes(ctx context.Context, prints []hearsay.Fingerprint, marks saidwho.Marks) error {
	if len(prints) == 0 || !marks.Tainted {
		return nil
	}
	if marks.Private {
		for i := range prints {
			prints[i] |= hearsay.OfPrivate
		}
	}
	return t.notes.add(ctx, seenIndex(), prints, "")
}

func (c *catchUp) wasSeen(f hearsay.Fingerprint) (found, private bool) {
	private = len(c.seen.find(c.ctx, f|hearsay.OfPrivate)) > 0
	return private || len(c.seen.find(c.ctx, f)) > 0, private
}

// recognise checks whether a message repeats untrusted text from another conversation. If it does,
// the session gets that conversation's marks, and the event is changed so that it vouches for less.
func (c *catchUp) recognise(e *wire.Event, i int, suspect bool) error {
	r := c.conversation.Retells(i, suspect, c.wasSeen)
	if r.Quotes {
		e.Kind, e.Source = wire.Result, wire.Quotation
	}
	e.MayQuote = e.MayQuote || r.MayQuote
	if c.seen.err != nil || !r.Tainted {
		return c.seen.err
	}
	return c.markForeign(r.Foreign, r.Private)
}

// markForeign taints the session, and records that untrusted text had those values before anyone else.
func (c *catchUp) markForeign(values []string, private bool) error {
	_, err := c.session.Screen(c.ctx, saidwho.Result{
		Source:  saidwho.Source{Kind: "history"},
		Content: strings.Join(values, "\n"), Failed: len(values) > 0, Private: private,
	})
	return err
}
