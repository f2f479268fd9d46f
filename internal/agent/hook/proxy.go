package hook

import (
	"context"

	"saidwho"
	"saidwho/internal/agent/handoff"
)

// approvedAtProxy reports, once, whether a person said yes to this very call as it left the model.
func (r *run) approvedAtProxy(ctx context.Context) (bool, error) {
	e := r.event
	call := handoff.Call{ID: e.text("tool_use_id"), Tool: e.text("tool_name"), Arguments: e.body.Get("tool_input").Append(nil)}
	return handoff.NewApprovals(r.state.Store, r.state.Keys).Take(ctx, call)
}

// adoptApproval answers our own question with that yes, so that the call is counted and logged here too.
func (r *run) adoptApproval(ctx context.Context, d saidwho.Decision, c saidwho.Call) error {
	admin, err := saidwho.NewAdmin(r.state.Store, r.state.Key)
	if err == nil {
		err = admin.Approve(ctx, d.Approval, "the user, at the model proxy", false)
	}
	if err != nil {
		return err
	}
	return r.session.Redeem(ctx, d.Grant, c)
}
