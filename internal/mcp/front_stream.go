package mcp

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// heartbeat keeps proxies from closing a stream that has nothing to say.
const heartbeat = 20 * time.Second

// stream is the response to one HTTP request: plain JSON if the answer is all there is to send,
// and server-sent events otherwise.
type stream struct {
	mu             sync.Mutex
	w              http.ResponseWriter
	started, ended bool
	beat           *time.Timer
}

func newStream(w http.ResponseWriter) *stream {
	s := &stream{w: w}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beat = time.AfterFunc(heartbeat, func() { _ = s.write(":\n\n") })
	return s
}

func (s *stream) send(m message) error {
	return s.write("event: message\ndata: ", oneLine(m.raw), "\n\n")
}

func (s *stream) write(parts ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return errors.New("the client's request has ended")
	}
	if !s.started {
		s.started = true
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("Cache-Control", "no-cache, no-transform")
		s.w.Header().Set("X-Accel-Buffering", "no")
	}
	for _, part := range parts {
		_, _ = io.WriteString(s.w, part) // Flush reports any failure
	}
	s.beat.Reset(heartbeat)
	return http.NewResponseController(s.w).Flush()
}

// end sends the response, if there is one, and makes later writes fail.
func (s *stream) end(status int, response message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	s.beat.Stop()
	switch {
	case response.raw == "" && !s.started:
		s.w.Header().Set("Content-Type", "text/event-stream")
	case response.raw == "":
	case s.started:
		_, _ = io.WriteString(s.w, "event: message\ndata: "+oneLine(response.raw)+"\n\n")
	default:
		writeJSON(s.w, status, response)
	}
}

func writeJSON(w http.ResponseWriter, status int, m message) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(m.raw)))
	w.WriteHeader(status)
	_, _ = io.WriteString(w, m.raw)
}

// serveModern answers a request that hanging up cancels.
func (c *httpConnection) serveModern(w http.ResponseWriter, r *http.Request, req message) {
	s := newStream(w)
	response, _ := c.answer(r.Context(), req, listenOnly{send: s.send})
	status := http.StatusOK
	switch errorCode(response) {
	case codeMethodNotFound:
		status = http.StatusNotFound
	case codeInvalidParams, codeHeaderMismatch, codeMissingCapability, codeBadVersion:
		status = http.StatusBadRequest
	}
	s.end(status, response)
}

// listenOnly is a modern client, which takes notifications but no requests.
type listenOnly struct {
	nobody
	send func(message) error
}

func (l listenOnly) notify(_ context.Context, note message) { _ = l.send(note) } // nobody to tell if it fails

// serveLegacy answers a request that only a notification cancels.
func (c *httpConnection) serveLegacy(w http.ResponseWriter, r *http.Request, req message) message {
	ctx, end, err := c.requests.begin(withCaller(c.life, callerOf(r.Context())), req)
	if err != nil {
		writeJSON(w, http.StatusBadRequest, errorTo(req, err))
		return message{}
	}
	s := newStream(w)
	response, wanted := c.answer(ctx, req, sender{&c.asks, func(m message) error {
		if s.send(m) != nil {
			return c.sendUnasked(m)
		}
		return nil
	}})
	end()
	if !wanted {
		response = message{}
	}
	s.end(http.StatusOK, response)
	return response
}

func (c *httpConnection) sendUnasked(m message) error {
	size := int64(len(m.raw))
	if c.waiting.Add(size) <= maxMessage && offer(c.unasked, m) {
		return nil
	}
	c.waiting.Add(-size)
	return errors.New("the client is not listening")
}

// streamUnasked serves a legacy client's GET.
func (c *httpConnection) streamUnasked(w http.ResponseWriter, r *http.Request) {
	s := newStream(w)
	defer s.end(http.StatusOK, message{})
	for err := s.write(":\n\n"); err == nil; {
		select {
		case m := <-c.unasked:
			c.waiting.Add(-int64(len(m.raw)))
			err = s.send(m)
		case <-r.Context().Done():
			return
		case <-c.life.Done():
			return
		}
	}
}
