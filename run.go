package saidwho

import "context"

// Run checks a call, waits for approval if it needs one, runs tool, and screens what that returns.
//
// A call that did not run gives a *RefusedError, and a tool that failed a *ToolError. The text of
// either is fit for the model. Run does not wait under on_confirm: defer, nor without
// Options.Store, where nobody could approve.
func (s *Session) Run(ctx context.Context, c Call, tool func(context.Context) (string, error)) (Screened, error) {
	d, err := s.Check(ctx, c)
	if err == nil && d.Verdict == Deny {
		err = denied(d.Reason)
	}
	if err == nil && d.Verdict == Confirm && !d.Deferred && !s.guard.unattended {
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
