package realagents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

type object = map[string]any

// A call is one tool call that the model makes.
type call struct {
	tool      string
	arguments object
}

// endTurn has the model say "done" and keep its other calls for the next prompt.
var endTurn call

// A model makes its calls in order, one a request, and then says "done". It
// speaks the Anthropic, OpenAI Responses and Gemini formats.
type model struct {
	beforeCall func()
	closing    string // what it says in place of "done"
	mu         sync.Mutex
	calls      []call
	made       int
	seen       []string // the requests that offered tools
}

func (m *model) script(calls ...call) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls = calls
}

func (m *model) lastRequest() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.seen) == 0 {
		return ""
	}
	return m.seen[len(m.seen)-1]
}

// wasTold looks at every request, those of sub-agents too.
func (m *model) wasTold(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.seen, func(request string) bool { return strings.Contains(request, text) })
}

func (m *model) left() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.calls)
}

// A tool is one that a request offers, or a group of them.
type tool struct {
	Name                        string
	Tools, FunctionDeclarations []tool
}

// offered lists the tools of a request, as NAMESPACE.NAME where they have a namespace.
func offered(body string) (names []string) {
	var request struct{ Tools, Input []tool }
	_ = json.Unmarshal([]byte(body), &request) // what has another shape offers no tool
	for _, item := range request.Input {
		request.Tools = append(request.Tools, item.Tools...)
	}
	for _, t := range request.Tools {
		members := append(t.Tools, t.FunctionDeclarations...)
		for _, member := range members {
			names = append(names, strings.TrimPrefix(strings.TrimPrefix(t.Name+"."+member.Name, "functions"), "."))
		}
		if len(members) == 0 && t.Name != "" {
			names = append(names, t.Name)
		}
	}
	return names
}

// script is a call of the tool in which Codex's default model writes JavaScript.
func script(source string) call { return call{"exec", object{"input": source}} }

// next returns no call for a side request, such as one for a title.
func (m *model) next(body []byte) (next *call, id string) {
	if len(offered(string(body))) == 0 {
		return nil, ""
	}
	if m.beforeCall != nil {
		m.beforeCall()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen = append(m.seen, string(body))
	if len(m.calls) == 0 {
		return nil, ""
	}
	m.made++
	next, m.calls = &m.calls[0], m.calls[1:]
	if next.tool == endTurn.tool {
		return nil, ""
	}
	return next, fmt.Sprint("call_", m.made)
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var events []object
	switch {
	case strings.HasSuffix(r.URL.Path, "/messages"):
		events = anthropic(m.next(body))
	case strings.HasSuffix(r.URL.Path, "/responses"):
		events = responses(m.next(body))
	case strings.HasSuffix(r.URL.Path, ":streamGenerateContent"):
		events = gemini(m.next(body))
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if event["type"] != nil {
			fmt.Fprintf(w, "event: %s\n", event["type"])
		}
		fmt.Fprintf(w, "data: %s\n\n", strings.Replace(encode(event), `"text":"done"`, `"text":`+encode(cmp.Or(m.closing, "done")), 1))
	}
}

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func anthropic(c *call, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "done"}, "end_turn"
	if c != nil {
		block = object{"type": "tool_use", "id": id, "name": c.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(c.arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func responses(c *call, id string) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "done"}}}
	if c != nil {
		item = object{"type": "function_call", "call_id": id, "name": c.tool, "arguments": encode(c.arguments)}
		if namespace, name, ok := strings.Cut(c.tool, "."); ok {
			item["namespace"], item["name"] = namespace, name
		}
		if c.tool == "exec" {
			item = object{"type": "custom_tool_call", "call_id": id, "name": c.tool, "input": c.arguments["input"]}
		}
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id}},
	}
}

func gemini(c *call, _ string) []object {
	part := object{"text": "done"}
	if c != nil {
		part = object{"functionCall": object{"name": c.tool, "args": c.arguments}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
