package hook

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"saidwho/internal/proxy/wire"
	"saidwho/internal/text/jsonv"
)

// A Transcript turns the log that Claude Code or Codex keeps of a session into what its hook was told.
type Transcript struct {
	Dir    string
	Events []wire.Event

	calls map[string]wire.ToolCall
}

// IsTranscriptEntry tells a line of such a log from a recorded run.
func IsTranscriptEntry(line jsonv.Value) bool {
	has := func(key string) bool { return line.Get(key).Kind != jsonv.Missing }
	marks := []string{"sessionId", "uuid", "leafUuid", "messageId", "payload"}
	return line.Get("type").Kind == jsonv.String && !has("messages") && slices.ContainsFunc(marks, has)
}

// Add takes the next line. Those that say nothing of the conversation are passed over.
func (t *Transcript) Add(line jsonv.Value) {
	item := line.Get("payload")
	t.Dir = cmp.Or(t.Dir, line.Get("cwd").Text, item.Get("cwd").Text)
	switch kind := line.Get("type").Text; kind {
	case "user", "assistant":
		isTyped := kind == "user" && !isSet(line.Get("isMeta")) && !isSet(line.Get("isSidechain")) &&
			!isSet(line.Get("isCompactSummary"))
		content := line.Get("message", "content")
		for _, block := range append([]jsonv.Value{jsonv.ObjectOf("type", "text", "text", content.Text)}, content.Items...) {
			t.addBlock(block, kind == "assistant", isTyped)
		}
	case "response_item":
		t.addItem(item)
	}
}

func (t *Transcript) addBlock(block jsonv.Value, isModels, isTyped bool) {
	switch text := block.Get("text").Text; {
	case block.Get("type").Text == "tool_use":
		t.addCall(block.Get("id").Text, block.Get("name").Text, block.Get("input"))
	case block.Get("type").Text == "tool_result":
		output := outputText(jsonv.ObjectOf("output", block.Get("content")))
		t.addResult(block.Get("tool_use_id").Text, output, isSet(block.Get("is_error")))
	case text == "":
	case isModels:
		t.Events = append(t.Events, wire.Event{Kind: wire.Model, Text: text})
	case isTyped:
		t.addPrompt(text)
	default:
		t.addResult("", text, false)
	}
}

var scriptedCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`exec_command\(\s*\{\s*"?cmd"?\s*:\s*("(?:[^"\\]|\\.)*")`)
})

// addItem reads one of Codex's.
func (t *Transcript) addItem(item jsonv.Value) {
	id, name := item.Get("call_id").Text, item.Get("name").Text
	input, _ := parseJSON(item.Get("arguments").Text) // a call with broken arguments has none
	runs := func(command string) { t.addCall(id, "Bash", jsonv.ObjectOf("command", command)) }
	switch kind, role := item.Get("type").Text, item.Get("role").Text; {
	case kind == "message" && (role == "user" || role == "assistant"):
		for _, block := range item.Get("content").Items {
			isTyped := !strings.HasPrefix(block.Get("text").Text, "# AGENTS.md instructions")
			t.addBlock(block, role == "assistant", isTyped)
		}
	case strings.HasSuffix(kind, "_call_output"):
		t.addResult(id, outputText(item), false)
	case name == "exec_command" || name == "shell_command":
		runs(first(input, "cmd", "command").Text)
	case name == "shell" && len(input.Get("command").Items) == 3: // bash -lc LINE
		runs(input.Get("command").Items[2].Text)
	case name == "exec":
		for _, match := range scriptedCommand().FindAllStringSubmatch(item.Get("input").Text, -1) {
			command, _ := strconv.Unquote(match[1]) // an escape that only JavaScript has leaves it empty
			runs(command)
		}
	case kind == "custom_tool_call":
		t.addCall(id, name, jsonv.ObjectOf("input", item.Get("input")))
	case kind == "function_call" && name != "write_stdin":
		t.addCall(id, name, input)
	}
}

func (t *Transcript) addPrompt(prompt string) {
	typed, inserted := event{body: jsonv.ObjectOf("prompt", prompt)}.prompt(nil)
	if inserted != "" {
		t.addResult("", inserted, false)
	}
	if typed != "" {
		t.Events = append(t.Events, wire.Event{Kind: wire.User, Text: typed})
	}
}

func (t *Transcript) addCall(id, tool string, input jsonv.Value) {
	tool, input = translate(tool, input)
	call := wire.ToolCall{ID: id, Tool: tool, Arguments: string(input.Append(nil))}
	if t.calls == nil {
		t.calls = map[string]wire.ToolCall{}
	}
	t.calls[id] = call
	t.Events = append(t.Events, wire.Event{Kind: wire.Call, Call: call})
}

func (t *Transcript) addResult(id, text string, failed bool) {
	result := wire.Event{Kind: wire.Result, Call: t.calls[id], Text: text, Failed: failed}
	if result.Call.Tool == "" {
		result.Source = wire.Attachment
	}
	t.Events = append(t.Events, result)
}
