// Package mcp is the gateway between MCP clients and servers. It relays raw JSON-RPC, so what it
// does not change passes byte for byte, and it puts every call and every text to a Guard.
//
// A request goes from a front (front*.go) through the router, if there are several servers, to
// the guarded server (guarded.go, call.go), the bridge between eras (upstream.go) and a link over
// a child process or HTTP.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"saidwho"
	"saidwho/internal/agent/handoff"
	"saidwho/internal/mcp/oauth"
	"saidwho/internal/storage/keyring"
)

// Options configure a Gateway.
type Options struct {
	Guard *saidwho.Guard
	// Store and Key are the Guard's. With them the gateway records what a person answers in the client.
	Store   saidwho.Store
	Key     []byte
	Servers []Server
	// Desk, if set, joins the session of an agent's hook. KnownAs is the agent's name for the one server.
	Desk    *handoff.Desk
	KnownAs string
	// Workspace, if set, is what $workspace stands for among the known paths. The session's own is
	// that of whichever of a client's gateways came first.
	Workspace string
	// Stderr gets what child processes write there, and Logf the gateway's own notes.
	Stderr io.Writer
	Logf   func(format string, args ...any)
}

// Gateway guards a set of servers. Each client gets its own connections to them.
type Gateway struct {
	Options
	admin  *saidwho.Admin
	pins   Pins
	tokens oauth.Tokens
	// rounds marks the calls that a server has interrupted to ask for input.
	rounds keyring.Vault
}

// New makes a Gateway. It starts no server until a client comes.
func New(o Options) (*Gateway, error) {
	keys, err := keyring.New(o.Key)
	if err != nil {
		return nil, err
	}
	for _, s := range o.Servers {
		if err := s.Check(); err != nil {
			return nil, fmt.Errorf("server %s: %w", s.Name, err)
		}
	}
	admin, err := saidwho.NewAdmin(o.Store, o.Key)
	return &Gateway{
		Options: o, admin: admin, pins: NewPins(o.Store, keys), tokens: oauth.New(o.Store, keys),
		rounds: keyring.Vault{Store: o.Store, Keys: keys, Kind: "mcp-round", TTL: answerTime},
	}, err
}

// ServeStdio serves one client on a pair of streams, with all the servers.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer, who Caller) error {
	return ServeStdio(ctx, g.connector(""), in, out, who)
}

// Handler makes the HTTP side of the gateway. Close it to stop its servers.
func (g *Gateway) Handler() *Handler { return NewHandler(g.connector) }

// connector leads to the server of that name, or to all for an empty one. It is nil if there is none.
func (g *Gateway) connector(name string) Connector {
	servers := slices.DeleteFunc(slices.Clone(g.Servers), func(s Server) bool { return name != "" && s.Name != name })
	if len(servers) == 0 {
		return nil
	}
	return func(ctx context.Context, home client, lost func(error)) (server, error) {
		return g.connect(ctx, servers, home, lost)
	}
}

// connect opens servers for one client. lost is told if there is only one, and it goes.
func (g *Gateway) connect(ctx context.Context, servers []Server, home client, lost func(error)) (server, error) {
	if len(servers) == 1 {
		return g.guard(ctx, servers[0], home, lost)
	}
	r := &router{logf: g.Logf}
	var failures error
	for _, spec := range servers {
		s, err := g.guard(ctx, spec, home, func(err error) { g.Logf("%v", err) })
		if err != nil {
			failures = errors.Join(failures, err)
			g.Logf("%v", err)
			continue
		}
		r.members = append(r.members, member{s, spec.Name})
	}
	if len(r.members) == 0 {
		return nil, failures
	}
	return r, nil
}
