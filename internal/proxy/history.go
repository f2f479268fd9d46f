package proxy

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/wire"
)

// serverAction is the action by which a policy lets the provider run a remote MCP server's tools unasked.
const serverAction = "provider_mcp"

// longestAsked is how much of the user's latest message is shown to whoever approves.
const longestAsked = 1000

// A catchUp brings a session up to date with one request.
type catchUp struct {
	*turn
	request  *wire.Request
	guard    *saidwho.Guard
	from     match
	prefixes []digest
	rewrites []rewrite
	ancestor trace // see findAncestor
	had      int   // how many of the events lie before the session's latest reply
	memory   memory
	shown    map[fingerprint]int // see showsBefore
	unsaved  bool                // the rewrites differ from those stored for the session
}

// begin gives the Guard what is new in a request. It returns the turn that will judge the
// reply, and the edits that make the request fit for the model.
func (h *Handler) begin(ctx context.Context, n notes, request *wire.Request) (*turn, []wire.Edit, error) {
	c := &catchUp{turn: &turn{Handler: h, ctx: ctx, notes: n}, request: request, memory: memory{notes: n, read: map[string][]byte{}}}
	c.streams, c.stored, c.background = request.Stream, request.Stored, request.Background
	for _, step := range []func() error{c.locate, c.loadRewrites, c.findAncestor, c.open, c.screenTools, c.feed, c.inherit, c.checkServers, c.save} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}
	return c.turn, c.edits(), nil
}

// named reports whether the provider holds the history, and the request only what follows it.
func (c *catchUp) named() bool { return c.request.Previous+c.request.Conversation != "" }

// locate finds the point that the request goes on from.
func (c *catchUp) locate() (err error) {
	if !c.named() {
		c.prefixes = prefixes(digestOf(c.request.User), c.request.Events)
		c.from, err = c.notes.match(c.ctx, c.request.Events, c.prefixes)
		if c.from.continues {
			c.had = c.from.length
		}
		return err
	}
	name := "response/" + c.request.Previous
	if c.request.Conversation != "" {
		name = "conversation/" + c.request.Conversation
		c.names = append(c.names, name)
	}
	c.from.continues, err = c.notes.get(c.ctx, name, &c.from.point)
	c.pairResults()
	c.prefixes = prefixes(digestOf(name, c.from.Prefix.String()), c.request.Events)
	return err
}

// pairResults gives each result its call, which the provider holds and the request does not repeat.
func (c *catchUp) pairResults() {
	due := slices.DeleteFunc(slices.Clone(c.from.Calls), func(j judged) bool { return j.Refusal != "" })
	for i := range c.request.Events {
		e := &c.request.Events[i]
		if !isCallResult(*e) || e.Call.Tool != "" {
			continue
		}
		sameID := func(j judged) bool { return j.ID == e.Call.ID }
		if at := slices.IndexFunc(due, sameID); at >= 0 {
			e.Call = due[at].ToolCall
			if slices.ContainsFunc(due[at+1:], sameID) {
				due = slices.Delete(due, at, at+1) // results that share an id go by their order
			}
		}
	}
}

func (c *catchUp) open() (err error) {
	c.at = point{Prefix: c.prefixes[len(c.prefixes)-1], Asked: c.from.Asked, User: digestOf(c.request.User)}
	if c.from.continues {
		c.at.Session, c.at.Line, c.at.Operator = c.from.Session, c.from.Line, c.from.Operator
	}
	if text, ok := lastAsked(c.request.Events); ok {
		c.at.Asked = digestOf(text)
		c.asked = strings.Clone(strings.ToValidUTF8(text[:min(len(text), longestAsked)], ""))
	}
	if c.ancestor.Restricted && !c.from.continues { // only a child can be given that mark
		c.parent = c.ancestor.Session
	}
	if c.o.Draft {
		c.at.Draft = c.request.ChatTools()
		if c.at.Draft == nil {
			c.at.Draft = c.from.Draft // the provider may hold the tools too
		}
	}
	c.guard, err = c.openSession(c.from.continues || c.named())
	return err
}

// feed gives the session the events that it has not had: those after the known prefix or, where
// the history branches, all. Within the known prefix the earlier rewrites stand.
func (c *catchUp) feed() error {
	c.findPastedResults()
	c.witness = newWitness(c.request)
	for i, e := range c.request.Events {
		if i < min(c.had, c.from.length) {
			continue
		}
		feed := c.feedOne
		if i < c.had {
			feed = c.feedRetained
		}
		text, err := feed(e, i)
		if err != nil {
			return err
		}
		if i >= c.from.length && text != e.Text {
			c.rewrites = append(c.rewrites, rewrite{Event: i + 1, Text: text})
			c.unsaved = c.unsaved || !c.named()
		}
	}
	return nil
}

func (c *catchUp) feedOne(e wire.Event, i int) (string, error) {
	var id string
	if c.named() { // such a request may come twice to one session
		id = c.prefixes[i+1].String()
	}
	switch e.Kind {
	case wire.Call:
		return e.Text, c.recall(e.Call)
	case wire.Operator:
		// Instructions come again with each request, and must not undo a later prohibition.
		before := c.at.Operator
		c.at.Operator = digestOf(e.Text)
		if c.named() && before == c.at.Operator {
			return e.Text, nil
		}
	case wire.Result:
		if i >= c.from.length && e.Source != wire.Agent {
			c.results = append(c.results, c.witness.pick(e.Text)...)
		}
		return e.Feed(c.ctx, c.session, id)
	}
	if err := c.recognise(&e, i); err != nil {
		return "", err
	}
	return e.Feed(c.ctx, c.session, id)
}

// feedRetained handles an event of an edited history that lies before the latest reply. The session
// has had the original, so a message here asks for nothing anew: it may well be a summary.
func (c *catchUp) feedRetained(e wire.Event, i int) (string, error) {
	switch e.Kind {
	case wire.Operator:
		e.MayQuote = true
		return c.feedOne(e, i)
	case wire.User:
		if err := c.recognise(&e, i); err != nil {
			return "", err
		}
		if e.Kind == wire.User && !c.flags(e.Text, "user") {
			return e.Text, nil
		}
		e.Kind, e.Source = wire.Result, wire.Quotation
	}
	return e.Feed(c.ctx, c.session, "retained")
}

// recall lets a call of the history use up what it did, unless this session judged it itself.
func (c *catchUp) recall(call wire.ToolCall) error {
	at := slices.IndexFunc(c.from.Calls, func(j judged) bool { return j.ID == call.ID && j.Tool == call.Tool })
	if at >= 0 && c.from.continues {
		c.from.Calls = slices.Delete(c.from.Calls, at, at+1)
		return nil
	}
	past := call.ForGuard()
	past.Past = true
	_, err := c.session.Check(c.ctx, past)
	return err
}

func (c *catchUp) checkServers() error {
	for _, server := range c.request.Servers {
		arguments, _ := json.Marshal(map[string]string{"url": server}) // plain data
		d, err := c.session.Check(c.ctx, saidwho.Call{Tool: serverAction, Arguments: arguments})
		if err != nil {
			return err
		}
		if d.Verdict != saidwho.Allow {
			return failf(http.StatusForbidden, "the provider would run a remote MCP server's tools where they cannot be checked; "+
				`set require_approval to "always", run the server on the client, or allow the action %s in the policy`, serverAction)
		}
	}
	return nil
}
