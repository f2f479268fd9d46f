package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"saidwho/internal/text/jsonv"
	"saidwho/internal/text/textfile"
)

// Limits, far above any result that an agent gives its model.
const (
	maxInput  = 16 << 20
	maxValues = 200_000
)

func parseJSON(text string) (jsonv.Value, error) { return jsonv.ParseAtMost(text, maxValues) }

// A stage is the point in the agent's loop at which the hook runs.
type stage uint8

const (
	unknownStage stage = iota
	started
	prompted
	calling
	returned
	failed
	finished // the agent has given its answer
	other    // one that we have no part in
)

func stageOf(event string) stage {
	switch strings.ToLower(event) {
	case "":
		return unknownStage
	case "sessionstart":
		return started
	case "userpromptsubmit", "userpromptsubmitted", "beforeagent", "beforesubmitprompt":
		return prompted
	case "pretooluse", "preskillshellcommand", "beforetool",
		"beforeshellexecution", "beforemcpexecution", "beforereadfile":
		return calling
	case "posttooluse", "aftertool", "aftershellexecution", "aftermcpexecution":
		return returned
	case "posttoolusefailure":
		return failed
	case "stop", "afteragent", "afteragentresponse", "agentstop":
		return finished
	}
	return other
}

// An event is a hook's input. The agents differ in little but field names.
type event struct {
	agent string
	name  string
	stage stage
	body  jsonv.Value
	// powerShell is set where the agent's shell tool, whatever its name, runs PowerShell.
	powerShell bool
	// sameShell is set where one shell runs every command, so that variables last.
	sameShell bool
}

// readEvent decodes the input. Its name, if the input has none, is given.
func readEvent(input io.Reader, given string) (event, error) {
	e := event{name: given, stage: stageOf(given)}
	text, err := textfile.Read("the hook's input", input, maxInput)
	if err != nil {
		_, _ = io.CopyN(io.Discard, input, 16*maxInput) // Codex drops the reply of a hook that leaves input unread
		return e, err
	}
	if e.body, err = parseJSON(string(text)); err != nil {
		return e, fmt.Errorf("the hook's input cannot be read as JSON: %w", err)
	}
	e.name = cmp.Or(e.text("hook_event_name"), given)
	e.stage = cmp.Or(stageOf(e.name), e.guessStage())
	looksLikeCall := e.has("tool_name", "toolName") && !e.has("tool_response", "tool_output")
	if e.stage == other && looksLikeCall && e.name != "PermissionRequest" {
		e.stage = unknownStage // it may be a call, so it must not pass
	}
	switch {
	case e.stage == unknownStage:
		return e, errors.New("the hook's input names no known event")
	case e.stage != other && e.session() == "":
		return e, errors.New("the hook's input names no session")
	}
	return e, nil
}

// guessStage goes by the fields, for Copilot.
func (e event) guessStage() stage {
	switch {
	case !e.has("sessionId"):
		return unknownStage
	case e.has("toolResult"):
		return returned
	case e.has("toolName") && e.has("error"):
		return failed
	case e.has("toolName"):
		return calling
	case e.has("stopReason"):
		return finished
	case e.has("prompt"):
		return prompted
	case e.has("source"):
		return started
	}
	return unknownStage
}

// first returns the first of the named members that v has.
func first(v jsonv.Value, names ...string) jsonv.Value {
	for _, name := range names {
		if member := v.Get(name); member.Kind > jsonv.Null {
			return member
		}
	}
	return jsonv.Value{}
}

func (e event) has(names ...string) bool    { return first(e.body, names...).Kind != jsonv.Missing }
func (e event) text(names ...string) string { return first(e.body, names...).Text }

func (e event) session() string { return e.text("conversation_id", "session_id", "sessionId") }

// parent is the session that started this one, or "".
func (e event) parent() string {
	if parent := e.text("parentAgentId", "parent_agent_id"); parent != e.session() {
		return parent
	}
	return ""
}

// root is the folder that the agent was started in.
func (e event) root() string {
	if roots := e.body.Get("workspace_roots").Items; len(roots) > 0 {
		if root := roots[0].Text; len(root) > 2 && root[0] == '/' && root[2] == ':' { // as in /c:/src
			return root[1:]
		}
		return roots[0].Text
	}
	return e.text("cwd")
}

// beginsConversation reports whether the agent says that the conversation has no past. A prompt never says so:
// "Go on" looks the same at the start as after the state was lost.
func (e event) beginsConversation() bool {
	isNew := slices.Contains([]string{"startup", "new", "clear"}, e.text("source"))
	return e.stage == started && (isNew || e.agent == "cursor") // Cursor reports only new ones
}
