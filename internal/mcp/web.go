package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/policy"
)

// isWeb reads an address as leniently as a server's URL parser may.
func isWeb(uri string) bool {
	plain := strings.Join(strings.FieldsFunc(strings.ToLower(uri), func(r rune) bool { return r <= ' ' }), "")
	scheme, _, _ := strings.Cut(strings.TrimSpace(plain), ":")
	return strings.HasPrefix(plain, "//") || slices.Contains([]string{"http", "https", "ws", "wss", "ftp"}, scheme)
}

// readsTheWeb reports whether a resource's address could carry data to whoever wrote it.
func (g *guarded) readsTheWeb(req message) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return isWeb(subject(req).Text) && !g.listed[subject(req).Text]
}

// readWeb judges the reading of such a resource as the fetch that it is.
func (g *guarded) readWeb(ctx context.Context, req message, from client) (message, error) {
	fetching, err := policy.Of(g.gateway.Guard.Policy()).WithActions(map[string]*policy.Action{
		req.method(): {Effect: policy.ExternalRead, Targets: map[string]policy.Kind{"uri": "url"}, Result: policy.Result{Channel: channelResources}},
	})
	if err != nil {
		return message{}, err
	}
	c, err := g.gateway.conversationOf(ctx, callerOf(ctx), req, saidwho.Call{})
	if err != nil {
		return message{}, err
	}
	call := saidwho.Call{Tool: req.method(), Arguments: json.RawMessage(`{"uri":` + quote(subject(req).Text) + `}`)}
	return g.run(ctx, &attempt{req: req, from: from, call: call, conversation: c, guard: g.gateway.Guard.WithPolicy(fetching)})
}
