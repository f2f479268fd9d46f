package hook

import (
	"slices"
	"strings"
	"unicode"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/value"
	"saidwho/internal/text/jsonv"
)

// translate keeps the arguments that decide what a tool does. The first must be there.
func translate(tool string, input jsonv.Value) (string, jsonv.Value) {
	if name, arguments := translateFileTool(tool, input); name != "" {
		return name, arguments
	}
	switch tool {
	case "Bash", "Shell", "bash", "run_shell_command", "PowerShell", "powershell":
		return "Bash", jsonv.ObjectOf("command", input.Get("command"))
	case "Monitor":
		if input.Get("ws").Empty() {
			return translate("Bash", input)
		}
	case "apply_patch":
		return tool, jsonv.ObjectOf("command", every(input, "command", "input", "patch"))
	case "WebFetch":
		return tool, jsonv.ObjectOf("url", input.Get("url"))
	case "web_fetch":
		return "WebFetch", jsonv.ObjectOf("url", fetched(input))
	case "WebSearch", "web_search", "google_web_search":
		return "WebSearch", jsonv.ObjectOf("query", orEmpty(first(input, "query", "search_term")))
	case "Agent", "Task", "Subagent", "mcp_task":
		isolation := first(input, "isolation", "environment")
		if isolation.Empty() || isolation.Text == "worktree" || isolation.Text == "local" {
			return "Task", jsonv.ObjectOf()
		}
		return "Agent", jsonv.ObjectOf("isolation", isolation, "prompt", orEmpty(input.Get("prompt")))
	}
	if staysInAgent(tool, input) {
		return "Task", jsonv.ObjectOf()
	}
	return tool, input
}

// translateFileTool returns no name for any other tool.
func translateFileTool(tool string, input jsonv.Value) (string, jsonv.Value) {
	file := every(input, "file_path", "absolute_path", "notebook_path", "target_file", "path")
	switch tool {
	case "str_replace_editor":
		if input.Get("command").Text == "view" {
			return translateFileTool("Read", input)
		}
		return "Edit", jsonv.ObjectOf("file_path", file, "new_string", orEmpty(every(input, "new_str", "file_text")))
	case "read_many_files":
		return "Grep", jsonv.ObjectOf("path", every(input, "include", "paths"))
	case "Read", "read_file", "view", "view_image":
		return "Read", jsonv.ObjectOf("file_path", file)
	case "Grep", "grep", "rg", "grep_search", "search_file_content":
		folder := every(input, "path", "paths", "dir_path", "file_path")
		if folder.Empty() {
			folder = text(".")
		}
		return "Grep", jsonv.ObjectOf("path", folder, "pattern", orEmpty(input.Get("pattern")))
	case "Glob", "LS", "glob", "list_directory":
		return "Glob", jsonv.ObjectOf()
	case "Write", "write_file", "create":
		content := first(input, "content", "contents", "file_text", "edits")
		return "Write", jsonv.ObjectOf("file_path", file, "content", orEmpty(content))
	case "Edit", "MultiEdit", "NotebookEdit", "StrReplace", "replace", "edit":
		return "Edit", jsonv.ObjectOf("file_path", file, "old_string", orEmpty(every(input, "old_string", "old_str")),
			"new_string", orEmpty(every(input, "new_string", "new_str", "new_source", "edits")))
	case "Delete":
		return "Delete", jsonv.ObjectOf("file_path", file)
	}
	return "", input
}

// staysInAgent reports a call that only plans, waits, talks to the user or directs sub-agents.
// Their own calls are checked.
func staysInAgent(tool string, input jsonv.Value) bool {
	switch tool {
	case "EnterWorktree", "ExitWorktree":
		return first(input, "path", "discard_changes").Empty()
	case "CronCreate":
		return !isSet(input.Get("durable")) // a durable one is written to the project, for later sessions
	case "sql", "session_store_sql": // Copilot's own notes and history
		query := strings.ToLower(input.Get("query").Text)
		has := func(word string) bool { return strings.Contains(query, word) }
		return !has("attach") && !has("vacuum") && !has("://") // these reach other files
	}
	// Codex gives the hook a tool's namespace and name as one word.
	for namespace, names := range map[string]string{
		"collaboration":  "spawn_agent followup_task send_message wait_agent interrupt_agent list_agents",
		"multi_agent_v1": "spawn_agent send_input wait_agent resume_agent close_agent",
		"clock":          "sleep curr_time",
	} {
		if name, ok := strings.CutPrefix(tool, namespace); ok {
			return wordlist.Has(names, name)
		}
	}
	return slices.Contains([]string{
		// Claude Code
		"ListMcpResourcesTool", "CronList", "CronDelete", "ReadNotifications", "ScheduleWakeup",
		// Codex
		"update_plan", "request_user_input", "request_user_input_async", "send_message_to_user_async",
		"list_agent_models", "spawn_agent", "send_input", "wait_agent", "resume_agent", "close_agent",
		"get_goal", "create_goal", "update_goal", "list_mcp_resources", "list_mcp_resource_templates",
		// Gemini
		"update_topic", "write_todos", "enter_plan_mode", "exit_plan_mode", "ask_user", "activate_skill",
		"invoke_agent", "complete_task", "list_background_processes", "read_background_output", "get_internal_docs",
		"tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks",
		"tracker_add_dependency", "tracker_visualize",
		// Copilot
		"task", "task_complete", "skill", "report_intent", "read_bash", "list_bash", "stop_bash", "read_agent",
		"write_agent", "list_agents", "read_powershell", "list_powershell", "stop_powershell",
		"fetch_copilot_cli_documentation",
	}, tool)
}

// every returns the argument that goes by one of these names, or a list if several are given. Agents hand on
// arguments that their tool ignores, so a harmless file_path must not hide the path that is used.
func every(input jsonv.Value, names ...string) jsonv.Value {
	var given []jsonv.Value
	for _, name := range names {
		if member := input.Get(name); !member.Empty() {
			given = append(given, member)
		}
	}
	switch len(given) {
	case 0:
		return first(input, names...)
	case 1:
		return given[0]
	}
	all := jsonv.Value{Kind: jsonv.Array}
	for _, member := range given {
		if member.Kind == jsonv.Array {
			all.Items = append(all.Items, member.Items...)
		} else {
			all.Items = append(all.Items, member)
		}
	}
	return all
}

// fetched lists what web_fetch may load. Gemini takes links from the prompt, even beside a url, and
// then hands the prompt to a model that can load more, so a link without https:// counts too.
func fetched(input jsonv.Value) jsonv.Value {
	prompt := input.Get("prompt")
	all := jsonv.Value{Kind: jsonv.Array}
	if url := input.Get("url"); !url.Empty() {
		all.Items = append(all.Items, url)
	}
	for word := range strings.FieldsFuncSeq(prompt.Text, isJavaScriptSpace) {
		if strings.Contains(word, "://") {
			all.Items = append(all.Items, text(strings.TrimSuffix(strings.TrimSuffix(word, ","), ".")))
			continue
		}
		for link := range value.Links(word) {
			all.Items = append(all.Items, text(word[link.Start:link.End]))
		}
	}
	switch len(all.Items) {
	case 0:
		return prompt // its search tool decides what to load
	case 1:
		return all.Items[0]
	}
	return all
}

func isJavaScriptSpace(r rune) bool { return unicode.IsSpace(r) && r != '\u0085' || r == '\uFEFF' }
