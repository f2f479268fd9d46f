package gateway

import (
	"context"
	"encoding/json"

	"saidwho"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/mcp/transport"
	"saidwho/internal/text/jsonv"
)

func (g *guarded) callTool(ctx context.Context, req message, from client) (message, error) {
	name, arguments := protocol.Subject(req), req.Get("params", "arguments")
	if name.Kind != jsonv.String || !protocol.IsObjectOrAbsent(arguments) {
		return message{}, protocol.Refuse(protocol.CodeInvalidParams, "a call needs a name, and its arguments must be an object")
	}
	t, chosen, err := g.lookUp(ctx, req)
	if err != nil {
		return message{}, err
	}
	if t != nil && t.held != nil {
		return refusal(req, "[saidwho] This call did not run. "+heldNotice(t.held)), nil
	}
	if t != nil && t.marked.Kind != jsonv.Missing {
		if req, err = withMirroredArguments(req, t); err != nil {
			return message{}, err
		}
	}
	call := saidwho.Call{Tool: name.Text, Dir: g.dir}
	if arguments.Kind == jsonv.Object {
		call.Arguments = json.RawMessage(arguments.Raw(req.JSON))
	}
	c, err := g.gateway.conversationOf(ctx, transport.CallerOf(ctx), req, call)
	if err != nil {
		return message{}, err
	}
	call.Tool = chosen.prefix + call.Tool
	return g.run(ctx, &attempt{req: req, from: from, call: call, conversation: c, guard: chosen.guard})
}

func withMirroredArguments(req message, t *tool) (message, error) {
	req.Mirrored = protocol.Mirrored{}
	req.Mirrored.AddArguments(t.marked, req.Get("params", "arguments"))
	if req.Received == nil {
		return req, nil
	}
	return req, req.Mirrored.Check(req.Received)
}

// attempt is one request that the Guard must allow.
type attempt struct {
	conversation
	req   message
	from  client
	call  saidwho.Call
	guard *saidwho.Guard

	session      *saidwho.Session
	capabilities jsonv.Value // the client's
}

func (g *guarded) run(ctx context.Context, a *attempt) (response message, err error) {
	if a.session, err = g.open(ctx, a.guard, a.conversation); err != nil {
		return message{}, err
	}
	a.capabilities = a.req.Meta(protocol.MetaCapabilities)
	if !protocol.IsModern(a.req) {
		a.capabilities = g.initialize.Load().Get("params", "capabilities")
	}
	resumed, err := g.takeRound(ctx, a)
	if err != nil {
		return message{}, err
	}
	if !resumed {
		if instead := g.gateway.permit(ctx, a); instead.JSON != "" {
			return instead, nil
		}
	}
	s := screener{
		session: func() (*saidwho.Session, error) { return a.session, nil },
		about:   saidwho.Result{Call: a.call, Source: saidwho.Source{ID: g.spec.Identity}},
	}
	if len(a.call.Arguments) == 0 {
		s.about.Call.Arguments = json.RawMessage("{}") // it had none, whereas Screen takes missing ones as unknown
	}
	g.latest.Store(&screener{session: s.session})
	response, err = g.relay(ctx, a.req, a.from, s)
	if err == nil && protocol.NeedsInput(response) {
		err = g.gateway.rounds.Put(ctx, g.roundName(a, response.Get("result", "requestState")), []byte{1})
	}
	return response, err
}

// A server that needs input has the client repeat the call. That is still the call that was
// allowed, so it is not judged or counted again: once for each time that the server asked.
func (g *guarded) roundName(a *attempt, state jsonv.Value) string {
	arguments, _ := jsonv.Parse(string(a.call.Arguments)) // missing where there are none
	return digestOf(a.session.Ref(), g.spec.Identity, a.call.Tool, string(arguments.AppendCanonical(nil)), state.Text)
}

func (g *guarded) takeRound(ctx context.Context, a *attempt) (found bool, err error) {
	state := a.req.Get("params", "requestState")
	if state.Kind == jsonv.Missing && a.req.Get("params", "inputResponses").Kind == jsonv.Missing {
		return false, nil
	}
	err = g.gateway.rounds.Update(ctx, g.roundName(a, state), func(old []byte) ([]byte, error) {
		found = old != nil
		return nil, nil
	})
	return found, err
}
