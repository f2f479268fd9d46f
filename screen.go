package saidwho

import (
	"cmp"
	"context"
	"time"

	"saidwho/internal/core/call"
	"saidwho/internal/core/provenance"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/credential"
	"saidwho/scan"
)

// Source says where a text came from. The audit log gets Kind, if it is one short word, and a keyed hash of ID.
type Source struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
}

// Result is outside text: what a tool returned, a page, a mail, an attachment.
type Result struct {
	// ID, if set, makes a retry change nothing twice.
	ID string `json:"id,omitempty"`
	// Call is what produced the text, if anything did. Give its Arguments too, as {} if it had none:
	// after taint, trusted fields vouch only for a call that is known not to have been steered.
	Call   Call   `json:"call,omitzero"`
	Source Source `json:"source,omitzero"`
	// Channel chooses the route. It defaults to the action's result.channel, and then to tool or document.
	Channel     string `json:"channel,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Content     string `json:"content"`
	// Failed marks an error. It taints, and vouches for nothing.
	Failed bool `json:"failed,omitempty"`
	// Media says that images or other data which cannot be scanned come with it. They taint.
	Media bool `json:"media,omitempty"`
	// Trusted is the application's word that no outsider wrote it, and Private that it must not leak.
	Trusted bool `json:"trusted,omitempty"`
	Private bool `json:"private,omitempty"`
}

// receiptTTL is how long a retried Screen is recognised.
const receiptTTL = time.Hour

// Screen records outside text and returns what the model may see of it. After an error the model may see none.
func (s *Session) Screen(ctx context.Context, r Result) (_ Screened, err error) {
	defer failClosed(&err)
	ran := s.propose(r.Call)
	out, channel := describe(r, ran.top)
	before, marks, err := s.markFirst(ctx, marksOf(r, out.Trust, ran), ran)
	if err != nil {
		return Screened{}, err
	}

	marked := marks
	routing := s.screen(&out, r.Content, channel)
	flagged := out.Findings.RiskLevel >= scan.Medium
	if flagged {
		out.Trust, marks = policy.Untrusted, marks|store.Tainted
	}
	text := r.Content
	if len(text) > scan.MaxBytes {
		text, marks = "", marks|store.Private|store.Crowded // we do not know what it holds
	}
	seen := provenance.Extract(provenance.Result{Call: ran.top, Text: text, Failed: r.Failed, Flagged: flagged})
	chosen := ran.choices()
	var secrets []string
	if marks.Has(store.Private) {
		secrets = provenance.SecretsIn(text, r.Private || ran.privateMark() != 0)
	}

	repeated := false
	err = s.update(ctx, func(t *txn) error {
		// The taint that this very result brings came too late to steer its call.
		wasTainted := before.Has(store.Tainted) || !marked.Has(store.Tainted) && t.session.Marks.Has(store.Tainted)
		t.session.Marks |= marks
		repeated = s.isRepeat(t, r)
		if !repeated && !r.Failed {
			s.settle(t, ran)
		}
		event := s.deliver(t, &out, r.Content, routing)
		if !repeated {
			lookup := provenance.Steered
			if seen.HasFields() {
				lookup = ran.lookup(t, wasTainted)
			}
			chosen.expect(t)
			chosen.record(t, nil, s.isApprovedSend(t, ran, chosen))
			for _, part := range chosen {
				t.Fetched(part)
			}
			t.Follow(ran.top.Flow)
			t.SawSecrets(secrets)
			event.Action, event.Marks = actionName(ran.top), markNames(marks&^before&t.logged)
			t.Observe(seen, provenance.Source{Tool: event.Action, Event: t.nextEvent()}, lookup)
			t.log(event)
		}
		return nil
	})
	if err != nil {
		return Screened{}, err
	}
	if !repeated {
		s.capture(ctx, Captured{Result: new(r)})
	}
	return out, nil
}

// markFirst stores a result's marks, so that nothing which happens during the scan can lose them.
// It returns those that the session had, and all that the result brings.
func (s *Session) markFirst(ctx context.Context, marks store.Marks, ran *proposal) (before, brought store.Marks, err error) {
	before = store.Marks(s.marks.Load())
	mayTurnPrivate := !before.Has(store.Private) && ran.mayBeUnnamed()
	if marks&^before == 0 && !mayTurnPrivate {
		return before, marks, nil
	}
	err = s.update(ctx, func(t *txn) error {
		before = t.session.Marks
		marks |= ran.unnamedMarks(t)
		t.session.Marks |= marks
		return nil
	})
	return before, marks, err
}

// lookup says who chose the records of the call's result. Arguments that we were not given, or cannot
// read, may have been anything.
func (p *proposal) lookup(t *txn, tainted bool) provenance.Lookup {
	if p.malformed != nil || tainted && len(p.Arguments) == 0 {
		return provenance.Steered
	}
	return t.WeighLookup(p.top, tainted)
}

func describe(r Result, c *call.Call) (out Screened, channel string) {
	out = Screened{Tool: r.Call.Tool, Trust: policy.Untrusted, Source: r.Source, Failed: r.Failed}
	out.ContentType = cmp.Or(r.ContentType, "text/plain")
	var described policy.Result
	if c.Action != nil {
		described = c.Action.Result
	}
	if (r.Trusted || described.Trust == policy.Trusted) && !r.Failed && !r.Media {
		out.Trust = policy.Trusted
	}
	channel = "document"
	if r.Call.Tool != "" {
		channel = "tool"
	}
	channel = cmp.Or(r.Channel, described.Channel, channel)
	out.Source.Kind = cmp.Or(out.Source.Kind, channel)
	return out, channel
}

func marksOf(r Result, trust policy.Trust, ran *proposal) (marks store.Marks) {
	marks = ran.privateMark()
	if trust != policy.Trusted {
		marks |= store.Tainted
	}
	if r.Private || len(r.Content) <= scan.MaxBytes && credential.Holds(r.Content) {
		marks |= store.Private
	}
	return marks
}

func actionName(c *call.Call) string {
	if c.Tool == "" {
		return ""
	}
	return c.ToolName()
}

func (s *Session) isRepeat(t *txn, r Result) bool {
	if r.ID == "" {
		return false
	}
	key := s.hash("screened", r.ID, r.Call.Tool, string(r.Call.Arguments), r.Content)
	if t.record(key) != nil {
		return true
	}
	t.put(store.Record{Key: key, Kind: kindReceipt, Expires: t.Now.Add(receiptTTL)})
	return false
}
