package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"sync"

	"saidwho/internal/storage/store"
)

// pool opens a connection only when all are in use, so a command that does one thing at a time
// reads the schema once. The writer's is kept at the end of the line, because a connection's page
// cache lasts only until another one writes.
type pool struct {
	connector driver.Connector

	mu     sync.Mutex
	idle   []*connection
	closed bool
}

func (p *pool) take(forWriter bool) (*connection, error) {
	c, err := p.takeIdle(forWriter)
	if c == nil && err == nil {
		return connect(p.connector)
	}
	return c, err
}

func (p *pool) takeIdle(forWriter bool) (*connection, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, store.ErrClosed
	}
	if len(p.idle) == 0 {
		return nil, nil
	}
	i := 0
	if forWriter {
		i = len(p.idle) - 1
	}
	c := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return c, nil
}

func (p *pool) put(c *connection, byWriter bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
		c.Close()
	case byWriter:
		p.idle = append(p.idle, c)
	default:
		p.idle = slices.Insert(p.idle, 0, c)
	}
}

// close leaves connections that are in use to be closed when they come back.
func (p *pool) close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		err = errors.Join(err, c.Close())
	}
	p.idle, p.closed = nil, true
	return err
}

func connect(connector driver.Connector) (*connection, error) {
	conn, err := connector.Connect(context.Background())
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn, prepared: map[string]preparedStatement{}}, nil
}
