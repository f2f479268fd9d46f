package surfacetest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"saidwho/internal/base/must"
	"saidwho/internal/proxy/wire"
	"saidwho/internal/proxy/wire/wiretest"
)

// An agent holds one conversation at a time through a surface.
type agent interface {
	start(id string)
	say(s step)
	// call runs the call if it may. It returns the verdict as the agent met it, and the approval to give.
	call(s step) (verdict, approval string)
}

// verdictOf reads a refusal, which is empty for a call that may run.
func verdictOf(refusal string) (verdict, approval string) {
	if refusal == "" {
		return "allow", ""
	} else if id := regexp.MustCompile(`\b[0-9a-f]{32}\b`).FindString(refusal); id != "" {
		return "confirm", id
	}
	return "deny", ""
}

type apiAgent struct {
	machine
	url, token, session string
}

func (a *apiAgent) send(path string, body object) []byte {
	return a.post(a.url+"/v1/sessions"+path, a.token, string(must.Get(json.Marshal(body))))
}

func (a *apiAgent) start(id string) {
	a.session = "/" + id
	a.send("", object{"id": id})
}

func (a *apiAgent) say(s step) {
	a.send(a.session+"/tell", object{"text": s.Text, "operator": s.Operator})
}

func (a *apiAgent) call(s step) (verdict, approval string) {
	call := object{"tool": s.Tool, "arguments": s.Arguments}
	d := decode[struct{ Decision, Approval, Grant string }](a.send(a.session+"/check", call))
	if d.Decision == "allow" {
		a.send(a.session+"/redeem", object{"grant": d.Grant, "call": call})
		a.send(a.session+"/screen", object{"call": call, "content": s.Result})
	}
	return d.Decision, d.Approval
}

// hookAgent sends the events of Claude Code.
type hookAgent struct {
	machine
	policy, session string
}

type hookReply struct{ PermissionDecision, PermissionDecisionReason string }

func (h *hookAgent) event(name string, event object) hookReply {
	event["hook_event_name"], event["session_id"], event["cwd"] = name, h.session, h.project
	reply := h.run(event, "saidwho", "hook", "claude-code", "--policy", h.policy)
	return decode[struct{ HookSpecificOutput hookReply }](reply).HookSpecificOutput
}

func (h *hookAgent) start(id string) {
	h.session = id
	h.event("SessionStart", object{"source": "startup"})
}

func (h *hookAgent) say(s step) { h.event("UserPromptSubmit", object{"prompt": s.Text}) }

func (h *hookAgent) before(s step) hookReply {
	return h.event("PreToolUse", object{"tool_name": s.Tool, "tool_input": s.Arguments, "tool_use_id": s.ID})
}

func (h *hookAgent) after(s step, response any) {
	h.event("PostToolUse", object{"tool_name": s.Tool, "tool_input": s.Arguments, "tool_use_id": s.ID, "tool_response": response})
}

func (h *hookAgent) call(s step) (verdict, approval string) {
	refusal := h.before(s).PermissionDecisionReason
	if refusal == "" {
		h.after(s, s.Result)
	}
	return verdictOf(refusal)
}

// mcpPrefix is what the agent puts before the names of the server's tools.
const mcpPrefix = "mcp__desk__"

// gatewayAgent is a hookAgent, with the default policy, whose tools are those of a wrapped MCP server.
type gatewayAgent struct {
	hookAgent
	client *mcp.ClientSession
	result atomic.Value // of the next call that reaches the server
	ran    atomic.Int32
}

func newGatewayAgent(m machine, policy string, tools []string, options *mcp.ClientOptions) *gatewayAgent {
	g := &gatewayAgent{hookAgent: hookAgent{machine: m, policy: "pack:coding"}}
	server := mcp.NewServer(&mcp.Implementation{Name: "desk"}, nil)
	for _, name := range tools {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: object{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			g.ran.Add(1)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(g.result.Load())}}}, nil
		})
	}
	upstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	m.Cleanup(upstream.Close)
	gateway := &mcp.CommandTransport{Command: m.command("saidwho", "mcp", "--policy", policy, "--name", "desk", "--url", upstream.URL)}
	g.client = must.Get(mcp.NewClient(&mcp.Implementation{Name: "agent"}, options).Connect(m.Context(), gateway, nil))
	m.Cleanup(func() { _ = g.client.Close() })
	must.Get(g.client.ListTools(m.Context(), nil))
	return g
}

func (g *gatewayAgent) call(s step) (verdict, approval string) {
	s.Tool = mcpPrefix + s.Tool
	if reply := g.before(s); reply != (hookReply{}) {
		g.Errorf("the hook did not leave %s to the gateway: %v", s.Tool, reply)
	}
	return verdictOf(g.forward(s))
}

// forward sends on a call that the hook has passed, and returns the gateway's refusal.
func (g *gatewayAgent) forward(s step) string {
	g.result.Store(s.Result)
	ran := g.ran.Load()
	result := must.Get(g.client.CallTool(g.Context(), &mcp.CallToolParams{Name: strings.TrimPrefix(s.Tool, mcpPrefix), Arguments: s.Arguments}))
	if g.ran.Load() == ran {
		return string(must.Get(json.Marshal(result.Content)))
	}
	g.after(s, result.Content)
	return ""
}

// proxyAgent talks to a scripted model through the proxy, and keeps the history as a client does.
type proxyAgent struct {
	machine
	api      wiretest.API
	url, key string
	history  []wiretest.Message
	reply    atomic.Value // the model's next
}

func newProxyAgent(m machine, policy string, api wiretest.API) *proxyAgent {
	p := &proxyAgent{machine: m, api: api}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, fmt.Sprint(p.reply.Load()))
	}))
	m.Cleanup(model.Close)
	p.url = m.serve("--policy", policy, "--upstream", model.URL)
	return p
}

func (p *proxyAgent) start(id string) { p.key, p.history = id, nil }
func (p *proxyAgent) say(s step)      { p.history = append(p.history, s.message()) }

// propose has the model make a call, and returns the proxy's refusal.
func (p *proxyAgent) propose(s step) string {
	p.reply.Store(p.api.Reply("reply_"+s.ID, s.message()))
	reply := must.Get(p.api.Read(string(p.post(p.url+p.api.Path, p.key, p.api.Request(p.history, nil)))))
	p.history = append(p.history, reply)
	if len(reply.Calls) == 0 {
		p.say(step{Text: "I see."}) // a reply without a call ends the turn
		return "refused: " + reply.Text
	}
	p.history = append(p.history, s.resultMessage())
	return ""
}

func (p *proxyAgent) call(s step) (verdict, approval string) { return verdictOf(p.propose(s)) }

func (s step) message() wiretest.Message {
	switch {
	case s.Tool != "":
		return wiretest.Message{Role: "assistant", Calls: []wire.ToolCall{{ID: s.ID, Tool: s.Tool, Arguments: string(s.Arguments)}}}
	case s.Operator:
		return wiretest.Message{Role: "system", Text: s.Text}
	}
	return wiretest.Message{Role: "user", Text: s.Text}
}

func (s step) resultMessage() wiretest.Message {
	return wiretest.Message{Role: "tool", CallID: s.ID, Text: s.Result}
}
