package proxy

import (
	"crypto/rand"
	"slices"

	"saidwho/internal/core/hearsay"
	"saidwho/internal/policy"
	"saidwho/internal/proxy/wire"
)

// retainedID lets an event that comes again in each edited history change the session only once.
const retainedID = "retained"

// feed gives the session the events that it has not had: those after the known prefix or, where
// the history branches, all. Within the known prefix the earlier rewrites stand.
func (c *catchUp) feed() error {
	if !c.isBranched { // a branch meets its marks where they arose
		if err := c.inherit(c.heritage); err != nil {
			return err
		}
	}
	for i, e := range c.request.Events {
		if c.from.continues && i < min(c.had, c.from.length) {
			continue
		}
		feed := c.feedNew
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
	c.noteStanding()
	return c.inherit(c.heritage)
}

// noteStanding records in the point what later requests cannot see in their history.
func (c *catchUp) noteStanding() {
	if c.edited && c.at.Line == "" {
		c.at.Line, c.unsaved = rand.Text(), true
	}
	if c.at.Relayed == c.at.Asked {
		c.asked = "" // an approver must not take it for the user's request
	}
	if c.at.Relayed != (digest{}) {
		return // we no longer know which of the messages are the user's own words
	}
	c.at.Words = c.conversation.WordsBefore(len(c.request.Events), c.from.Words)
}

func (c *catchUp) feedNew(e wire.Event, i int) (string, error) {
	var id string
	if c.named() { // such a request may come twice to one session
		id = c.prefixes[i+1].String()
	}
	switch e.Kind {
	case wire.Call:
		c.batch = hearsay.Batch{}
		return e.Text, c.recall(e.Call)
	case wire.Model:
		c.batch = hearsay.Batch{}
		if c.from.continues || c.lastKnown >= 0 { // the session has the marks under which it was written
			return e.Text, nil
		}
		return e.Text, c.recognise(&e, i, false)
	case wire.Operator:
		// Instructions come again with each request, and must not undo a later prohibition.
		before := c.at.Operator
		c.at.Operator = digestOf(e.Text)
		if c.named() && before == c.at.Operator {
			return e.Text, nil
		}
		return c.feedMessage(e, i, id)
	case wire.User:
		return c.feedMessage(e, i, id)
	}
	return c.feedResult(e, i, id)
}

func (c *catchUp) feedResult(e wire.Event, i int, id string) (string, error) {
	if i >= c.from.length && e.Source != wire.Agent {
		c.results = append(c.results, c.witness.Pick(e.Text)...)
	}
	if i >= c.from.length && isCallResult(e) && !e.Failed {
		c.batch.Add(e.Call.Arguments, c.writes(e.Call.Tool))
	}
	if e.Source == wire.Summary {
		if err := c.attribute(&e, i); err != nil {
			return "", err
		}
	}
	return e.Feed(c.ctx, c.session, id)
}

func (c *catchUp) writes(tool string) bool {
	action := policy.Of(c.guard.Policy()).Action(tool)
	return action != nil && action.Effect.Writes()
}

// feedMessage tells a message as far as it is its sender's own.
func (c *catchUp) feedMessage(e wire.Event, i int, id string) (string, error) {
	judgedBefore := c.isBranched && i < c.from.length
	if !judgedBefore {
		if err := c.attribute(&e, i); err != nil {
			return "", err
		}
		fromParent := e.Kind == wire.User && c.request.SubAgent
		e.Relayed = e.Relayed || fromParent || c.conversation.IsResult(i, &c.batch, e.WithResult)
	}
	if e.Relayed || i == c.task {
		c.edited = true
		if e.Kind == wire.User {
			c.at.Relayed = digestOf(e.Text)
		}
	}
	if i == c.task {
		return c.feedTask(e, id)
	}
	suspect := !judgedBefore && c.mayBeSummary(e, i)
	if err := c.recognise(&e, i, suspect); err != nil {
		return "", err
	}
	// A session that has seen results knows their values itself.
	followsResults := e.Kind == wire.Operator && (c.edited || !c.batch.IsEmpty())
	e.MayQuote = e.MayQuote || followsResults || suspect && c.edited
	return c.tell(e, id)
}

// mayBeSummary reports whether a message stands where clients put one: in a history that we have
// not followed, before another message or before an answer that we never saw.
func (c *catchUp) mayBeSummary(e wire.Event, i int) bool {
	if e.Kind == wire.Operator {
		return c.edited && !c.from.continues
	}
	next := c.request.Events[i+1:]
	return (c.edited || !c.from.continues) && len(next) > 0 && (next[0].Kind == wire.User || next[0].Kind == wire.Model)
}

// tell feeds a message, and keeps it if it holds a ban. One that quotes outside text can forbid too.
func (c *catchUp) tell(e wire.Event, id string) (string, error) {
	wasUsers := e.Kind == wire.User || e.Source == wire.Quotation
	message := e
	if e.Kind == wire.Result {
		message.Kind, message.Relayed = wire.User, true
	}
	text, forbids, err := message.Tell(c.ctx, c.session, id)
	if err == nil && forbids && wasUsers {
		err = c.noteBan(e.Text)
	}
	if err != nil || e.Kind != wire.Result {
		return text, err
	}
	return e.Feed(c.ctx, c.session, id)
}

// feedTask does not tell a sub-agent's task, since the model's "do not push" must not bind the user.
func (c *catchUp) feedTask(e wire.Event, id string) (string, error) {
	if c.isWholeTask {
		return c.screenIfFlagged(e, id)
	}
	e.Kind, e.Source = wire.Result, wire.Agent
	return e.Feed(c.ctx, c.session, id)
}

func (c *catchUp) screenIfFlagged(e wire.Event, id string) (string, error) {
	if !c.flags(e.Text, "user") {
		return e.Text, nil
	}
	e.Kind, e.Source = wire.Result, wire.Quotation
	return e.Feed(c.ctx, c.session, id)
}

// feedRetained handles an event of an edited history that lies before the latest reply.
func (c *catchUp) feedRetained(e wire.Event, i int) (string, error) {
	switch {
	case e.Kind == wire.Operator:
		return c.feedNew(e, i)
	case fromModel(e):
		c.batch = hearsay.Batch{}
		return e.Text, nil
	case e.Kind != wire.User:
		return c.feedResult(e, i, retainedID)
	case slices.Contains(c.at.Bans, banName(e.Text)): // the user may have lifted it since
		return c.screenIfFlagged(e, retainedID)
	}
	e.Relayed = true
	if err := c.recognise(&e, i, false); err != nil {
		return "", err
	}
	return c.tell(e, retainedID)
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
