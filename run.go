package saidwho

import (
	"context"

	"saidwho/internal/guard/grant"
	"saidwho/internal/guard/session"
)

// Run checks a call, waits for approval if it needs one, runs tool, and screens what that returns.
//
// A call that did not run gives a *RefusedError, and a tool that failed a *ToolError. The text of
// either is fit for the model. Run does not wait under on_confirm: defer, nor without
// Options.Store, where nobody could approve.
func (s *Session) Run(ctx context.Context, c Call, tool func(context.Context) (string, error)) (Screened, error) {
	d, err := s.Check(ctx, c)
	if err == nil && d.Verdict == Deny {
		err = grant.Denied(d.Reason)
	}
	someoneMayAnswerNow := !d.Deferred && !s.guard.unattended
	if err == nil && d.Verdict == Confirm && someoneMayAnswerNow {
		err = s.Wait(ctx, d.Grant)
	}
	if err == nil {
		err = s.Redeem(ctx, d.Grant, c)
	}
	if err != nil {
		if d.Verdict == Allow {
			d.ForModel = forModel(Deny, "Its grant could not be redeemed.")
		}
		return Screened{}, &RefusedError{d, err}
	}

	content, failure := tool(ctx)
	if failure != nil {
		content = failure.Error()
	}
	// The call has run, so it is recorded even if the caller has gone.
	out, err := s.Screen(context.WithoutCancel(ctx), Result{Call: c, Content: content, Failed: failure != nil})
	if err == nil && failure != nil {
		err = &ToolError{out.Text(), failure}
	}
	return out, err
}

// Wait returns nil once the grant's call is allowed or approved. A question that nobody answers
// expires as a denial. Waiting gives no right to run the call: Redeem does.
func (s *Session) Wait(ctx context.Context, handle string) error { return s.grants().Wait(ctx, handle) }

// Redeem gives the right to run the call, once, if it is the very call that the grant was made
// for and nothing refuses it now.
func (s *Session) Redeem(ctx context.Context, handle string, c Call) (err error) {
	defer session.FailClosed(&err)
	return s.grants().Redeem(ctx, handle, s.propose(c))
}

func (s *Session) grants() grant.Redeemer {
	return grant.Redeemer{Session: s.stored, TTL: s.guard.options.GrantTTL}
}
