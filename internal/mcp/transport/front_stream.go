package transport

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"

	"saidwho/internal/mcp/protocol"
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
	return s.write("event: message\ndata: ", protocol.OneLine(m.JSON), "\n\n")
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
	case response.JSON == "" && !s.started:
		s.w.Header().Set("Content-Type", "text/event-stream")
	case response.JSON == "":
	case s.started:
		_, _ = io.WriteString(s.w, "event: message\ndata: "+protocol.OneLine(response.JSON)+"\n\n")
	default:
		writeJSON(s.w, status, response)
	}
}

func writeJSON(w http.ResponseWriter, status int, m message) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(m.JSON)))
	w.WriteHeader(status)
	_, _ = io.WriteString(w, m.JSON)
}

// serveModern answers a request that hanging up cancels.
func (c *httpConnection) serveModern(w http.ResponseWriter, r *http.Request, req message) {
	s := newStream(w)
	response, _ := c.answer(r.Context(), req, listenOnly{send: s.send})
	status := http.StatusOK
	switch protocol.ErrorCode(response) {
	case protocol.CodeMethodNotFound:
		status = http.StatusNotFound
	case protocol.CodeInvalidParams, protocol.CodeHeaderMismatch, protocol.CodeMissingCapability, protocol.CodeBadVersion:
		status = http.StatusBadRequest
	}
	s.end(status, response)
}

// listenOnly is a modern client, which takes notifications but no requests.
type listenOnly struct {
	protocol.Nobody
	send func(message) error
}

func (l listenOnly) Notify(_ context.Context, note message) { _ = l.send(note) } // nobody to tell if it fails

// serveLegacy answers a request that only a notification cancels.
func (c *httpConnection) serveLegacy(w http.ResponseWriter, r *http.Request, req message) message {
	ctx, end, err := c.requests.begin(withCaller(c.life, CallerOf(r.Context())), req)
	if err != nil {
		writeJSON(w, http.StatusBadRequest, protocol.ErrorTo(req, err))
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
	size := int64(len(m.JSON))
	if c.waiting.Add(size) <= protocol.MaxMessage && offer(c.unasked, m) {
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
			c.waiting.Add(-int64(len(m.JSON)))
			err = s.send(m)
		case <-r.Context().Done():
			return
		case <-c.life.Done():
			return
		}
	}
}
