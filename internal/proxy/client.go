package proxy

import (
	"io"
	"net/http"
	"sync"
	"time"
)

// A client is the caller's end of a reply. While nothing else is written, it keeps the connection alive.
type client struct {
	mu        sync.Mutex
	w         http.ResponseWriter
	status    int
	keepAlive string
	timer     *time.Timer
	unflushed bool
	active    bool // something was written since the timer last fired
	begun     bool // the header has gone
	closed    bool
}

func newClient(w http.ResponseWriter, status int, keepAlive string, every time.Duration) *client {
	c := &client{w: w, status: status, keepAlive: keepAlive}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer = time.AfterFunc(every, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.closed {
			return
		}
		if !c.active {
			c.beginLocked()
			_, _ = io.WriteString(c.w, c.keepAlive) // a client that has gone cancels the request
		}
		c.active = false
		c.flushLocked()
		c.timer.Reset(every)
	})
	return c
}

// begin sends the header at the next flush.
func (c *client) begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginLocked()
}

func (c *client) beginLocked() {
	if !c.begun {
		c.w.WriteHeader(c.status)
	}
	c.begun, c.unflushed = true, true
}

func (c *client) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginLocked()
	c.active = true
	return c.w.Write(data)
}

func (c *client) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flushLocked()
}

func (c *client) flushLocked() {
	if c.unflushed {
		_ = http.NewResponseController(c.w).Flush() // a client that has gone cancels the request
		c.unflushed = false
	}
}

// close ends the keep-alives, and reports whether anything was written.
func (c *client) close() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.timer.Stop()
	return c.begun
}

// flushing flushes the client before each read, so events that arrived together leave together.
type flushing struct {
	io.Reader
	client *client
}

func (f flushing) Read(buffer []byte) (int, error) {
	f.client.flush()
	return f.Reader.Read(buffer)
}
