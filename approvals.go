package saidwho

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"saidwho/internal/storage/store"
)

// Approval is one question to a person about a call. If the call is proposed again after it has run,
// that is a new Approval with another ID.
type Approval struct {
	ID      string    `json:"id"`
	Tenant  string    `json:"tenant,omitempty"`
	Session string    `json:"session"` // its Ref
	State   string    `json:"state"`   // pending, approved, denied or redeemed
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`

	// The rest is gone once the call has been denied or redeemed.
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Dir       string          `json:"dir,omitempty"`
	Request   string          `json:"request,omitempty"`
	Rule      string          `json:"rule,omitempty"`
	Reason    string          `json:"reason,omitempty"`
	Origins   []Origin        `json:"origins,omitempty"`
}

// Prompt is Decision.Prompt for the queued call.
func (a Approval) Prompt() string {
	return Decision{Reason: a.Reason, Origins: a.Origins}.Prompt(Call{Tool: a.Tool, Arguments: a.Arguments})
}

func (s state) question(r store.Record) (q question, err error) {
	if len(r.Data) > 0 {
		var data []byte
		if data, err = s.keys.Open(r.Key, r.Data); err == nil {
			err = json.Unmarshal(data, &q)
		}
	}
	q.ID, q.Tenant, q.Session = r.Key.String(), r.Tenant, r.Session.String()
	q.State, q.Created, q.Expires = r.State, r.Created, r.Expires
	return q, err
}

func (a *Admin) approval(r store.Record) (Approval, error) {
	q, err := a.question(r)
	return q.Approval, err
}

// Approvals lists a page of the calls that are waiting.
func (a *Admin) Approvals(ctx context.Context, p Page) (List[Approval], error) {
	return list(ctx, a, kindApproval, statePending, p, a.approval)
}

// Approval reads one, in any state.
func (a *Admin) Approval(ctx context.Context, id string) (Approval, error) {
	record, err := a.find(ctx, kindApproval, id)
	if err != nil {
		return Approval{}, err
	}
	return a.approval(*record)
}

// Approve lets the call run once; by names the person in the audit log. With trust, its targets are
// also vouched for, for that action and argument, for the rest of the session.
func (a *Admin) Approve(ctx context.Context, id, by string, trust bool) error {
	return a.answer(ctx, id, by, stateApproved, trust)
}

// Deny refuses the call. The same call is then refused without a question until the answer expires.
func (a *Admin) Deny(ctx context.Context, id, by string) error {
	return a.answer(ctx, id, by, stateDenied, false)
}

func (a *Admin) answer(ctx context.Context, id, by, state string, trust bool) error {
	return a.change(ctx, kindApproval, id, func(t *txn, record store.Record) error {
		if record.State != statePending {
			return fmt.Errorf("%w: the call was %s", ErrDecided, record.State)
		}
		q, err := a.question(record)
		if err != nil {
			return err
		}
		event := store.Event{Type: store.EventDecided, Action: q.Action, Decision: state, Rule: q.Rule, Subject: q.ID, By: by}
		if trust {
			t.Trust(q.Trust, t.nextEvent())
			event.Decision = "trusted"
		}
		record.State = state
		record.Expires = t.Now.Add(record.Expires.Sub(record.Created)) // the answer lasts as long as the question could
		if state == stateDenied {
			record.Data = nil
		}
		t.put(record)
		t.log(event)
		return nil
	})
}
