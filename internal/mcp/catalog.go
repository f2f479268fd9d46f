package mcp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"saidwho/internal/jsonv"
	"saidwho/internal/words"
)

// catalog is what a server has said of its tools.
type catalog struct {
	loading gate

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

// listTools relays one page of the list. A held tool stays in it, with none of the server's words.
func (g *guarded) listTools(ctx context.Context, req message, s *screening) (message, error) {
	if err := exactKeys(s.result(), "tools"); err != nil {
		return message{}, err
	}
	list := s.Get("result", "tools")
	if list.Kind != jsonv.Array {
		return s.response(ctx, req)
	}
	tools, err := g.vet(ctx, s, list)
	if err != nil {
		return message{}, err
	}
	var shown []string
	for _, t := range tools {
		switch name := t.name; {
		case g.spec.URL != "" && g.upstream.isModern() && !hasValidMarks(t.marked, true, map[string]bool{}):
			g.gateway.Logf("leaving out the tool %s of %s: its x-mcp-header is not valid", words.Visible(name), g.spec.Name)
		case t.held == nil:
			shown = append(shown, t.shown)
		case t.shown != "" || isToken(name): // the name has passed screening, or is too short to say much
			shown = append(shown, `{"name":`+quote(name)+`,"description":`+quote(heldNotice(t.held))+`,"inputSchema":{"type":"object"}}`)
		}
	}
	names := g.catalog.add(tools, !isCursor(req.Get("params", "cursor")) && !isCursor(s.Get("result", "nextCursor")))
	if desk, as := g.gateway.Desk, g.gateway.KnownAs; desk != nil && as != "" {
		if err := desk.Register(ctx, as, names); err != nil {
			return message{}, err
		}
	}
	return s.aroundList(ctx, list, shown)
}

func heldNotice(h *Held) string {
	return fmt.Sprintf(`saidwho holds this tool, because %s. It cannot be used until a person has run "saidwho mcp held" and accepted %s.`, h.Reason, h.ID)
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
	if !maps.EqualFunc(now, c.tools, func(a, b *tool) bool { return a.digest == b.digest && (a.held == nil) == (b.held == nil) }) {
		c.choice, c.complete = nil, false
	}
	c.tools, c.complete = now, c.complete || whole
	return slices.Collect(maps.Keys(now))
}

// vet screens the definitions that are new to this process, and checks all against their pins.
func (g *guarded) vet(ctx context.Context, s *screening, list jsonv.Value) ([]*tool, error) {
	pins, identity := g.gateway.pins, g.spec.Identity
	record, err := pins.load(ctx, identity)
	if err != nil {
		return nil, err
	}
	tools := make([]*tool, len(list.Items))
	for i, definition := range list.Items {
		t := newTool(definition, definition.Raw(s.raw))
		if !record.decided(t) {
			if t.shown, err = g.screenTool(ctx, s, t); err != nil {
				return nil, err
			}
		}
		tools[i] = t
	}
	review := func(record *pinned) error {
		for _, t := range tools {
			var byPerson bool
			if t.held, byPerson = record.review(t); byPerson {
				t.shown = t.raw
			}
		}
		if !isCursor(s.Get("result", "nextCursor")) {
			return record.close()
		}
		return nil
	}
	if record.settles(tools) {
		err = review(&record)
	} else {
		err = pins.update(ctx, identity, review)
	}
	for _, t := range tools {
		if t.held != nil {
			g.gateway.Logf(`holding the tool %s of %s, because %s; see "saidwho mcp held"`, words.Visible(t.held.Tool), g.spec.Name, t.held.Reason)
		} else if t.shown != t.raw {
			g.gateway.Logf(`the tool %s of %s works, but %s; see "saidwho mcp held"`, words.Visible(t.name), g.spec.Name, heldInPart)
		}
	}
	return tools, err
}

// screenTool returns what the client may see of a definition: nothing where the policy quarantines it.
func (g *guarded) screenTool(ctx context.Context, s *screening, t *tool) (string, error) {
	c, written := &g.catalog, digestOf(t.raw)
	c.mu.Lock()
	shown, known := c.screened[written]
	c.mu.Unlock()
	if known {
		return shown, nil
	}
	one := s.of(compose(t.raw))
	if one.structure(ctx, one.Value); one.err != nil {
		return "", one.err
	}
	switch {
	case one.quarantined:
	case one.edits == nil:
		shown = t.raw
	default:
		shown = withoutFindings(one.message, one.edited(one.edits...).Value)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	remember(&c.screened, written, shown)
	return shown, nil
}

// lookUp returns a tool, or nil if the server lists none of that name, and the policy for its calls.
// Clients keep lists across connections, so the gateway may have to ask for the list itself.
func (g *guarded) lookUp(ctx context.Context, req message) (*tool, *choice, error) {
	c, name := &g.catalog, subject(req).Text
	if t, chosen := c.ready(name); t != nil && t.held == nil && chosen.follows(g.gateway) {
		return t, chosen, nil
	}
	if err := c.loading.enter(ctx); err != nil {
		return nil, nil, err
	}
	defer c.loading.leave()
	c.mu.Lock()
	before, complete := c.tools[name], c.complete
	c.mu.Unlock()
	if !complete || before == nil || before.held != nil {
		if err := g.readList(ctx, req); err != nil {
			return nil, nil, err
		}
	}
	c.mu.Lock()
	tools, chosen := c.tools, c.choice
	c.mu.Unlock()
	if !chosen.follows(g.gateway) {
		var err error
		if chosen, err = g.gateway.choose(ctx, g.spec, tools); err != nil {
			return nil, nil, err
		}
		c.mu.Lock()
		if maps.Equal(tools, c.tools) {
			c.choice = chosen
		}
		c.mu.Unlock()
	}
	if now := tools[name]; before != nil && now != nil && before.held != nil && now.held == nil && !isModern(req) {
		g.home.notify(ctx, notification("notifications/tools/list_changed", "{}"))
	}
	return tools[name], chosen, nil
}

func (c *catalog) ready(name string) (*tool, *choice) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.complete {
		return nil, nil
	}
	return c.tools[name], c.choice
}

// readList takes all pages as one, and closes the pins: calls will follow, so a list cannot stay open by never ending.
func (g *guarded) readList(ctx context.Context, call message) error {
	req := sameClient(call, "tools/list", "{}")
	definitions, err := wholeList(ctx, g.upstream, req, nobody{})
	if err == nil && definitions == nil {
		err = g.gateway.pins.update(ctx, g.spec.Identity, (*pinned).close)
	} else if err == nil {
		_, err = g.listTools(ctx, req, g.screenerFor(ctx, req).of(resultTo(req, `{"tools":`+array(definitions)+`}`)))
	}
	g.catalog.mu.Lock()
	defer g.catalog.mu.Unlock()
	g.catalog.complete = err == nil
	return err
}
