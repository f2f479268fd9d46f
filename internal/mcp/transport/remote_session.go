package transport

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	"saidwho/internal/mcp/protocol"
)

// remoteSession is what a 2025 server over HTTP knows of us. It may forget it at any time.
type remoteSession struct {
	renewing Gate

	mu          sync.Mutex
	id, version string
	initialize  message
	standing    map[string]message // the requests whose effect lasts: subscriptions, and the level of logging
}

// expiredError is a server's word that it did not take a request, since this session has ended.
type expiredError struct{ id string }

func (expiredError) Error() string { return "has ended the session" }

// renewal is the client of the requests that open a session again.
type renewal struct{ protocol.Nobody }

// accepted notes a request that the server has taken.
func (s *remoteSession) accepted(req message, response http.Header) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch uri := req.Get("params", "uri").Text; req.Method() {
	case "initialize":
		s.id, s.initialize = response.Get(protocol.HeaderSession), req
	case "resources/subscribe", "logging/setLevel":
		s.standing[uri] = req
	case "resources/unsubscribe":
		delete(s.standing, uri)
	}
}

func (s *remoteSession) agreed(version string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version = version
}

func (s *remoteSession) current() (id, version string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.id, s.version
}

// renew opens a session in place of one that has expired, unless another request has done so.
// A client on standard input could not do that itself.
func (r *remote) renew(ctx context.Context, expired string) error {
	s := &r.session
	if err := s.renewing.Enter(ctx); err != nil {
		return err
	}
	defer s.renewing.Leave()
	s.mu.Lock()
	id, initialize, standing := s.id, s.initialize, slices.Collect(maps.Values(s.standing))
	s.mu.Unlock()
	if id != expired {
		return nil
	}
	life := r.link.life // the work is for every request, so one that is cancelled must not leave it half done
	if response, err := r.link.Call(life, initialize, renewal{}); err != nil {
		return err
	} else if response.Failed() {
		return r.link.errorf("has ended the session, and refuses a new one")
	}
	r.link.Notify(life, protocol.Notification("notifications/initialized", "{}"))
	for _, req := range standing {
		_, _ = r.link.Call(life, req, renewal{}) // a resource may be gone
	}
	r.link.deliver(protocol.Notification("notifications/tools/list_changed", "{}"), nil)
	return nil
}
