package saidwho

import (
	"context"
	"time"

	"saidwho/internal/core/call/parts"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/provenance"
	"saidwho/internal/guard/delivery"
	"saidwho/internal/guard/judge"
	"saidwho/internal/guard/session"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/markdown"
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
	// Shown is the assistant's message that these words answer. Without it, that is the text which
	// Answer or Show got last. A plain yes makes an order of what it offered.
	Shown string `json:"shown,omitempty"`
	// Chosen says that the model worded Text, as an option of a form, and the user only picked it.
	// It then counts as a yes does, and vouches for no destination.
	Chosen bool `json:"chosen,omitempty"`
	// Relayed says that a model or a program may have written these words. They can only forbid.
	Relayed bool `json:"-"`
}

// maxMessage is the longest message that is read for what it asks. A longer one is a pasted document.
const maxMessage = 1 << 20

func (m *Message) isTooLong() bool { return len(m.Text) > maxMessage }

// Tell records a message, whose orders then vouch for calls, and returns what the model may see of it.
func (s *Session) Tell(ctx context.Context, m Message) (_ Screened, err error) {
	defer session.FailClosed(&err)
	policies := s.guard.policies()
	text := &delivery.Text{Original: m.Text, Source: delivery.Source{Kind: "user"}}
	if m.Operator {
		text.Source.Kind = "operator"
	}
	text.Scan(s.guard.scanning(policies), "user")
	speech := s.read(m, policies.Main, "")
	out := Screened{ContentType: "text/plain", Forbids: len(speech.Banned) > 0 || m.isTooLong()}

	var marks store.Marks
	out.Trust, speech.Weight, marks = s.credit(m, policies, text.Findings.RiskLevel)
	if speech.MayAnswer && speech.Weight == provenance.InFull {
		if speech, err = s.readAsAnswer(ctx, &m, policies.Main); err != nil {
			return Screened{}, err
		}
	}
	if m.isTooLong() {
		marks |= store.Tainted | store.Full // it may hold a ban that we did not read
	} else if speech.Pasted {
		marks |= store.Tainted
	}

	err = s.stored.Update(ctx, func(t *session.Txn) error {
		event := text.Deliver(t, s.stored)
		if out.Repeated = m.ID != "" && t.Repeats(s.stored.Hash("told", m.ID, m.Text)); out.Repeated {
			return nil
		}
		t.Session.Marks |= marks
		speech.Event = t.NextEvent()
		if !m.Relayed || out.Forbids { // or else a long relayed history would push out the user's orders
			t.Hear(speech)
			judge.HearPorts(t, speech, m.Text)
		}
		if !m.Operator {
			t.ForgetShown()
		}
		event.Type = store.EventTold
		t.Log(event)
		return nil
	})
	if err != nil {
		return Screened{}, err
	}
	if !out.Repeated && !m.Relayed {
		s.capture(ctx, Captured{Message: &m})
	}
	return out.with(text), nil
}

// read finds a message's orders and bans.
func (s *Session) read(m Message, p *policy.Policy, shown string) (speech provenance.Speech) {
	if m.isTooLong() {
		return speech
	}
	options := intent.Options{Operator: m.Operator, Shown: shown, Chosen: m.Chosen, Place: s.env.At(""), Now: time.Now()}
	speech.Message = intent.Read(m.Text, options)
	speech.Orders = append(speech.Orders, parts.QuotedOrders(speech.Orders, p, s.env)...)
	if len(speech.Orders) > 0 {
		speech.Branch = s.env.Branch()
	}
	return speech
}

// readAsAnswer reads a message again, beside what the user could see of the assistant's last one, which it puts into m.
func (s *Session) readAsAnswer(ctx context.Context, m *Message, p *policy.Policy) (speech provenance.Speech, err error) {
	if m.Shown == "" && !m.Chosen {
		err = s.stored.Update(ctx, func(t *session.Txn) (err error) {
			m.Shown, err = t.Shown()
			return err
		})
	}
	if len(m.Shown) > intent.LongestShown {
		m.Shown = ""
	}
	speech = s.read(*m, p, markdown.Visible(m.Shown))
	speech.Weight = provenance.InFull
	return speech, err
}

// credit says how much a message counts, by who may have written it.
func (s *Session) credit(m Message, policies judge.Policies, risk scan.Level) (Trust, provenance.Weight, store.Marks) {
	fromPublic := !m.Operator && policies.DistrustUser()
	var marks store.Marks
	if !m.Operator && !s.isChild && !fromPublic {
		marks = store.Heard
	}
	switch {
	case fromPublic || risk >= scan.High:
		return Untrusted, provenance.OnlyBans, marks | store.Tainted
	case m.Operator && m.Chosen:
		return Trusted, provenance.OnlyBans, marks
	case m.Operator && policies.DistrustContext(): // the agent puts what it loads, such as skills, into its system prompt
		return Trusted, provenance.OnlyBans, marks
	case s.isChild || m.Relayed:
		return Trusted, provenance.OnlyBans, marks
	case m.MayQuote:
		return Trusted, provenance.UnlessSeen, marks
	}
	return Trusted, provenance.InFull, marks
}
