package mcp

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"saidwho/internal/jsonv"
)

// probeSilence is how long server/discover may go unanswered before initialize is tried as well.
const probeSilence = 3 * time.Second

// upstream is one server, reached in whichever era it speaks. A request of that era passes
// through untouched; one of the other era is translated.
type upstream struct {
	dial func(home client) (*link, error)
	home client
	lost func(error) // told when a server that had been working is gone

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

func newUpstream(dial func(home client) (*link, error), home client, lost func(error)) (*upstream, error) {
	u := &upstream{dial: dial, home: home, lost: lost, opening: newGate()}
	u.toLegacy.questions = make(chan *question)
	return u, u.redial()
}

func (u *upstream) redial() error {
	l, err := u.dial(unasked{u})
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
		if g = u.greeting.Load(); err != nil || response.raw != "" {
			return response, err
		}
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

// open finds the server's era, trying the client's own first. It returns a response if it used
// req for that.
func (u *upstream) open(ctx context.Context, req message, from client) (message, error) {
	if err := u.opening.enter(ctx); err != nil {
		return message{}, err
	}
	defer u.opening.leave()
	switch {
	case u.greeting.Load() != nil:
		return message{}, nil
	case req.method() == "initialize":
		return u.openForLegacy(ctx, req, from)
	case isModern(req):
		return u.openForModern(ctx, req)
	}
	return message{}, nil // what to do without a handshake is the server's business
}

func (u *upstream) openForLegacy(ctx context.Context, initialize message, from client) (message, error) {
	l := u.link.Load()
	response, err := l.call(ctx, initialize, from)
	if err == nil && !response.failed() {
		u.greeted(response, false)
	} else if err == nil || errors.Is(err, errRejected) {
		u.toModern.greet(initialize)
		ctx, cancel := context.WithTimeout(ctx, probeSilence)
		defer cancel()
		if found, _ := l.call(ctx, u.toModern.translate(request("server/discover", "{}")), nobody{}); offersModern(found) {
			u.greeted(found, true)
			return message{}, nil
		}
	}
	if err != nil && l.life.Err() != nil {
		u.lost(err)
	}
	return response, err
}

func (u *upstream) openForModern(ctx context.Context, req message) (message, error) {
	discover := req
	if req.method() != "server/discover" {
		discover = sameClient(req, "server/discover", "{}")
	}
	probing, stop := context.WithCancel(ctx)
	defer stop()
	probe := u.start(probing, discover)
	var found outcome
	var handshake chan outcome
	select {
	case found = <-probe:
	case <-time.After(probeSilence): // an old server that ignores it, or any server that starts slowly
		handshake = u.start(probing, initializeFor(req))
		select {
		case found = <-probe:
		case early := <-handshake:
			if early.err == nil && early.response.failed() {
				found = <-probe
			}
			handshake <- early
		}
	}
	if offersModern(found.response) {
		u.greeted(found.response, true)
		if req.method() == "server/discover" {
			return found.response, nil
		}
		return message{}, nil
	}
	if isOnlyModern(found.response) {
		return found.response.withIDOf(req), nil
	}
	return u.fallBack(ctx, req, handshake)
}

// fallBack greets a legacy server for a modern client. handshake is an attempt under way, or nil.
func (u *upstream) fallBack(ctx context.Context, req message, handshake chan outcome) (message, error) {
	if req.method() == "server/discover" && req.meta(metaCapabilities).Get("roots").Kind == jsonv.Object && handshake == nil {
		// A legacy server asks for roots outside any request, which only its own era can carry.
		// So a client that has roots is told the truth, and opens with initialize.
		if err := u.reviveAfterProbe(); err != nil {
			return message{}, err
		}
		return message{}, refuse(codeMethodNotFound, "this server speaks revision %s or older", legacyVersion)
	}
	if handshake == nil {
		handshake = u.start(ctx, initializeFor(req))
	}
	o := <-handshake
	if o.err != nil && u.link.Load().life.Err() != nil && u.reviveAfterProbe() == nil {
		o = <-u.start(ctx, initializeFor(req))
	}
	if o.err != nil && u.link.Load().life.Err() != nil {
		u.lost(o.err)
	}
	if o.err != nil {
		return message{}, o.err
	}
	if o.response.failed() {
		return o.response.withIDOf(req), nil
	}
	u.toLegacy.active.Store(true)
	u.link.Load().notify(ctx, notification("notifications/initialized", "{}"))
	u.greeted(o.response, false)
	return message{}, nil
}

// reviveAfterProbe starts a server again if it is one of those that exit at a request they do not know.
func (u *upstream) reviveAfterProbe() error {
	if u.link.Load().life.Err() == nil || u.closed.Load() {
		return nil
	}
	return u.redial()
}

func (u *upstream) start(ctx context.Context, req message) chan outcome {
	done, l := make(chan outcome, 1), u.link.Load()
	go func() {
		response, err := l.call(ctx, req, nobody{})
		done <- outcome{response, err}
	}()
	return done
}

func (u *upstream) greeted(response message, modern bool) {
	u.greeting.Store(&greeting{response, modern})
	life := u.link.Load().life
	context.AfterFunc(life, func() {
		if !u.closed.Load() {
			u.lost(context.Cause(life))
		}
	})
}

func offersModern(discovered message) bool {
	return slices.ContainsFunc(discovered.Get("result", "supportedVersions").Items,
		func(v jsonv.Value) bool { return v.Text == modernVersion })
}

// isOnlyModern reports whether an error shows that initialize would be of no use.
func isOnlyModern(refused message) bool {
	code := errorCode(refused)
	return code == codeMissingCapability || code == codeBadVersion && !slices.ContainsFunc(refused.Get("error", "data", "supported").Items,
		func(v jsonv.Value) bool { return slices.Contains(legacyVersions(), v.Text) })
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
	return h.client().ask(ctx, req)
}
