package gateway

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/policy"
)

// choice is the policy that judges one server's calls.
type choice struct {
	guard  *saidwho.Guard
	prefix string         // of its actions
	from   *policy.Policy // the gateway's own when the choice was made
}

// follows reports whether the choice still stands: the service's policy can be reloaded.
func (c *choice) follows(g *Gateway) bool { return c != nil && c.from == g.Guard.Policy() }

func (g *Gateway) choose(ctx context.Context, s Server, tools map[string]*tool) (*choice, error) {
	c := &choice{guard: g.Guard, from: policy.Of(g.Guard.Policy())}
	listed := c.from.Servers[s.Name]
	if listed != nil {
		c.prefix, s.Pack = s.Name+"/", listed.Pack
	} else if s.listed {
		return nil, protocol.Refuse(protocol.CodeInternal, "the policy no longer lists the server %s", s.Name)
	}
	p, err := g.policyFor(ctx, c.from, s, tools)
	if err != nil {
		return nil, err
	}
	p, err = inWorkspace(p, filepath.ToSlash(g.Workspace))
	if err != nil {
		return nil, err
	}
	if p != c.from {
		c.guard = g.Guard.WithPolicy(p)
	}
	return c, nil
}

// policyFor returns the gateway's own policy, or a guess where it leaves the server to one.
func (g *Gateway) policyFor(ctx context.Context, own *policy.Policy, s Server, tools map[string]*tool) (*policy.Policy, error) {
	if s.Pack != policy.AutoPack {
		return own, nil
	}
	guessed, err := g.guess(ctx, s, tools)
	if err != nil || own.Servers[s.Name] == nil {
		return guessed, err
	}
	return own.WithServer(s.Name, guessed)
}

// inWorkspace writes a folder in place of $workspace, unless its name would be read as a wildcard.
func inWorkspace(p *policy.Policy, folder string) (*policy.Policy, error) {
	paths := slices.Clone(p.Known["path"])
	if len(paths) == 0 || folder == "" || strings.ContainsAny(folder, `*?[{\`) {
		return p, nil
	}
	for i, pattern := range paths {
		if rest, found := strings.CutPrefix(pattern, "$workspace"); found {
			paths[i] = folder + rest
		}
	}
	changed := *p
	changed.Known = maps.Clone(p.Known)
	changed.Known["path"] = paths
	return changed.WithActions(p.Actions)
}
