package transport

import (
	"context"
	"sync/atomic"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// Upstream is one server, reached in whichever era it speaks. A request of that era passes
// through untouched; one of the other era is translated.
type Upstream struct {
	endpoint Endpoint
	home     client
	lost     func(error) // told when a server that had been working is gone
	// shared is set if several clients may use this server, and a question outside any call has nobody to go to.
	shared bool

	opening  Gate
	link     atomic.Pointer[link]
	greeting atomic.Pointer[greeting]
	closed   atomic.Bool

	toLegacy legacyBridge
	toModern modernBridge
}

// greeting is the server's answer to initialize or server/discover.
type greeting struct {
	message
	modern bool
}

func (g *greeting) capability(path ...string) jsonv.Value {
	return g.Get("result", "capabilities").Get(path...)
}

// Dial starts a server, or gets ready to reach it. home gets what it says outside any request.
func Dial(ctx context.Context, e Endpoint, home client, lost func(error)) (*Upstream, error) {
	u := &Upstream{endpoint: e, home: home, lost: lost, shared: partyOf(ctx) != "", opening: NewGate()}
	u.toLegacy.questions = make(chan *question)
	return u, u.redial()
}

func (u *Upstream) redial() error {
	l, err := newLink(u.endpoint, unasked{u})
	if err != nil {
		return err
	}
	if old := u.link.Swap(l); old != nil {
		old.Close()
	}
	if u.closed.Load() {
		l.Close()
	}
	return nil
}

func (u *Upstream) IsModern() bool {
	g := u.greeting.Load()
	return g != nil && g.modern
}

func (u *Upstream) Call(ctx context.Context, req message, from client) (message, error) {
	g := u.greeting.Load()
	if g == nil {
		response, err := u.open(ctx, req, from)
		if err != nil || response.JSON != "" {
			return response, err
		}
		g = u.greeting.Load()
	}
	switch {
	case g == nil || g.modern == protocol.IsModern(req) && req.Method() != "initialize":
		return u.link.Load().Call(ctx, req, from)
	case g.modern:
		return u.toModern.call(ctx, u, req, from)
	case req.Method() == "initialize":
		return g.WithIDOf(req), nil // the server was greeted for this client already
	default:
		return u.toLegacy.call(ctx, u, req, from)
	}
}

func (u *Upstream) Notify(ctx context.Context, note message) {
	switch initialized := note.Method() == "notifications/initialized"; {
	case u.IsModern() && initialized:
		u.toModern.followLists(u)
	case u.IsModern() && note.Method() == "notifications/roots/list_changed":
	case initialized && u.toLegacy.active.Swap(false): // the client went back to the legacy era
	default:
		u.link.Load().Notify(ctx, note)
	}
}

func (u *Upstream) Close() {
	u.closed.Store(true)
	u.link.Load().Close()
}

// unasked takes what a server sends outside any request.
type unasked struct{ *Upstream }

func (h unasked) client() client {
	if h.toLegacy.active.Load() {
		return &h.toLegacy
	}
	return h.home
}

func (h unasked) Notify(ctx context.Context, note message) { h.client().Notify(ctx, note) }

func (h unasked) Ask(ctx context.Context, req message) (message, error) {
	if h.shared {
		return message{}, errWhoseQuestion
	}
	return h.client().Ask(ctx, req)
}
