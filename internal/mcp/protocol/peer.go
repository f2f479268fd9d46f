package protocol

import (
	"context"
)

// MaxInFlight is the most requests that one side may have open on one connection.
const MaxInFlight = 4096

// Client is the way back to the client. A server's notifications and requests go through it.
type Client interface {
	Notify(ctx context.Context, note Message)
	Ask(ctx context.Context, req Message) (Message, error)
}

// Server answers a client. Transports, the bridge between eras, the guard and the router are
// each one, and stack in that order. Calls may overlap; close ends them all.
type Server interface {
	// Call returns the response to req. What the server sends on its behalf goes to from.
	Call(ctx context.Context, req Message, from Client) (Message, error)
	Notify(ctx context.Context, note Message)
	Close()
}

// Nobody is the client of requests that the gateway makes for itself.
type Nobody struct{}

func (Nobody) Notify(context.Context, Message) {}

func (Nobody) Ask(context.Context, Message) (Message, error) {
	return Message{}, Refuse(CodeMethodNotFound, "there is no client to ask")
}

// Outcome is what a call returned.
type Outcome struct {
	Response Message
	Err      error
}
