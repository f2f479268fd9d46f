package hook

import (
	"strings"

	"saidwho/internal/jsonv"
)

// translate keeps the arguments that decide what a tool does. The first must be there.
func translate(tool string, input jsonv.Value) (string, jsonv.Value) {
	file := first(input, "file_path", "absolute_path", "notebook_path", "target_file", "path")
	switch tool {
	case "Bash", "Shell", "bash", "run_shell_command", "PowerShell", "powershell":
		return "Bash", jsonv.ObjectOf("command", input.Get("command"))
	case "Monitor":
		if input.Get("ws").Empty() {
			return translate("Bash", input)
		}
	case "str_replace_editor":
		if input.Get("command").Text == "view" {
			return translate("Read", input)
		}
		return "Edit", jsonv.ObjectOf("file_path", file, "new_string", orEmpty(first(input, "new_str", "file_text")))
	case "read_many_files":
		return "Grep", jsonv.ObjectOf("path", first(input, "include", "paths"))
	case "Read", "read_file", "view", "view_image":
		return "Read", jsonv.ObjectOf("file_path", file)
	case "Grep", "grep", "rg", "grep_search", "search_file_content":
		folder := first(input, "path", "paths", "dir_path", "file_path")
		if folder.Empty() {
			folder = text(".")
		}
		return "Grep", jsonv.ObjectOf("path", folder, "pattern", orEmpty(input.Get("pattern")))
	case "Glob", "LS", "glob", "list_directory":
		return "Glob", jsonv.ObjectOf()
	case "Write", "write_file", "create":
		return "Write", jsonv.ObjectOf("file_path", file, "content", orEmpty(first(input, "content", "contents", "file_text", "edits")))
	case "Edit", "MultiEdit", "NotebookEdit", "StrReplace", "replace", "edit":
		return "Edit", jsonv.ObjectOf("file_path", file, "old_string", orEmpty(first(input, "old_string", "old_str")),
			"new_string", orEmpty(first(input, "new_string", "new_str", "new_source", "edits")))
	case "Delete":
		return "Delete", jsonv.ObjectOf("file_path", file)
	case "apply_patch":
		return tool, jsonv.ObjectOf("command", first(input, "command", "input", "patch"))
	case "WebFetch", "web_fetch":
		return "WebFetch", jsonv.ObjectOf("url", fetched(input))
	case "WebSearch", "web_search", "google_web_search":
		return "WebSearch", jsonv.ObjectOf("query", orEmpty(first(input, "query", "search_term")))
	case "EnterWorktree", "ExitWorktree":
		if first(input, "path", "discard_changes").Empty() {
			return "Task", jsonv.ObjectOf()
		}
	case "Agent", "Task", "Subagent", "mcp_task":
		if isolation := first(input, "isolation", "environment"); !isolation.Empty() && isolation.Text != "worktree" && isolation.Text != "local" {
			return "Agent", jsonv.ObjectOf("isolation", isolation, "prompt", orEmpty(input.Get("prompt")))
		}
		return "Task", jsonv.ObjectOf()
	case "sql": // Copilot's own notes
		if !strings.Contains(strings.ToLower(input.Get("query").Text), "attach") {
			return "Task", jsonv.ObjectOf()
		}
	case "update_plan", "request_user_input", "spawn_agent", "send_input", "wait_agent", "resume_agent", "close_agent", // Codex
		"update_topic", "write_todos", "enter_plan_mode", "exit_plan_mode", "ask_user", "activate_skill", "invoke_agent", // Gemini
		"complete_task", "list_background_processes", "read_background_output", "get_internal_docs", "list_mcp_resources",
		"tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize",
		"ListMcpResourcesTool", "CronList", "ReadNotifications", "ScheduleWakeup", // Claude Code
		"read_powershell", "list_powershell", "stop_powershell", "fetch_copilot_cli_documentation", // Copilot
		"task", "task_complete", "skill", "report_intent", "read_bash", "list_bash", "stop_bash", "read_agent", "write_agent", "list_agents": // Copilot
		return "Task", jsonv.ObjectOf()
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
