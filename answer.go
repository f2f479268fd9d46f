package saidwho

import (
	"context"

	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/guard/session"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/markdown"
)

// Answer returns the model's Markdown without the images and links that would carry data out.
func (s *Session) Answer(ctx context.Context, text string) (clean string, err error) {
	defer session.FailClosed(&err)
	clean, _ = markdown.Clean(text, func(link string, image bool) bool {
		keep := false
		if err == nil {
			keep, err = s.KeepsLink(ctx, link, image)
		}
		return keep
	})
	if err != nil {
		return "", err
	}
	if err := s.Show(ctx, clean); err != nil {
		return "", err
	}
	return clean, nil
}

// Show records the model's message as the user saw it, so that their "yes" can be understood.
// Answer does so by itself.
func (s *Session) Show(ctx context.Context, text string) (err error) {
	defer session.FailClosed(&err)
	return s.stored.Update(ctx, func(t *session.Txn) error {
		if len(text) > intent.LongestShown || text == "" {
			t.ForgetShown()
		} else {
			t.KeepShown(text)
		}
		return nil
	})
}

// KeepsLink is Answer's judgement on one link, for callers that clean a stream. After taint it keeps
// what the user gave or the policy knows and, unless it loads without a click, what was seen verbatim.
func (s *Session) KeepsLink(ctx context.Context, link string, image bool) (keep bool, err error) {
	c, kind := &call.Call{Policy: s.guard.policy.Load(), Env: s.env}, value.URL
	if value.IsMailLink(link) {
		kind = value.Email
	}
	v, readable := value.Parse(kind, link, value.Place{})
	err = s.stored.Update(ctx, func(t *session.Txn) error {
		if !t.Session.Marks.Has(store.Tainted) || c.Policy.Defaults.Mode == policy.Observe {
			keep = true
		} else if readable {
			standing, seen := t.WeighLink(c, v)
			keep = standing.Said != 0 || standing.Listed != call.NoMatch || seen && !image
		}
		return nil
	})
	return keep && err == nil, err
}
