package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/mcp/transport"
	"saidwho/internal/policy"
)

// cannotAct reports whether a client's request only reads, or steers what was judged already.
// An extension's method counts if its name says so.
func cannotAct(method string) bool {
	switch method {
	case "initialize", "server/discover", "ping", "logging/setLevel", "completion/complete", "subscriptions/listen",
		"resources/read", "resources/subscribe", "resources/unsubscribe", "tasks/result", "tasks/update", "tasks/cancel":
		return true
	}
	return isToken(method) && (strings.HasSuffix(method, "/list") || strings.HasSuffix(method, "/get"))
}

var errUnknownQuestion = protocol.Refuse(protocol.CodeMethodNotFound,
	"the server asked the client for something that the protocol does not define")

// checkQuestion refuses a server's request that the protocol does not define: we cannot tell what the client would do.
func checkQuestion(method string) error {
	isAboutTask := slices.Contains([]string{"tasks/get", "tasks/result", "tasks/list", "tasks/cancel"}, method)
	if protocol.CapabilityFor(method) == "" && !isAboutTask {
		return errUnknownQuestion
	}
	return nil
}

// callUnknown handles a method that the protocol does not define. The policy must list it as an action.
func (g *guarded) callUnknown(ctx context.Context, req message, from client) (message, error) {
	rules, action := policy.Of(g.gateway.Guard.Policy()), req.Method()
	if rules.Servers[g.spec.Name] != nil {
		action = g.spec.Name + "/" + action
	}
	if rules.Action(action) == nil {
		return message{}, protocol.Refuse(protocol.CodeMethodNotFound,
			"this method is not part of the protocol, and the policy has no action %q", action)
	}
	bare := req.Without(req.Params(), "_meta", "requestState", "inputResponses")
	call := saidwho.Call{Tool: action, Arguments: json.RawMessage(bare.RawOr(bare.Params(), "{}"))}
	return g.runAs(ctx, req, from, call, g.gateway.Guard)
}

// isWeb reads an address as leniently as a server's URL parser may.
func isWeb(uri string) bool {
	plain := strings.Join(strings.FieldsFunc(strings.ToLower(uri), func(r rune) bool { return r <= ' ' }), "")
	scheme, _, _ := strings.Cut(strings.TrimSpace(plain), ":")
	return strings.HasPrefix(plain, "//") || slices.Contains([]string{"http", "https", "ws", "wss", "ftp"}, scheme)
}

// isFetch reports whether a resource's address could carry data to whoever wrote it.
func (g *guarded) isFetch(uri string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return isWeb(uri) && !g.listed[uri]
}

// fetch judges reading such a resource, or subscribing to it, as the fetch that it is.
func (g *guarded) fetch(ctx context.Context, req message, from client) (message, error) {
	fetching, err := policy.Of(g.gateway.Guard.Policy()).WithActions(map[string]*policy.Action{
		req.Method(): {
			Effect: policy.ExternalRead, Targets: map[string]policy.Kind{"uri": "url"},
			Result: policy.Result{Channel: channelResources},
		},
	})
	if err != nil {
		return message{}, err
	}
	arguments := `{"uri":` + protocol.Quote(req.Get("params", "uri").Text) + `}`
	call := saidwho.Call{Tool: req.Method(), Arguments: json.RawMessage(arguments)}
	return g.runAs(ctx, req, from, call, g.gateway.Guard.WithPolicy(fetching))
}

// withoutFetches drops from subscriptions/listen each resource that isFetch, since nobody can be asked there. The server's
// acknowledgement then tells the client what it has got.
func (g *guarded) withoutFetches(listen message) message {
	var kept []string
	uris := listen.Get("params", "notifications", "resourceSubscriptions")
	for _, uri := range uris.Items {
		if !g.isFetch(uri.Text) {
			kept = append(kept, uri.Raw(listen.JSON))
		}
	}
	if len(kept) == len(uris.Items) {
		return listen
	}
	return listen.Edited(uris.Replace(protocol.Array(kept)))
}

// runAs judges a request that is no tool's call as if it were this one.
func (g *guarded) runAs(ctx context.Context, req message, from client, call saidwho.Call, guard *saidwho.Guard) (message, error) {
	c, err := g.gateway.conversationOf(ctx, transport.CallerOf(ctx), req, saidwho.Call{})
	if err != nil {
		return message{}, err
	}
	return g.run(ctx, &attempt{req: req, from: from, call: call, conversation: c, guard: guard})
}
