package gateway

import (
	"context"
	"fmt"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
	"saidwho/internal/text/words"
)

// listTools relays one page of the list. A held tool stays in it, with none of the server's words.
func (g *guarded) listTools(ctx context.Context, req message, s *screening) (message, error) {
	if err := protocol.ExactKeys(s.Result(), "tools"); err != nil {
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
	usesHeaders := g.spec.URL != "" && g.upstream.IsModern()
	for _, t := range tools {
		switch name := t.name; {
		case usesHeaders && !protocol.HasValidMarks(t.marked, true, map[string]bool{}):
			g.gateway.Logf("leaving out the tool %s of %s: its x-mcp-header is not valid", words.Visible(name), g.spec.Name)
		case t.held == nil:
			shown = append(shown, t.shown)
		case t.shown != "" || isToken(name): // the name has passed screening, or is too short to say much
			notice := protocol.Quote(heldNotice(t.held))
			shown = append(shown, `{"name":`+protocol.Quote(name)+`,"description":`+notice+`,"inputSchema":{"type":"object"}}`)
		}
	}
	isOnlyPage := !protocol.IsCursor(req.Get("params", "cursor")) && !protocol.IsCursor(s.Get("result", "nextCursor"))
	names := g.catalog.add(tools, isOnlyPage)
	if desk, as := g.gateway.Desk, g.gateway.KnownAs; desk != nil && as != "" {
		if err := desk.Register(ctx, as, names); err != nil {
			return message{}, err
		}
	}
	return s.aroundList(ctx, list, shown)
}

func heldNotice(h *Held) string {
	return fmt.Sprintf(`saidwho holds this tool, because %s.`+
		` It cannot be used until a person has run "saidwho mcp held" and accepted %s.`, h.Reason, h.ID)
}

// vet screens the definitions that are new to this process, and checks all against their pins.
func (g *guarded) vet(ctx context.Context, s *screening, list jsonv.Value) ([]*tool, error) {
	pins, name := g.gateway.pins, g.spec.pinName()
	record, err := pins.load(ctx, name)
	if err != nil {
		return nil, err
	}
	tools := make([]*tool, len(list.Items))
	for i, definition := range list.Items {
		t := newTool(definition, definition.Raw(s.JSON))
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
			t.held, byPerson = record.review(t)
			if byPerson {
				t.shown = t.raw
			}
		}
		if !protocol.IsCursor(s.Get("result", "nextCursor")) {
			return record.close()
		}
		return nil
	}
	if record.settles(tools) {
		err = review(&record)
	} else {
		err = pins.update(ctx, name, review)
	}
	g.logHeld(tools)
	return tools, err
}

func (g *guarded) logHeld(tools []*tool) {
	for _, t := range tools {
		if t.held != nil {
			g.gateway.Logf(`holding the tool %s of %s, because %s; see "saidwho mcp held"`,
				words.Visible(t.held.Tool), g.spec.Name, t.held.Reason)
		} else if t.shown != t.raw {
			g.gateway.Logf(`the tool %s of %s works, but %s; see "saidwho mcp held"`,
				words.Visible(t.name), g.spec.Name, heldInPart)
		}
	}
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
	one := s.of(protocol.Compose(t.raw))
	one.structure(ctx, one.Value)
	if one.err != nil {
		return "", one.err
	}
	switch {
	case one.quarantined:
	case one.edits == nil:
		shown = t.raw
	default:
		shown = withoutFindings(one.message, one.Edited(one.edits...).Value)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	remember(&c.screened, written, shown)
	return shown, nil
}
