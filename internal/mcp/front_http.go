package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"mime"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"saidwho/internal/jsonv"
)

const (
	// maxConnections bounds the clients served over HTTP; each has its own server processes.
	maxConnections = 256
	// idleTime is how long a connection is kept with no request open.
	idleTime = 30 * time.Minute
)

// Handler serves Streamable HTTP. Whoever mounts it checks the Host, the Origin and the caller first.
type Handler struct {
	gateway *Gateway

	mu          sync.Mutex
	connections map[connectionKey]*httpConnection
	closed      bool
}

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

// Handler makes the HTTP side of the gateway. Close it to stop its servers.
func (g *Gateway) Handler() *Handler {
	return &Handler{gateway: g, connections: map[connectionKey]*httpConnection{}}
}

// Close ends every connection and its child processes.
func (h *Handler) Close() {
	var all sync.WaitGroup
	h.mu.Lock()
	h.closed = true
	for _, c := range h.connections {
		all.Go(c.end)
	}
	h.mu.Unlock()
	all.Wait()
}

// httpError is a refusal with its own HTTP status.
type httpError struct {
	error
	status int
}

func (e httpError) Unwrap() error { return e.error }

func refuseHTTP(status int, format string, args ...any) error {
	return httpError{refuse(codeInvalidRequest, format, args...), status}
}

// Serve handles a request for the server of that name, or for all of them if the name is empty.
func (h *Handler) Serve(w http.ResponseWriter, r *http.Request, server string, who Caller) {
	key := connectionKey{who.Tenant, who.Principal, server, r.Header.Get(headerSession)}
	r = r.WithContext(withCaller(r.Context(), who))
	var m message
	var err error
	switch {
	case r.Method == http.MethodPost:
		if m, err = readPost(r); err == nil {
			err = h.post(w, r, key, m)
		}
	case key.session != "" && r.Method == http.MethodGet:
		err = h.use(r.Context(), key, false, func(c *httpConnection) { c.streamUnasked(w, r) })
	case key.session != "" && r.Method == http.MethodDelete:
		err = h.use(r.Context(), key, false, func(c *httpConnection) { c.end() })
	default:
		w.Header().Set("Allow", http.MethodPost)
		err = refuseHTTP(http.StatusMethodNotAllowed, "without a session, only POST is served")
	}
	if err != nil {
		status := http.StatusBadRequest
		if cause, ok := errors.AsType[httpError](err); ok {
			status = cause.status
		} else if errors.Is(err, errTooLong) {
			status = http.StatusRequestEntityTooLarge
		}
		writeJSON(w, status, errorTo(m, err))
	}
}

func readPost(r *http.Request) (message, error) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		return message{}, refuseHTTP(http.StatusUnsupportedMediaType, "the Content-Type must be application/json")
	}
	body, err := readBody(r.Body, r.ContentLength)
	if err != nil {
		return message{}, err
	}
	return parseFromClient(body)
}

func (h *Handler) post(w http.ResponseWriter, r *http.Request, key connectionKey, m message) error {
	version := r.Header.Get(headerVersion)
	isRequest := !m.isResponse() && !m.isNotification()
	switch legacy := !isModern(m) && (version == "" || slices.Contains(legacyVersions(), version)); {
	case !legacy && !isRequest:
		w.WriteHeader(http.StatusAccepted)
		return nil
	case !legacy:
		if m.meta(metaVersion).Kind != jsonv.String {
			return checkModern(m)
		}
		if err := checkHeaders(r.Header, m); err != nil {
			return err
		}
		m.received, key.session = r.Header, ""
		return h.use(r.Context(), key, true, func(c *httpConnection) { c.serveModern(w, r, m) })
	case m.method() == "initialize":
		key.session = rand.Text()
		return h.use(r.Context(), key, true, func(c *httpConnection) {
			w.Header().Set(headerSession, key.session)
			if response := c.serveLegacy(w, r, m); response.result().Kind != jsonv.Object {
				c.end()
			}
		})
	case key.session == "":
		return refuseHTTP(http.StatusBadRequest, "the %s header is missing: send initialize first", headerSession)
	}
	return h.use(r.Context(), key, false, func(c *httpConnection) {
		switch {
		case isRequest:
			c.serveLegacy(w, r, m)
			return
		case m.isResponse():
			c.asks.finish(m.id(), m, nil)
		case m.method() == "notifications/cancelled":
			c.requests.cancel(m)
		default:
			c.server.notify(r.Context(), m)
		}
		w.WriteHeader(http.StatusAccepted)
	})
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
		if c.users--; c.users == 0 && h.connections[key] == c {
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
	c := h.connections[key]
	if c == nil {
		servers := h.gateway.named(key.server)
		switch {
		case len(servers) == 0:
			return nil, refuseHTTP(http.StatusNotFound, "the policy lists no such server")
		case !create:
			return nil, refuseHTTP(http.StatusNotFound, "this session has ended")
		case h.closed || len(h.connections) >= maxConnections && !h.evict(key):
			return nil, refuseHTTP(http.StatusServiceUnavailable, "no more than %d clients are served at once", maxConnections)
		}
		var err error
		if c, err = h.open(ctx, key, servers); err != nil {
			return nil, httpError{err, http.StatusBadGateway}
		}
		h.connections[key] = c
	}
	if key.session == "" && c.users >= maxInFlight { // a session counts its own, and must still take answers
		return nil, httpError{errTooMany, http.StatusTooManyRequests}
	}
	c.users++
	c.idle.Stop()
	return c, nil
}

// evict ends the longest idle connection of the same caller: many clients never say goodbye.
func (h *Handler) evict(caller connectionKey) bool {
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
	return oldest != nil
}

func (h *Handler) open(ctx context.Context, key connectionKey, servers []Server) (*httpConnection, error) {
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
		c.server.close()
	})
	var home client = sender{&c.asks, c.sendUnasked}
	if key.session == "" {
		home = nobody{}
	}
	var err error
	c.server, err = h.gateway.connect(life, servers, home, func(error) {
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
