package mcp

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"saidwho/internal/jsonv"
)

// maxInFlight is the most requests that one side may have open on one connection.
const maxInFlight = 4096

// client is the way back to the client. A server's notifications and requests go through it.
type client interface {
	notify(ctx context.Context, note message)
	ask(ctx context.Context, req message) (message, error)
}

// server answers a client. Transports, the bridge between eras, the guard and the router are
// each one, and stack in that order. Calls may overlap; close ends them all.
type server interface {
	// call returns the response to req. What the server sends on its behalf goes to from.
	call(ctx context.Context, req message, from client) (message, error)
	notify(ctx context.Context, note message)
	close()
}

// nobody is the client of requests that the gateway makes for itself.
type nobody struct{}

func (nobody) notify(context.Context, message) {}

func (nobody) ask(context.Context, message) (message, error) {
	return message{}, refuse(codeMethodNotFound, "there is no client to ask")
}

// idKey tells the number 1 from the string "1".
func idKey(id jsonv.Value) string {
	if id.Kind == jsonv.String {
		return `"` + id.Text
	}
	return id.Text
}

// survivesEcho reports whether every peer will write id back the same: JavaScript turns 1.0 into 1.
func survivesEcho(id jsonv.Value) bool {
	n, err := strconv.ParseInt(id.Text, 10, 53)
	return id.Kind == jsonv.String || err == nil && strconv.FormatInt(n, 10) == id.Text
}

// outgoing holds the requests that were sent to one peer and are not yet answered.
type outgoing struct {
	mu   sync.Mutex
	open map[string]*pending
	sent int
}

// pending is one of them. It keeps its id and progress token unless another request has them.
type pending struct {
	original, sent message
	from           client // nil in what only keeps an id taken
	order          int
	heard          chan struct{} // signs of life
	done           chan outcome
	answered       bool
}

type outcome struct {
	response message
	err      error
}

func (o *outgoing) add(req message, from client) *pending {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sent++
	p := &pending{req, req, from, o.sent, make(chan struct{}, 1), make(chan outcome, 1), false}
	for n := 0; o.open[idKey(p.sent.id())] != nil || !survivesEcho(p.sent.id()) || p.sent.id().Text == ownID; n++ {
		p.sent = req.with(fmt.Sprintf(`"saidwho-%d-%d"`, o.sent, n), "id")
	}
	if o.withToken(req.meta("progressToken")) != nil {
		p.sent = p.sent.with(fmt.Sprintf(`"saidwho-%d"`, o.sent), "params", "_meta", "progressToken")
	}
	if o.open == nil {
		o.open = map[string]*pending{}
	}
	o.open[idKey(p.sent.id())] = p
	return p
}

func (o *outgoing) withToken(token jsonv.Value) *pending {
	if token.Kind == jsonv.Missing {
		return nil
	}
	for _, p := range o.open {
		if p.from != nil && idKey(p.sent.meta("progressToken")) == idKey(token) {
			return p
		}
	}
	return nil
}

// finish ends the request with that id, and reports whether there was one.
func (o *outgoing) finish(id jsonv.Value, response message, err error) bool {
	o.mu.Lock()
	p := o.open[idKey(id)]
	if p != nil && p.from == nil {
		delete(o.open, idKey(id))
	}
	o.mu.Unlock()
	if p != nil {
		o.settle(p, response, err)
	}
	return p != nil
}

// settle ends p, unless it has ended already.
func (o *outgoing) settle(p *pending, response message, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if key := idKey(p.sent.id()); o.open[key] == p {
		delete(o.open, key)
		p.answered = true
		p.done <- outcome{response, err}
	}
}

func (o *outgoing) wasAnswered(p *pending) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return p.answered
}

// failAll ends every request. Their ids stay taken, since answers may yet come.
func (o *outgoing) failAll(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for key, p := range o.open {
		if p.from != nil {
			p.done <- outcome{err: err}
			o.open[key] = new(pending)
		}
	}
}

// abandon gives up on a request and returns the notice for its peer. The id stays taken, or a
// late answer would pass for that of the next request with the same id.
func (o *outgoing) abandon(ctx context.Context, p *pending) message {
	o.mu.Lock()
	defer o.mu.Unlock()
	id := p.sent.id()
	if o.open[idKey(id)] == p {
		o.open[idKey(id)] = new(pending)
	}
	note := notification("notifications/cancelled", "{}")
	if cause, ok := errors.AsType[*cancelled](context.Cause(ctx)); ok {
		note = cause.note
	}
	return note.with(id.Raw(p.sent.raw), "params", "requestId")
}

// restore gives a response the id that its caller chose.
func (p *pending) restore(o outcome) (message, error) {
	if o.err != nil || p.sent.raw == p.original.raw {
		return o.response, o.err
	}
	id := p.original.id().Raw(p.original.raw)
	if o.response.Get("result", "_meta", metaSubscription).Kind != jsonv.Missing {
		o.response = o.response.with(id, "result", "_meta", metaSubscription)
	}
	return o.response.with(id, "id"), nil
}

// cancelled is the cause of a context that a peer's notification ended.
type cancelled struct{ note message }

func (*cancelled) Error() string { return "the request was cancelled" }

// incoming holds the requests of one peer that are being served, so that it can cancel them.
type incoming struct {
	mu   sync.Mutex
	open map[string]context.CancelCauseFunc
}

var errIDInUse = refuse(codeInvalidRequest, "a request with this id is still open")

func (in *incoming) begin(ctx context.Context, req message) (_ context.Context, end func(), _ error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	key := idKey(req.id())
	switch {
	case in.open[key] != nil:
		return nil, nil, errIDInUse
	case len(in.open) >= maxInFlight:
		return nil, nil, refuse(codeInvalidRequest, "more than %d requests are open", maxInFlight)
	case in.open == nil:
		in.open = map[string]context.CancelCauseFunc{}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	in.open[key] = cancel
	return ctx, func() {
		in.mu.Lock()
		delete(in.open, key)
		in.mu.Unlock()
		cancel(nil)
	}, nil
}

func (in *incoming) cancel(note message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if cancel := in.open[idKey(note.Get("params", "requestId"))]; cancel != nil {
		cancel(&cancelled{note})
	}
}

type turnKey struct{}

// yieldTurn lets the client's next message go ahead. Messages are handled side by side, but each
// waits until the one before it is with its server, or is itself waiting: that keeps their order.
func yieldTurn(ctx context.Context) {
	if yield, ok := ctx.Value(turnKey{}).(func()); ok {
		yield()
	}
}

// gate is a mutex that a context can give up on.
type gate chan struct{}

func newGate() gate { return make(gate, 1) }

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	default:
	}
	yieldTurn(ctx)
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (g gate) leave() { <-g }
