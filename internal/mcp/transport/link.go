package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"saidwho/internal/mcp/oauth"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
	"saidwho/internal/text/words"
)

// An Endpoint says how to reach one server: by its Command, or at its URL.
type Endpoint struct {
	Name string
	// Timeout is how long the server may say nothing about a request.
	Timeout time.Duration

	Command []string
	Dir     string
	Env     map[string]string
	Stderr  io.Writer

	URL     string
	Headers map[string]string
	Tokens  oauth.Tokens

	Logf func(format string, args ...any)
	// ToolsChanged is told even if no client has asked to be.
	ToolsChanged func()
}

// carrier takes messages to a server, and hands what comes back to its link.
type carrier interface {
	// send may return before the answer to p comes. p is nil for anything but a request.
	send(ctx context.Context, m message, p *pending) error
	close()
}

// link is the JSON-RPC connection to one server.
type link struct {
	Endpoint
	carrier carrier
	home    client // gets what belongs to no request

	life  context.Context // its cause says why the server is gone
	end   context.CancelCauseFunc
	calls outgoing
	asks  incoming
	// asking counts the server's open requests: it is not hanging while it waits for the client.
	asking atomic.Int32
	junk   atomic.Int64
}

// routineTime bounds the silence about a handshake, a list, or anything else that does no real work.
const routineTime = time.Minute

var errClosed = errors.New("the gateway closed the connection")

func newLink(e Endpoint, home client) (*link, error) {
	l := &link{Endpoint: e, home: home}
	l.calls.lingers = e.Timeout
	l.life, l.end = context.WithCancelCause(context.Background())
	if e.URL != "" {
		l.carrier = newRemote(l)
		return l, nil
	}
	return l, startChild(l)
}

func (l *link) errorf(format string, args ...any) error {
	return fmt.Errorf("server %s %w", l.Name, fmt.Errorf(format, args...))
}

func (l *link) Call(ctx context.Context, req message, from client) (message, error) {
	if l.life.Err() != nil {
		return message{}, context.Cause(l.life)
	}
	if ctx.Err() != nil {
		return message{}, context.Cause(ctx)
	}
	p := l.calls.add(req, from, partyOf(ctx))
	junk := l.junk.Load()
	sending, stop := context.WithCancel(ctx)
	defer stop()
	if err := l.carrier.send(sending, p.sent, p); err != nil {
		l.calls.settle(p, message{}, err)
	}
	limit := l.Timeout
	if !protocol.MayAskForInput(req) {
		limit = min(limit, routineTime)
	}
	silence := time.NewTimer(limit)
	defer silence.Stop()
	for {
		select {
		case o := <-p.done:
			return p.restore(o)
		case <-p.heard:
		case <-l.life.Done():
			l.calls.settle(p, message{}, context.Cause(l.life))
			return p.restore(<-p.done) // an answer that came first still counts
		case <-ctx.Done():
			l.cancel(ctx, p)
			return message{}, context.Cause(ctx)
		case <-silence.C:
			if l.asking.Load() == 0 && !waitsByDesign(req) {
				l.cancel(ctx, p)
				return message{}, l.silent(limit, l.junk.Load() > junk)
			}
		}
		silence.Reset(limit)
	}
}

func waitsByDesign(req message) bool {
	return req.Method() == "subscriptions/listen" || req.Method() == "tasks/result"
}

func (l *link) silent(limit time.Duration, printedJunk bool) error {
	if printedJunk {
		return l.errorf("printed text that is not JSON-RPC, and no answer in %v", limit)
	}
	return l.errorf("did not answer in %v", limit)
}

func (l *link) cancel(ctx context.Context, p *pending) {
	note := l.calls.abandon(ctx, p)
	if method := p.sent.Method(); method != "initialize" && method != "server/discover" {
		go l.Notify(l.life, note)
	}
}

func (l *link) Notify(ctx context.Context, note message) {
	if err := l.carrier.send(ctx, note, nil); err != nil && ctx.Err() == nil && l.life.Err() == nil {
		l.Logf("%v", err)
	}
}

func (l *link) Close() {
	l.end(errClosed)
	l.carrier.close()
}

// receive takes one message from the server. on is the request whose stream it came on, if any.
func (l *link) receive(raw string, on *pending) {
	m, err := protocol.Parse(raw)
	switch {
	case err != nil:
		l.unreadable(raw, err, on)
	case m.IsResponse() && on != nil:
		l.calls.settle(on, m.WithIDOf(on.sent), nil)
	case m.IsResponse():
		if !l.calls.finish(m.ID(), m, nil) {
			l.Logf("%v", l.errorf("answered a request that nobody made"))
		}
	case m.Method() == "notifications/cancelled":
		l.asks.cancel(m)
		l.endSubscription(m.Get("params", "requestId"))
	case m.Method() == "ping": // a client may have no stream open on which to be asked
		l.serve(m, pong{}, func() {})
	default:
		l.deliver(m, on)
	}
}

// deliver hands a server's notification or request to the client that it is for.
func (l *link) deliver(m message, on *pending) {
	if m.Method() == "notifications/tools/list_changed" {
		l.ToolsChanged()
	}
	m, about := l.calls.concernedBy(m, on)
	to, alive := l.home, func() {}
	switch {
	case about != nil:
		to, alive = about.from, func() { offer(about.heard, struct{}{}) }
	case m.Meta(protocol.MetaSubscription).Kind != jsonv.Missing:
		to = protocol.Nobody{} // that subscription has ended
	}
	alive()
	if m.IsNotification() {
		to.Notify(l.life, m)
	} else {
		l.serve(m, to, alive)
	}
}

// pong is the client that answers a ping.
type pong struct{ protocol.Nobody }

func (pong) Ask(_ context.Context, ping message) (message, error) {
	return protocol.ResultTo(ping, "{}"), nil
}

// endSubscription takes a modern server's notice that it has ended one as the result that says the same.
func (l *link) endSubscription(id jsonv.Value) {
	if p := l.calls.find(id); p != nil && p.sent.Method() == "subscriptions/listen" {
		l.calls.settle(p, protocol.SubscriptionEnd(p.sent), nil)
	}
}

// serve puts a server's request to the client, and sends the answer back. answered restarts the
// server's clock, which must not be charged with a person's time.
func (l *link) serve(req message, to client, answered func()) {
	ctx, end, err := l.asks.begin(l.life, req)
	if err != nil {
		l.Logf("%v", l.errorf("sent a request that was dropped: %w", err))
		return
	}
	l.asking.Add(1)
	go func() {
		defer l.asking.Add(-1)
		response, err := to.Ask(ctx, req)
		answered()
		withdrawn := ctx.Err() != nil
		end()
		if err != nil {
			response = protocol.ErrorTo(req, err)
		}
		if !withdrawn {
			l.Notify(l.life, response)
		}
	}()
}

// unreadable deals with output that is no valid message. A stray log line is only noted, as
// clients do. What may have been an answer fails its request, or else every open one.
func (l *link) unreadable(raw string, cause error, on *pending) {
	l.junk.Add(1)
	if on == nil && !errors.Is(cause, protocol.ErrTooLong) && !strings.Contains(raw, `"jsonrpc"`) {
		l.Logf("%v: %s", l.errorf("printed text that is not JSON-RPC"), words.Visible(raw[:min(len(raw), 200)]))
		return
	}
	err := l.errorf("sent a message that cannot be read: %s", cause.Error())
	l.Logf("%v", err)
	if on != nil {
		l.calls.settle(on, message{}, err)
	} else if !l.calls.finish(protocol.LeadingID(raw), message{}, err) {
		l.calls.failAll(err)
	}
}
