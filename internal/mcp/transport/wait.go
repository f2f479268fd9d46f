package transport

import (
	"context"
	"time"
)

// offer sends a value unless that would block.
func offer[T any](to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	default:
		return false
	}
}

// waitFor reports whether done came within the limit.
func waitFor(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// sleep reports whether ctx is still alive afterwards.
func sleep(ctx context.Context, d time.Duration) bool {
	waitFor(ctx.Done(), d)
	return ctx.Err() == nil
}

type turnKey struct{}

// yieldTurn lets the client's next message go ahead. Messages are handled side by side, but each
// waits until the one before it is with its server, or is itself waiting: that keeps their order.
func yieldTurn(ctx context.Context) {
	if yield, ok := ctx.Value(turnKey{}).(func()); ok {
		yield()
	}
}

// Gate is a mutex that a context can give up on.
type Gate chan struct{}

func NewGate() Gate { return make(Gate, 1) }

func (g Gate) Enter(ctx context.Context) error {
	if offer(g, struct{}{}) {
		return nil
	}
	yieldTurn(ctx)
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (g Gate) Leave() { <-g }
