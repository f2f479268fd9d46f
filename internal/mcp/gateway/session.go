package gateway

import (
	"context"
	"errors"

	"saidwho"
	"saidwho/internal/mcp/transport"
)

// conversation is the session that a request belongs to.
type conversation struct {
	saidwho.SessionOptions
	approved bool // the person has approved this very call in the agent's own prompt
}

// conversationOf finds the session that a request belongs to. call is empty unless the request calls a tool.
func (g *Gateway) conversationOf(
	ctx context.Context, who transport.Caller, req message, call saidwho.Call,
) (c conversation, err error) {
	c.SessionOptions = saidwho.SessionOptions{
		Tenant: who.Tenant, Agent: "mcp", Principal: who.Principal, Workspace: who.Workspace, Home: who.Home, Partial: true,
	}
	if who.Session != "" {
		c.ID = who.Session
		return c, nil
	}
	owner := "principal/" + who.Principal
	if g.Desk != nil {
		hooked, approved, err := g.Desk.Claim(ctx, call.Tool, call.Arguments)
		if err != nil || hooked != "" {
			return conversation{saidwho.SessionOptions{ID: hooked, Resume: true}, approved}, err
		}
		owner = "process/" + g.Desk.Agent()
	}
	c.ID = "mcp/" + owner + "/" + transport.NamedConversation(req)
	return c, nil
}

// openSession is a session with what it was opened for.
type openSession struct {
	*saidwho.Session
	guard *saidwho.Guard
}

// open opens a conversation's session. It keeps the last one under the gateway's policy, and the last one under
// the policy chosen for this server, since they rarely change.
func (g *guarded) open(ctx context.Context, guard *saidwho.Guard, c conversation) (*saidwho.Session, error) {
	slot := &g.plainSession
	if guard != g.gateway.Guard {
		slot = &g.chosenSession
	}
	if last := slot.Load(); last != nil && last.guard == guard && last.ID() == c.ID {
		return last.Session, nil
	}
	session, err := guard.Open(ctx, c.SessionOptions)
	if errors.Is(err, saidwho.ErrInvalid) && c.Principal != "" { // the application opened it, for a user of its own
		c.Principal = ""
		session, err = guard.Open(ctx, c.SessionOptions)
	}
	if err != nil {
		return nil, err
	}
	// The model has read this server's tool descriptions, perhaps before this session began.
	marks, err := session.Marks(ctx)
	if err == nil && !marks.Tainted {
		_, err = session.Screen(ctx, saidwho.Result{Source: saidwho.Source{Kind: channelTools, ID: g.spec.Identity}})
	}
	if err != nil {
		return nil, err
	}
	slot.Store(&openSession{session, guard})
	return session, nil
}
