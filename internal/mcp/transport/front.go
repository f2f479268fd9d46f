// Package transport carries MCP messages, and judges none. The fronts serve clients on standard
// streams or over HTTP. An Upstream reaches a server through a link to a child process or a URL,
// and bridges the eras where client and server differ.
package transport

import (
	"context"
	"errors"
	"time"

	"saidwho/internal/mcp/protocol"
)

// Nearly every signature here has these two.
type (
	message = protocol.Message
	client  = protocol.Client
)

// A Connector opens the servers for one client. home gets what they say outside any request, and
// lost is told if nothing is left to serve.
type Connector func(ctx context.Context, home client, lost func(error)) (protocol.Server, error)

// connection is what the gateway holds for one client, on either transport.
type connection struct {
	server   protocol.Server
	requests incoming // the client's
	asks     outgoing // ours and the servers'
}

// answer serves a request. It reports false for one that was cancelled, which gets no response.
func (c *connection) answer(ctx context.Context, req message, from client) (response message, wanted bool) {
	var err error
	if protocol.IsModern(req) {
		err = protocol.CheckModern(req)
	} else if req.Method() == "logging/setLevel" {
		err = protocol.CheckLevel(req.Get("params", "level")) // a bridge would put it into every later request
	}
	if err == nil {
		response, err = c.server.Call(ctx, req, from)
	}
	if err != nil {
		response = protocol.ErrorTo(req, err)
	}
	_, withdrawn := errors.AsType[*cancelled](context.Cause(ctx))
	return response, !withdrawn
}

// sender is a client that is reached by writing messages to it.
type sender struct {
	asks *outgoing
	send func(message) error
}

func (s sender) Notify(_ context.Context, note message) { _ = s.send(note) } // nobody to tell if it fails

func (s sender) Ask(ctx context.Context, req message) (message, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, AnswerTime, errors.New("the client did not answer"))
	defer cancel()
	p := s.asks.add(req, protocol.Nobody{}, "")
	if err := s.send(p.sent); err != nil {
		s.asks.settle(p, message{}, err)
	}
	yieldTurn(ctx)
	select {
	case o := <-p.done:
		return p.restore(o)
	case <-ctx.Done():
		s.Notify(ctx, s.asks.abandon(ctx, p))
		return message{}, context.Cause(ctx)
	}
}

// lastAnswers is how long open requests get once the client has closed its side.
const lastAnswers = 5 * time.Second
