package hook

import (
	"cmp"
	"context"
	"strings"

	"saidwho"
	"saidwho/internal/agent/handoff"
	"saidwho/internal/policy"
)

// Workspace is the project that dir lies in, or "" if dir holds the home folder.
func Workspace(dir string) string { return findPlace(dir).Workspace }

func (r *run) desk() *handoff.Desk { return handoff.New(r.state.Store, r.state.Keys) }

// announce lets the agent's gateways join this session.
func (r *run) announce(ctx context.Context) error {
	if strings.HasPrefix(r.event.session(), drillPrefix) {
		return nil
	}
	return r.desk().Announce(ctx, r.session.ID())
}

// leftToGateway reports whether a gateway judges this call in our place. It knows the server's
// tools, where pack:coding can only go by their names. Whatever the user has added, we judge too.
func (r *run) leftToGateway(ctx context.Context, c saidwho.Call) (bool, error) {
	p := policy.Of(r.guard.Policy())
	action := p.Action(c.Tool)
	goesByName := strings.HasPrefix(c.Tool, "mcp__") && action != nil && action.File == "pack:coding"
	hasStrictDefaults := p.Defaults.Mode == policy.Strict || p.Defaults.OnConfirm == policy.Refuse
	userAddedRules := r.tightening != nil || hasStrictDefaults || p.Scanner() != nil
	if !goesByName || userAddedRules {
		return false, nil
	}
	return r.desk().Guarded(ctx, c.Tool)
}

// offer tells a gateway which session an MCP call belongs to, and whether the person is being asked.
func (r *run) offer(ctx context.Context, asked bool) error {
	c, err := r.event.call()
	c.Tool = cmp.Or(r.tool, c.Tool)
	if err != nil || !strings.HasPrefix(c.Tool, "mcp__") {
		return err
	}
	return r.desk().Offer(ctx, r.session.ID(), c.Tool, c.Arguments, asked)
}
