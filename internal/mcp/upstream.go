package mcp

import (
	"context"
	"sync/atomic"

	"saidwho/internal/text/jsonv"
)

// upstream is one server, reached in whichever era it speaks. A request of that era passes
// through untouched; one of the other era is translated.
type upstream struct {
	endpoint Endpoint
	home     client
	lost     func(error) // told when a server that had been working is gone
	// shared is set if several clients may use this server, and a question outside any call has nobody to go to.
	shared bool

	opening  gate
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
func Dial(ctx context.Context, e Endpoint, home client, lost func(error)) (*upstream, error) {
	u := &upstream{endpoint: e, home: home, lost: lost, shared: partyOf(ctx) != "", opening: newGate()}
	u.toLegacy.questions = make(chan *question)
	return u, u.redial()
}

func (u *upstream) redial() error {
	l, err := newLink(u.endpoint, unasked{u})
	if err != nil {
		return err
	}
	if old := u.link.Swap(l); old != nil {
		old.close()
	}
	if u.closed.Load() {
		l.close()
	}
	return nil
}

func (u *upstream) isModern() bool {
	g := u.greeting.Load()
	return g != nil && g.modern
}

func (u *upstream) call(ctx context.Context, req message, from client) (message, error) {
	g := u.greeting.Load()
	if g == nil {
		response, err := u.open(ctx, req, from)
		if err != nil || response.raw != "" {
			return response, err
		}
		g = u.greeting.Load()
	}
	switch {
	case g == nil || g.modern == isModern(req) && req.method() != "initialize":
		return u.link.Load().call(ctx, req, from)
	case g.modern:
		return u.toModern.call(ctx, u, req, from)
	case req.method() == "initialize":
		return g.withIDOf(req), nil // the server was greeted for this client already
	default:
		return u.toLegacy.call(ctx, u, req, from)
	}
}

func (u *upstream) notify(ctx context.Context, note message) {
	switch initialized := note.method() == "notifications/initialized"; {
	case u.isModern() && initialized:
		u.toModern.followLists(u)
	case u.isModern() && note.method() == "notifications/roots/list_changed":
	case initialized && u.toLegacy.active.Swap(false): // the client went back to the legacy era
	default:
		u.link.Load().notify(ctx, note)
	}
}

func (u *upstream) close() {
	u.closed.Store(true)
	u.link.Load().close()
}

// unasked takes what a server sends outside any request.
type unasked struct{ *upstream }

func (h unasked) client() client {
	if h.toLegacy.active.Load() {
		return &h.toLegacy
	}
	return h.home
}

func (h unasked) notify(ctx context.Context, note message) { h.client().notify(ctx, note) }

func (h unasked) ask(ctx context.Context, req message) (message, error) {
	if h.shared {
		return message{}, errWhoseQuestion
	}
	return h.client().ask(ctx, req)
}
