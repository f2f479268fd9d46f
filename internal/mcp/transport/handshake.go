package transport

import (
	"context"
	"errors"
	"slices"
	"time"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// probeSilence is how long server/discover may go unanswered before initialize is tried as well.
const probeSilence = 3 * time.Second

// open finds the server's era, trying the client's own first. It returns a response if it used
// req for that.
func (u *Upstream) open(ctx context.Context, req message, from client) (message, error) {
	if err := u.opening.Enter(ctx); err != nil {
		return message{}, err
	}
	defer u.opening.Leave()
	switch {
	case u.greeting.Load() != nil:
		return message{}, nil
	case req.Method() == "initialize":
		return u.openForLegacy(ctx, req, from)
	case protocol.IsModern(req):
		return u.openForModern(ctx, req)
	}
	return message{}, nil // what to do without a handshake is the server's business
}

func (u *Upstream) openForLegacy(ctx context.Context, initialize message, from client) (message, error) {
	l := u.link.Load()
	response, err := l.Call(ctx, initialize, from)
	if err == nil && !response.Failed() {
		u.greeted(response, false)
	} else if err == nil || errors.Is(err, errRejected) {
		u.toModern.greet(initialize)
		ctx, cancel := context.WithTimeout(ctx, probeSilence)
		defer cancel()
		discover := u.toModern.translate(protocol.Request("server/discover", "{}"))
		if found, _ := l.Call(ctx, discover, protocol.Nobody{}); offersModern(found) {
			u.greeted(found, true)
			return message{}, nil
		}
	}
	if err != nil && l.life.Err() != nil {
		u.lost(err)
	}
	return response, err
}

func (u *Upstream) openForModern(ctx context.Context, req message) (message, error) {
	discover := req
	if req.Method() != "server/discover" {
		discover = protocol.SameClient(req, "server/discover", "{}")
	}
	probing, stop := context.WithCancel(ctx)
	defer stop()
	found, handshake := u.probe(probing, discover)
	if offersModern(found.Response) {
		u.greeted(found.Response, true)
		if req.Method() == "server/discover" {
			return found.Response, nil
		}
		return message{}, nil
	}
	if isOnlyModern(found.Response) {
		return found.Response.WithIDOf(req), nil
	}
	return u.fallBack(ctx, req, handshake)
}

// probe sends server/discover and, if that goes unanswered, initialize as well, whose outcome will
// come on handshake.
func (u *Upstream) probe(ctx context.Context, discover message) (found protocol.Outcome, handshake chan protocol.Outcome) {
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
		if early.Err == nil && early.Response.Failed() {
			found = <-discovered
		}
		handshake <- early
	}
	return found, handshake
}

// fallBack greets a legacy server for a modern client. handshake is an attempt under way, or nil.
func (u *Upstream) fallBack(ctx context.Context, req message, handshake chan protocol.Outcome) (message, error) {
	hasRoots := req.Meta(protocol.MetaCapabilities).Get("roots").Kind == jsonv.Object
	if req.Method() == "server/discover" && hasRoots && handshake == nil {
		// A legacy server asks for roots outside any request, which only its own era can carry.
		// So a client that has roots is told the truth, and opens with initialize.
		if err := u.reviveAfterProbe(); err != nil {
			return message{}, err
		}
		return message{}, protocol.Refuse(protocol.CodeMethodNotFound,
			"this server speaks revision %s or older", protocol.LegacyVersion)
	}
	if handshake == nil {
		handshake = u.start(ctx, initializeFor(req))
	}
	o := <-handshake
	if o.Err != nil && u.link.Load().life.Err() != nil && u.reviveAfterProbe() == nil {
		o = <-u.start(ctx, initializeFor(req))
	}
	if o.Err != nil && u.link.Load().life.Err() != nil {
		u.lost(o.Err)
	}
	if o.Err != nil {
		return message{}, o.Err
	}
	if o.Response.Failed() {
		return o.Response.WithIDOf(req), nil
	}
	u.toLegacy.active.Store(true)
	u.link.Load().Notify(ctx, protocol.Notification("notifications/initialized", "{}"))
	u.greeted(o.Response, false)
	return message{}, nil
}

// reviveAfterProbe starts a server again if it is one of those that exit at a request they do not know.
func (u *Upstream) reviveAfterProbe() error {
	if u.link.Load().life.Err() == nil || u.closed.Load() {
		return nil
	}
	return u.redial()
}

func (u *Upstream) start(ctx context.Context, req message) chan protocol.Outcome {
	done, l := make(chan protocol.Outcome, 1), u.link.Load()
	go func() {
		response, err := l.Call(ctx, req, protocol.Nobody{})
		done <- protocol.Outcome{Response: response, Err: err}
	}()
	return done
}

func (u *Upstream) greeted(response message, modern bool) {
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
		func(v jsonv.Value) bool { return v.Text == protocol.ModernVersion })
}

// isOnlyModern reports whether an error shows that initialize would be of no use.
func isOnlyModern(refused message) bool {
	code := protocol.ErrorCode(refused)
	offersLegacy := slices.ContainsFunc(refused.Get("error", "data", "supported").Items,
		func(v jsonv.Value) bool { return slices.Contains(protocol.LegacyVersions(), v.Text) })
	return code == protocol.CodeMissingCapability || code == protocol.CodeBadVersion && !offersLegacy
}
