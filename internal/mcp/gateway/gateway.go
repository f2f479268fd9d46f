// Package gateway puts every call and every text between MCP clients and servers to a Guard.
//
// A request comes from a transport, and goes through the router, if there are several servers, to
// the guarded server (guarded.go). call.go and confirm.go ask the Guard about a call, screen*.go
// hand it what comes back, and pins.go holds the tools whose definitions have changed.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"saidwho"
	"saidwho/internal/agent/handoff"
	"saidwho/internal/mcp/oauth"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/mcp/transport"
	"saidwho/internal/storage/keyring"
)

// Nearly every signature here has these two.
type (
	message = protocol.Message
	client  = protocol.Client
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
		rounds: keyring.Vault{Store: o.Store, Keys: keys, Kind: "mcp-round", TTL: transport.AnswerTime},
	}, err
}

// ServeStdio serves one client on a pair of streams, with all the servers.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer, who transport.Caller) error {
	return transport.ServeStdio(ctx, g.connector(""), in, out, who)
}

// Handler makes the HTTP side of the gateway. Close it to stop its servers.
func (g *Gateway) Handler() *transport.Handler { return transport.NewHandler(g.connector) }

// connector leads to the server of that name, or to all for an empty one. It is nil if there is none.
func (g *Gateway) connector(name string) transport.Connector {
	servers := slices.DeleteFunc(slices.Clone(g.Servers), func(s Server) bool { return name != "" && s.Name != name })
	if len(servers) == 0 {
		return nil
	}
	return func(ctx context.Context, home client, lost func(error)) (protocol.Server, error) {
		return g.connect(ctx, servers, home, lost)
	}
}

// connect opens servers for one client. With a single server, lost is called when that server is gone.
func (g *Gateway) connect(ctx context.Context, servers []Server, home client, lost func(error)) (protocol.Server, error) {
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
