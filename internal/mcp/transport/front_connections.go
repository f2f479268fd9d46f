package transport

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"saidwho/internal/mcp/protocol"
)

const (
	// maxConnections bounds the clients served over HTTP; each has its own server processes.
	maxConnections = 256
	// idleTime is how long a connection is kept with no request open.
	idleTime = 30 * time.Minute
)

// connectionKey finds a legacy client by its session, and a modern one by who it is.
type connectionKey struct{ tenant, principal, server, session string }

type httpConnection struct {
	connection
	life    context.Context
	end     func()
	unasked chan message // for the client's GET stream
	waiting atomic.Int64 // the bytes in unasked
	// Guarded by the Handler's lock.
	users    int
	lastUsed time.Time
	idle     *time.Timer
}

// use runs work with a connection, which is not closed as idle meanwhile.
func (h *Handler) use(ctx context.Context, key connectionKey, create bool, work func(*httpConnection)) error {
	c, err := h.acquire(ctx, key, create)
	if err != nil {
		return err
	}
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		c.users--
		if c.users == 0 && h.connections[key] == c {
			c.lastUsed = time.Now()
			c.idle.Reset(idleTime)
		}
	}()
	work(c)
	return nil
}

func (h *Handler) acquire(ctx context.Context, key connectionKey, create bool) (*httpConnection, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.connections[key] == nil {
		if err := h.admit(ctx, key, create); err != nil {
			return nil, err
		}
	}
	c := h.connections[key]
	// A legacy session limits its requests itself, and must take the client's answers even when it is full.
	if key.session == "" && c.users >= protocol.MaxInFlight {
		return nil, httpError{errTooMany, http.StatusTooManyRequests}
	}
	c.users++
	c.idle.Stop()
	return c, nil
}

// admit adds a connection, if there is room. The Handler's lock is held.
func (h *Handler) admit(ctx context.Context, key connectionKey, create bool) error {
	connect := h.find(key.server)
	switch {
	case connect == nil:
		return refuseHTTP(http.StatusNotFound, "the policy lists no such server")
	case !create:
		return refuseHTTP(http.StatusNotFound, "this session has ended")
	case h.closed:
		return refuseHTTP(http.StatusServiceUnavailable, "the gateway is stopping")
	case len(h.connections) >= maxConnections:
		h.evict(key)
	}
	if len(h.connections) >= maxConnections {
		return refuseHTTP(http.StatusServiceUnavailable, "no more than %d clients are served at once", maxConnections)
	}
	c, err := h.open(ctx, key, connect)
	if err != nil {
		return httpError{err, http.StatusBadGateway}
	}
	h.connections[key] = c
	return nil
}

// evict ends the longest idle connection of the same caller: many clients never say goodbye.
func (h *Handler) evict(caller connectionKey) {
	var oldest *httpConnection
	var at connectionKey
	for key, c := range h.connections {
		same := key.tenant == caller.tenant && key.principal == caller.principal
		if same && c.users == 0 && (oldest == nil || c.lastUsed.Before(oldest.lastUsed)) {
			oldest, at = c, key
		}
	}
	if oldest != nil {
		delete(h.connections, at)
		go oldest.end()
	}
}

func (h *Handler) open(ctx context.Context, key connectionKey, connect Connector) (*httpConnection, error) {
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	c := &httpConnection{life: life, unasked: make(chan message, 256)}
	forget := func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.connections[key] == c {
			delete(h.connections, key)
		}
		c.idle.Stop()
	}
	c.end = sync.OnceFunc(func() {
		forget()
		cancel()
		c.server.Close()
	})
	var home client = sender{&c.asks, c.sendUnasked}
	if key.session == "" {
		home = protocol.Nobody{}
	}
	var err error
	c.server, err = connect(life, home, func(error) {
		go func() {
			forget()
			time.AfterFunc(lastAnswers, c.end) // open requests first say what happened
		}()
	})
	if err != nil {
		cancel()
		return nil, err
	}
	c.idle = time.AfterFunc(idleTime, c.end)
	return c, nil
}
