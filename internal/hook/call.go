package hook

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"saidwho"
	"saidwho/internal/jsonv"
	"saidwho/internal/parts"
)

// call translates a tool call. Every agent's own tools become those of Claude
// Code, so that one policy serves all, and an MCP tool becomes mcp__SERVER__TOOL.
func (e event) call() (saidwho.Call, error) {
	tool, input := e.text("tool_name", "toolName"), first(e.body, "tool_input", "toolArgs")
	switch e.name {
	case "beforeShellExecution", "afterShellExecution":
		tool, input = "Bash", e.body
	case "beforeReadFile":
		tool, input = "Read", e.body
	}
	if input.Kind == jsonv.String {
		if parsed, err := parseJSON(input.Text); err == nil {
			input = parsed
		} else if tool == "apply_patch" {
			input = object("input", input)
		}
	}
	switch {
	case tool == "":
		return saidwho.Call{}, errors.New("the hook's input names no tool")
	case input.Kind == jsonv.Missing:
		input = object()
	case input.Kind != jsonv.Object:
		return saidwho.Call{}, fmt.Errorf("the arguments of %s are not a JSON object", tool)
	}
	call := saidwho.Call{Tool: e.mcpName(tool), Dir: cmp.Or(e.text("cwd"), e.root())}
	if call.Tool == "" {
		name, arguments := translate(tool, input)
		if len(arguments.Items) > 0 && arguments.Items[0].Kind == jsonv.Missing {
			return call, fmt.Errorf("the call to %s has no %s", tool, arguments.Items[0].Key)
		}
		if name == "Bash" {
			call.Dir = joined(call.Dir, first(input, "dir_path", "directory", "working_directory", "workdir", "cwd").Text)
			arguments = e.shellArguments(tool, arguments.Items[0])
		}
		call.Tool, input = name, arguments
	}
	call.Arguments = input.Append(nil)
	return call, nil
}

func (e event) shellArguments(tool string, command jsonv.Value) jsonv.Value {
	if command.Kind == jsonv.String && (e.powerShell || strings.EqualFold(tool, "PowerShell")) {
		command = text(asBash(command.Text))
	}
	if e.sameShell {
		return object("command", command, parts.SameShell, true)
	}
	return object("command", command)
}

func joined(dir, name string) string {
	if name == "" || filepath.IsAbs(name) || os.IsPathSeparator(name[0]) {
		return cmp.Or(name, dir)
	}
	return filepath.Join(dir, name)
}

// mcpName returns "" for one of the agent's own tools.
func (e event) mcpName(tool string) string {
	context := e.body.Get("mcp_context")
	name, prefixed := strings.CutPrefix(tool, "MCP:")
	switch {
	case strings.HasPrefix(tool, "mcp__"):
		return tool
	case context.Kind == jsonv.Object:
		return "mcp__" + context.Get("server_name").Text + "__" + cmp.Or(context.Get("tool_name").Text, tool)
	case prefixed || strings.HasSuffix(e.name, "MCPExecution"):
		return "mcp__" + cmp.Or(e.text("mcp_server_name"), "server") + "__" + name
	}
	return ""
}

// translate keeps the arguments that decide what a tool does. The first must be there.
func translate(tool string, input jsonv.Value) (string, jsonv.Value) {
	file := first(input, "file_path", "absolute_path", "notebook_path", "target_file", "path")
	switch tool {
	case "Bash", "Shell", "bash", "run_shell_command", "PowerShell", "powershell":
		return "Bash", object("command", input.Get("command"))
	case "Monitor":
		if input.Get("ws").Empty() {
			return translate("Bash", input)
		}
	case "str_replace_editor":
		if input.Get("command").Text == "view" {
			return translate("Read", input)
		}
		return "Edit", object("file_path", file, "new_string", orEmpty(first(input, "new_str", "file_text")))
	case "read_many_files":
		return "Grep", object("path", first(input, "include", "paths"))
	case "Read", "read_file", "view", "view_image":
		return "Read", object("file_path", file)
	case "Grep", "grep", "rg", "grep_search", "search_file_content":
		folder := first(input, "path", "paths", "dir_path", "file_path")
		if folder.Empty() {
			folder = text(".")
		}
		return "Grep", object("path", folder, "pattern", orEmpty(input.Get("pattern")))
	case "Glob", "LS", "glob", "list_directory":
		return "Glob", object()
	case "Write", "write_file", "create":
		return "Write", object("file_path", file, "content", orEmpty(first(input, "content", "contents", "file_text", "edits")))
	case "Edit", "MultiEdit", "NotebookEdit", "StrReplace", "replace", "edit":
		return "Edit", object("file_path", file, "old_string", orEmpty(first(input, "old_string", "old_str")),
			"new_string", orEmpty(first(input, "new_string", "new_str", "new_source", "edits")))
	case "Delete":
		return "Delete", object("file_path", file)
	case "apply_patch":
		return tool, object("command", first(input, "command", "input", "patch"))
	case "WebFetch", "web_fetch":
		return "WebFetch", object("url", fetched(input))
	case "WebSearch", "web_search", "google_web_search":
		return "WebSearch", object("query", orEmpty(first(input, "query", "search_term")))
	case "EnterWorktree", "ExitWorktree":
		if first(input, "path", "discard_changes").Empty() {
			return "Task", object()
		}
	case "Agent", "Task", "Subagent", "mcp_task":
		if isolation := first(input, "isolation", "environment"); !isolation.Empty() && isolation.Text != "worktree" && isolation.Text != "local" {
			return "Agent", object("isolation", isolation, "prompt", orEmpty(input.Get("prompt")))
		}
		return "Task", object()
	case "sql": // Copilot's own notes
		if !strings.Contains(strings.ToLower(input.Get("query").Text), "attach") {
			return "Task", object()
		}
	case "update_plan", "request_user_input", "spawn_agent", "send_input", "wait_agent", "resume_agent", "close_agent", // Codex
		"update_topic", "write_todos", "enter_plan_mode", "exit_plan_mode", "ask_user", "activate_skill", "invoke_agent", // Gemini
		"complete_task", "list_background_processes", "read_background_output", "get_internal_docs", "list_mcp_resources",
		"tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize",
		"ListMcpResourcesTool", "CronList", "ReadNotifications", "ScheduleWakeup", // Claude Code
		"read_powershell", "list_powershell", "stop_powershell", "fetch_copilot_cli_documentation", // Copilot
		"task", "task_complete", "skill", "report_intent", "read_bash", "list_bash", "stop_bash", "read_agent", "write_agent", "list_agents": // Copilot
		return "Task", object()
	}
	return tool, input
}

// fetched finds what a fetch will load. Gemini takes the links from a prompt.
func fetched(input jsonv.Value) jsonv.Value {
	prompt := input.Get("prompt")
	if url := input.Get("url"); url.Kind != jsonv.Missing || prompt.Kind == jsonv.Missing {
		return url
	}
	all := jsonv.Value{Kind: jsonv.Array}
	for word := range strings.FieldsSeq(prompt.Text) {
		if strings.Contains(word, "://") {
			all.Items = append(all.Items, text(strings.TrimRight(word, ".,")))
		}
	}
	if len(all.Items) == 0 {
		return prompt // its search tool decides what to load
	}
	return all
}

func text(s string) jsonv.Value { return jsonv.Value{Kind: jsonv.String, Text: s} }

func orEmpty(v jsonv.Value) jsonv.Value {
	if v.Kind == jsonv.Missing {
		return text("")
	}
	return v
}

// object builds an object from keys and their values: strings, booleans or JSON values.
func object(pairs ...any) jsonv.Value {
	v := jsonv.Value{Kind: jsonv.Object}
	for i := 0; i < len(pairs); i += 2 {
		var member jsonv.Value
		switch given := pairs[i+1].(type) {
		case string:
			member = text(given)
		case bool:
			member = jsonv.Value{Kind: jsonv.Bool, Text: fmt.Sprint(given)}
		case jsonv.Value:
			member = given
		}
		member.Key, _ = pairs[i].(string)
		v.Items = append(v.Items, member)
	}
	return v
}
