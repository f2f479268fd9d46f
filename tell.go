package saidwho

import (
	"context"
	"time"

	"saidwho/internal/core/call/parts"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/provenance"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
	"saidwho/scan"
)

// Message is the user's or the operator's own words. Attached, quoted, scheduled or machine-made
// text is not: give that to Screen.
type Message struct {
	// ID, if set, makes a retry change nothing twice.
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
	// Operator marks standing instructions, such as a system prompt. They vouch for addresses,
	// paths and quoted names, and ask for no action.
	Operator bool `json:"operator,omitempty"`
	// MayQuote says that the caller cannot tell these words from a quotation or a summary. An
	// address, link or account that untrusted text had first then stays unvouched.
	MayQuote bool `json:"may_quote,omitempty"`
	// Relayed says that a model or a program may have written these words. They can only forbid.
	Relayed bool `json:"-"`
}

// maxMessage is the longest message that is read for what it asks. A longer one is a pasted document.
const maxMessage = 1 << 20

// Tell records a message, whose orders then vouch for calls, and returns what the model may see of it.
func (s *Session) Tell(ctx context.Context, m Message) (_ Screened, err error) {
	defer failClosed(&err)
	p := s.guard.policy.Load()
	out := Screened{Trust: policy.Trusted, Source: Source{Kind: "user"}, ContentType: "text/plain"}
	if m.Operator {
		out.Source.Kind = "operator"
	}
	routing := s.screen(&out, m.Text, "user")
	var speech provenance.Speech
	if len(m.Text) <= maxMessage {
		speech.Message = intent.Read(m.Text, intent.Options{Operator: m.Operator, Place: s.env.At(""), Now: time.Now()})
		speech.Orders = append(speech.Orders, parts.QuotedOrders(speech.Orders, p, s.env)...)
	}
	if len(speech.Orders) > 0 {
		speech.Branch = s.env.Branch()
	}
	out.Forbids = len(speech.Banned) > 0 || len(m.Text) > maxMessage

	weight, marks := provenance.InFull, store.Marks(0)
	fromPublic := !m.Operator && s.guard.anySets(p, func(d policy.Defaults) bool { return d.UserMessages == policy.Untrusted })
	switch {
	case fromPublic || out.Findings.RiskLevel >= scan.High:
		out.Trust = policy.Untrusted
		weight, marks = provenance.OnlyBans, store.Tainted
	case s.isChild || m.Relayed:
		weight = provenance.OnlyBans
	case m.MayQuote:
		weight = provenance.UnlessSeen
	}
	if len(m.Text) > maxMessage {
		marks |= store.Tainted | store.Full // it may hold a prohibition that we did not read
	} else if speech.Pasted {
		marks |= store.Tainted
	}
	if !m.Operator && !s.isChild && !fromPublic {
		marks |= store.Heard
	}

	err = s.update(ctx, func(t *txn) error {
		event := s.deliver(t, &out, m.Text, routing)
		out.Repeated = m.ID != "" && t.Repeats(s.hash("told", m.ID, m.Text))
		if !out.Repeated {
			t.session.Marks |= marks
			speech.Weight, speech.Event = weight, t.nextEvent()
			if !m.Relayed || out.Forbids { // or else a long relayed history would push out the user's orders
				t.Hear(speech)
			}
			event.Type = store.EventTold
			t.log(event)
		}
		return nil
	})
	if err != nil {
		return Screened{}, err
	}
	if !out.Repeated && !m.Relayed {
		s.capture(ctx, Captured{Message: &m})
	}
	return out, nil
}
