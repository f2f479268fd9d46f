package transport

import (
	"cmp"
	"context"
)

// Caller is whom a client works for. MCP has no conversation id, so unless Session is given, the
// session is that of the agent's hook, or of a conversation that the client names, or else the
// one that all servers of this caller share.
type Caller struct {
	Tenant, Principal string
	Session           string
	Workspace, Home   string
}

type callerKey struct{}

func withCaller(ctx context.Context, who Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, who)
}

func CallerOf(ctx context.Context) Caller {
	who, _ := ctx.Value(callerKey{}).(Caller)
	return who
}

// NamedConversation is the one that a request names, if any. Codex gives its sub-agents threads of
// their own, and one session id to all.
func NamedConversation(req message) string {
	return cmp.Or(req.Meta("x-codex-turn-metadata").Get("session_id").Text, req.Meta("threadId").Text)
}
