package gateway

import (
	"context"
	"maps"
	"slices"
	"strings"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
	"saidwho/internal/policy/guess"
	"saidwho/packs"
)

// packOf names the server's pack, or none. A server keeps the one that it first matched, so that
// it cannot get out of it by listing more tools.
func (g *Gateway) packOf(ctx context.Context, s Server, tools map[string]*tool) (string, error) {
	record, err := g.pins.load(ctx, s.pinName())
	if err != nil || slices.Contains(packs.Names(), record.Pack) {
		return record.Pack, err
	}
	listed := guess.Tools{}
	for name, t := range tools {
		listed[name] = protocol.Compose(t.raw).Get("inputSchema", "properties")
	}
	name, err := guess.Pack(listed)
	if err != nil || name == "" {
		return "", err
	}
	return name, g.pins.update(ctx, s.pinName(), func(record *pinned) error {
		record.Pack = name
		return nil
	})
}

// guess finds a policy from the tools alone. Held tools are left out.
func (g *Gateway) guess(ctx context.Context, s Server, tools map[string]*tool) (*policy.Policy, error) {
	tools = maps.Clone(tools)
	maps.DeleteFunc(tools, func(name string, t *tool) bool { return t.held != nil || name == "" })
	name, err := g.packOf(ctx, s, tools)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return g.draft(s, tools)
	}
	pack, err := policy.Open("pack:" + name)
	if err != nil {
		return nil, err
	}
	g.Logf("judging %s by pack:%s", s.Name, name)
	// Only the user's own command line or URL can say that the server is what it seems.
	named := strings.Contains(strings.ToLower(s.URL+strings.Join(s.Command, " ")), name)
	return pack.AsGuessed(named)
}

func (g *Gateway) draft(s Server, tools map[string]*tool) (_ *policy.Policy, err error) {
	var definitions []string
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		definitions = append(definitions, tools[name].raw)
	}
	text := []byte("version: 1")
	if definitions != nil {
		if text, err = draft.Policy("the tool list", []byte(protocol.Array(definitions))); err != nil {
			g.Logf("%s: %q", s.Name, err.Error())
			return nil, protocol.Refuse(protocol.CodeInternal,
				"no policy can be drafted from the tools of %s: give one with --policy", s.Name)
		}
	}
	g.Logf("judging %s by a policy drafted from its tools", s.Name)
	drafted, err := policy.Parse("the drafted policy", text)
	if err != nil {
		return nil, err
	}
	return drafted.AsGuessed(false)
}
