package hook

import (
	"cmp"
	"context"
	"strings"

	"saidwho"
	"saidwho/internal/agent/handoff"
	"saidwho/internal/policy"
	"saidwho/internal/policy/guess"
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
// tools, where we see only their names and calls. Whatever the user has added, we judge too.
func (r *run) leftToGateway(ctx context.Context, c saidwho.Call) (bool, error) {
	p := policy.Of(r.guard.Policy())
	hasStrictDefaults := p.Defaults.Mode == policy.Strict || p.Defaults.OnConfirm == policy.Refuse
	userAddedRules := r.tightening != nil || hasStrictDefaults || p.Scanner() != nil
	if !guess.GoesByName(p, c.Tool) || userAddedRules {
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
