package mcp

import (
	"context"
)

// maxInFlight is the most requests that one side may have open on one connection.
const maxInFlight = 4096

// client is the way back to the client. A server's notifications and requests go through it.
type client interface {
	notify(ctx context.Context, note message)
	ask(ctx context.Context, req message) (message, error)
}

// server answers a client. Transports, the bridge between eras, the guard and the router are
// each one, and stack in that order. Calls may overlap; close ends them all.
type server interface {
	// call returns the response to req. What the server sends on its behalf goes to from.
	call(ctx context.Context, req message, from client) (message, error)
	notify(ctx context.Context, note message)
	close()
}

// nobody is the client of requests that the gateway makes for itself.
type nobody struct{}

func (nobody) notify(context.Context, message) {}

func (nobody) ask(context.Context, message) (message, error) {
	return message{}, refuse(codeMethodNotFound, "there is no client to ask")
}

// outcome is what a call returned.
type outcome struct {
	response message
	err      error
}
