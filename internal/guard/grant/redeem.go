package grant

import (
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"time"

	"saidwho/internal/core/decide"
	"saidwho/internal/guard/judge"
	"saidwho/internal/guard/question"
	"saidwho/internal/guard/session"
	"saidwho/internal/storage/store"
)

// Why a grant gives no right to run: not yet, or not at all.
var (
	ErrPending = errors.New("the call is waiting for approval")
	ErrDenied  = errors.New("the call may not run")
)

var errBannedSince = Denied("the user has since said not to")

// Denied wraps ErrDenied with a reason.
func Denied(why string) error { return fmt.Errorf("%w: %s", ErrDenied, why) }

// Redeemer honours the grants of one session.
type Redeemer struct {
	Session *session.Handle
	TTL     time.Duration // how long an allowed call may wait to be run
}

// status is nil if the grant gives the right to run now.
func (r Redeemer) status(g grant, record *store.Record) error {
	switch {
	case record == nil && g.kind == allowed && time.Since(g.issued) < r.TTL:
		return nil
	case record == nil || record.Session != r.Session.Key:
		return Denied("the grant has expired")
	case record.State == question.Redeemed:
		return Denied("the grant has been used")
	case !record.Created.Equal(g.issued): // a later try of the call has replaced the record
		return Denied("the grant has expired")
	case record.State == question.Pending:
		return ErrPending
	case record.State == question.Approved || record.State == decide.Allow.String():
		return nil
	}
	return Denied("a person denied it")
}

// Wait returns once the grant is no longer pending. It polls, which works across processes and replicas alike.
func (r Redeemer) Wait(ctx context.Context, handle string) error {
	g, err := parse(handle)
	if err != nil {
		return err
	}
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		record, err := r.Session.Store.Record(ctx, g.record)
		if err == nil {
			err = r.status(g, record)
		}
		if !errors.Is(err, ErrPending) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// Redeem uses up the grant, if it was made for this very call and nothing refuses the call now.
func (r Redeemer) Redeem(ctx context.Context, handle string, p *judge.Proposal) error {
	g, err := parse(handle)
	if err != nil {
		return err
	}
	if !hmac.Equal([]byte(handle), []byte(g.sign(p))) {
		return Denied("the grant is for another call, or the action's rule has changed")
	}
	event := store.Event{
		Type: store.EventRedeemed, Policy: p.Main.Digest(), Action: p.Top.ToolName(), Decision: decide.Allow.String(),
	}
	var written judge.Choices // those of an allowed call were recorded by Check
	if g.kind == awaitsApproval {
		written, event.Subject = p.Writes(), g.record.String()
	}
	return r.Session.Update(ctx, func(t *session.Txn) error {
		written.Expect(t)
		record := t.Get(g.record)
		if err := r.status(g, record); err != nil {
			return err
		}
		j, err := g.recheck(t, p, record)
		if err != nil {
			return err
		}
		if record == nil {
			outlastsGrant := 2*r.TTL + 4*store.MaxSkew // by any replica's clock
			record = &store.Record{Key: g.record, Kind: recordKind, Expires: t.Now.Add(outlastsGrant)}
		}
		p.Remember(t, &j, false)
		written.Record(t, j, true)
		question.Spend(t, *record)
		t.Log(event)
		return nil
	})
}

// recheck looks for what has come up since the grant was made: a refusal, a limit or a ban.
func (g grant) recheck(t *session.Txn, p *judge.Proposal, record *store.Record) (judge.Judgement, error) {
	j := p.Refuse(t.Session.Marks)
	switch {
	case j.Rule != nil:
		// It is denied below.
	case g.kind == awaitsApproval:
		j = p.Judge(t) // this counts the call against its limits, as Check did for an allowed one
		if j.Rule.Verdict == decide.Confirm && question.BannedSince(t, *record, &j) {
			return j, errBannedSince
		}
	case !p.OnlyObserve() && p.IsBanned(t) && !question.WasSpent(t, p): // a person may approve in spite of a ban
		return j, errBannedSince
	}
	if j.Rule != nil && j.Rule.Verdict == decide.Deny && !p.OnlyObserve() {
		reason, _ := j.Explain(j.Part)
		return j, Denied(reason)
	}
	return j, nil
}

// Settle uses up the grant of a call whose result has come. If its question is still open, the call is counted now.
// With saidYes, a person has answered it in the agent's own prompt, and that is remembered.
func Settle(t *session.Txn, p *judge.Proposal, saidYes bool) {
	if p.Top.Action == nil || judge.NeverAsks(p.Top.Action) {
		return
	}
	if receipt := Receipt(t, p); receipt != nil {
		question.Spend(t, *receipt)
	}
	record := question.Latest(t, p)
	isOpen := record != nil && (record.State == question.Pending || record.State == question.Approved)
	if isOpen && p.Refuse(0).Rule == nil {
		j := p.Judge(t)
		if saidYes && j.Rule.Verdict == decide.Confirm {
			p.Remember(t, &j, true)
			t.Log(store.Event{
				Type: store.EventDecided, Action: p.ActionName(), Decision: question.Approved, Rule: j.Rule.Name,
				Subject: record.Key.String(), By: "the user, in the agent's prompt",
			})
		}
		question.Spend(t, *record)
	}
}
