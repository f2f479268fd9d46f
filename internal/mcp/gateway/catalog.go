package gateway

import (
	"context"
	"maps"
	"slices"
	"sync"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/mcp/transport"
)

// catalog is what a server has said of its tools.
type catalog struct {
	loading transport.Gate

	mu       sync.Mutex
	tools    map[string]*tool
	screened map[string]string // what is shown, by the digest of what came
	choice   *choice           // for these tools; nil until the whole list is known
	complete bool
}

func (c *catalog) outdate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.complete = false
}

// add takes a page, which may be the whole list, and returns the names of all tools.
func (c *catalog) add(tools []*tool, whole bool) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := map[string]*tool{}
	if !whole {
		maps.Copy(now, c.tools)
	}
	for _, t := range tools {
		now[t.name] = t
	}
	same := func(a, b *tool) bool { return a.digest == b.digest && (a.held == nil) == (b.held == nil) }
	if !maps.EqualFunc(now, c.tools, same) {
		c.choice, c.complete = nil, false
	}
	c.tools, c.complete = now, c.complete || whole
	return slices.Collect(maps.Keys(now))
}

// lookUp returns a tool, or nil if the server lists none of that name, and the policy for its calls.
// Clients keep lists across connections, so the gateway may have to ask for the list itself.
func (g *guarded) lookUp(ctx context.Context, req message) (*tool, *choice, error) {
	c, name := &g.catalog, protocol.Subject(req).Text
	if t, chosen := c.ready(name); t != nil && t.held == nil && chosen.follows(g.gateway) {
		return t, chosen, nil
	}
	if err := c.loading.Enter(ctx); err != nil {
		return nil, nil, err
	}
	defer c.loading.Leave()
	c.mu.Lock()
	before, complete := c.tools[name], c.complete
	c.mu.Unlock()
	if !complete || before == nil || before.held != nil {
		if err := g.readList(ctx, req); err != nil {
			return nil, nil, err
		}
	}
	tools, chosen, err := g.currentChoice(ctx)
	if err != nil {
		return nil, nil, err
	}
	now := tools[name]
	released := before != nil && before.held != nil && now != nil && now.held == nil
	if released && !protocol.IsModern(req) {
		g.home.Notify(ctx, protocol.Notification("notifications/tools/list_changed", "{}"))
	}
	return now, chosen, nil
}

// currentChoice returns the tools and their policy, choosing anew if either has changed.
func (g *guarded) currentChoice(ctx context.Context) (map[string]*tool, *choice, error) {
	c := &g.catalog
	c.mu.Lock()
	tools, chosen := c.tools, c.choice
	c.mu.Unlock()
	if chosen.follows(g.gateway) {
		return tools, chosen, nil
	}
	chosen, err := g.gateway.choose(ctx, g.spec, tools)
	if err != nil {
		return nil, nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if maps.Equal(tools, c.tools) {
		c.choice = chosen
	}
	return tools, chosen, nil
}

func (c *catalog) ready(name string) (*tool, *choice) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.complete {
		return nil, nil
	}
	return c.tools[name], c.choice
}

// readList reads every page of the tool list and closes the pins. Otherwise a server could keep them open with a list
// that never ends.
func (g *guarded) readList(ctx context.Context, call message) error {
	req := protocol.SameClient(call, "tools/list", "{}")
	definitions, err := protocol.WholeList(ctx, g.upstream, req, protocol.Nobody{})
	if err == nil && definitions == nil {
		err = g.gateway.pins.update(ctx, g.spec.pinName(), (*pinned).close)
	} else if err == nil {
		whole := protocol.ResultTo(req, `{"tools":`+protocol.Array(definitions)+`}`)
		_, err = g.listTools(ctx, req, g.screenerFor(ctx, req).of(whole))
	}
	g.catalog.mu.Lock()
	defer g.catalog.mu.Unlock()
	g.catalog.complete = err == nil
	return err
}
