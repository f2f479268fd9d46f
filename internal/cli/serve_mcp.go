package cli

import (
	"context"
	"fmt"
	"net/http"

	"saidwho/internal/mcp/gateway"
	"saidwho/internal/mcp/transport"
	"saidwho/internal/policy"
	"saidwho/internal/service/auth"
	"saidwho/internal/service/server"
)

// sessionHeader lets an MCP client name its conversation.
const sessionHeader = "Saidwho-Session"

// mountGateway serves the policy's servers together at /mcp, and each alone at /mcp/NAME.
func (s *service) mountGateway() error {
	servers, err := gateway.ServersOf(policy.Of(s.guard.Policy()), "")
	if err != nil || len(servers) == 0 {
		return err
	}
	g, err := gateway.New(gateway.Options{
		Guard: s.guard, Store: s.store, Key: s.state.Key, Servers: servers, Stderr: s.env.stderr,
		Logf: func(format string, args ...any) { s.server.Log.Info(fmt.Sprintf(format, args...)) },
	})
	if err != nil {
		return err
	}
	handler := g.Handler()
	for _, pattern := range []string{"/mcp", "/mcp/{server}"} {
		s.server.Handle(pattern, server.Agents, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			id := auth.From(r.Context())
			caller := transport.Caller{Tenant: id.Tenant, Principal: id.Name, Session: r.Header.Get(sessionHeader)}
			handler.Serve(w, r, r.PathValue("server"), caller)
		}))
	}
	s.tasks = append(s.tasks, func(ctx context.Context) {
		<-ctx.Done()
		handler.Close()
	})
	return nil
}
