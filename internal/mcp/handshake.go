package mcp

import (
	"context"
	"errors"
	"slices"
	"time"

	"saidwho/internal/text/jsonv"
)

// probeSilence is how long server/discover may go unanswered before initialize is tried as well.
const probeSilence = 3 * time.Second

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
	found, handshake := u.probe(probing, discover)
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

// probe sends server/discover and, if that goes unanswered, initialize as well, whose outcome will
// come on handshake.
func (u *upstream) probe(ctx context.Context, discover message) (found outcome, handshake chan outcome) {
	discovered := u.start(ctx, discover)
	select {
	case found = <-discovered:
		return found, nil
	case <-time.After(probeSilence): // an old server that ignores it, or any server that starts slowly
	}
	handshake = u.start(ctx, initializeFor(discover))
	select {
	case found = <-discovered:
	case early := <-handshake:
		if early.err == nil && early.response.failed() {
			found = <-discovered
		}
		handshake <- early
	}
	return found, handshake
}

// fallBack greets a legacy server for a modern client. handshake is an attempt under way, or nil.
func (u *upstream) fallBack(ctx context.Context, req message, handshake chan outcome) (message, error) {
	hasRoots := req.meta(metaCapabilities).Get("roots").Kind == jsonv.Object
	if req.method() == "server/discover" && hasRoots && handshake == nil {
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
	offersLegacy := slices.ContainsFunc(refused.Get("error", "data", "supported").Items,
		func(v jsonv.Value) bool { return slices.Contains(legacyVersions(), v.Text) })
	return code == codeMissingCapability || code == codeBadVersion && !offersLegacy
}
