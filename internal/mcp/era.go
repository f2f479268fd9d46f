package mcp

import (
	"slices"

	"saidwho/internal/base/version"
	"saidwho/internal/text/jsonv"
)

// The protocol has two eras. A legacy connection (the 2025 revisions and older) opens with
// initialize; a modern request (2026-07-28) says all about its client in _meta.
const (
	modernVersion = "2026-07-28"
	legacyVersion = "2025-11-25"

	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	metaClientInfo   = "io.modelcontextprotocol/clientInfo"
	metaServerInfo   = "io.modelcontextprotocol/serverInfo"
	metaLogLevel     = "io.modelcontextprotocol/logLevel"
	metaSubscription = "io.modelcontextprotocol/subscriptionId"
	metaRelatedTask  = "io.modelcontextprotocol/related-task"
)

func legacyVersions() []string {
	return []string{legacyVersion, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// agreedVersion is the answer to initialize where the gateway gives it.
func agreedVersion(initialize message) string {
	if asked := initialize.Get("params", "protocolVersion").Text; slices.Contains(legacyVersions(), asked) {
		return asked
	}
	return legacyVersion
}

func supportedVersions() string {
	quoted := []string{quote(modernVersion)}
	for _, v := range legacyVersions() {
		quoted = append(quoted, quote(v))
	}
	return array(quoted)
}

func ourInfo() string { return `{"name":"saidwho","version":` + quote(version.Version) + `}` }

func isModern(req message) bool {
	v := req.meta(metaVersion)
	return v.Kind != jsonv.Missing && !slices.Contains(legacyVersions(), v.Text)
}

// checkModern refuses a modern request that is not well formed, or of a revision that we cannot judge.
func checkModern(req message) error {
	asked := req.meta(metaVersion)
	switch {
	case asked.Kind != jsonv.String || req.meta(metaCapabilities).Kind != jsonv.Object:
		return refuse(codeInvalidParams, "_meta needs %s and %s", metaVersion, metaCapabilities)
	case asked.Text != modernVersion:
		return badVersion(asked.Text)
	}
	switch req.method() {
	case "initialize", "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe":
		return refuse(codeMethodNotFound, "%s is not part of revision %s", req.method(), modernVersion)
	}
	if level := req.meta(metaLogLevel); level.Kind > jsonv.Null {
		return checkLevel(level)
	}
	return nil
}

func badVersion(asked string) error {
	return rpcError{codeBadVersion, "unsupported protocol version",
		`{"supported":` + supportedVersions() + `,"requested":` + quote(asked) + `}`}
}

// inEraOf adds to a response what a modern client expects of it.
func inEraOf(req, response message) message {
	if !isModern(req) || response.failed() {
		return response
	}
	defaults := [][2]string{{"resultType", `"complete"`}}
	method := req.method()
	if !needsInput(response) && (listKey(method) != "" || method == "server/discover" || method == "resources/read") {
		defaults = append(defaults, [2]string{"ttlMs", "0"}, [2]string{"cacheScope", `"private"`})
	}
	for _, field := range defaults {
		if response.Get("result", field[0]).Kind == jsonv.Missing {
			response = response.with(field[1], "result", field[0])
		}
	}
	return response
}

// sameClient makes a request of our own that speaks for the client of req, in its era.
func sameClient(req message, method, params string) message {
	own := request(method, params)
	for _, key := range []string{metaVersion, metaCapabilities, metaClientInfo} {
		if value := req.meta(key); value.Kind != jsonv.Missing {
			own = own.with(value.Raw(req.raw), "params", "_meta", key)
		}
	}
	return own
}

// uncached keeps a client from using a result again without asking for it.
func uncached(response message) message {
	if response.Get("result", "ttlMs").Kind == jsonv.Missing {
		return response
	}
	return response.with("0", "result", "ttlMs")
}

func mayAskForInput(req message) bool {
	method := req.method()
	return method == "tools/call" || method == "prompts/get" || method == "resources/read"
}

// wantsTask reports whether a legacy client has asked for a task. It can then read only a task or an error.
func wantsTask(req message) bool {
	return !isModern(req) && req.Get("params", "task").Kind == jsonv.Object
}

func needsInput(response message) bool {
	return response.Get("result", "resultType").Text == "input_required"
}

// withObjectsOnly removes structured content that is no object, and the schemas that promise it.
// A legacy client would refuse the whole message.
func withObjectsOnly(response message) message {
	var edits []jsonv.Edit
	for _, tool := range response.Get("result", "tools").Items {
		if schema := tool.Get("outputSchema"); schema.Kind != jsonv.Missing && schema.Get("type").Text != "object" {
			edits = append(edits, response.remove(tool, "outputSchema"))
		}
	}
	structured := response.Get("result", "structuredContent")
	if structured.Kind == jsonv.Missing || structured.Kind == jsonv.Object {
		return response.edited(edits...)
	}
	if response.Get("result", "content").Empty() {
		response = response.with("["+textBlock(structured.Raw(response.raw))+"]", "result", "content")
	}
	return response.without(response.result(), "structuredContent")
}
