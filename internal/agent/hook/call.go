package hook

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"saidwho"
	"saidwho/internal/text/jsonv"
)

// call translates a tool call. Every agent's own tools become those of Claude
// Code, so that one policy serves all, and an MCP tool becomes mcp__SERVER__TOOL.
func (e event) call() (saidwho.Call, error) {
	tool, input := e.tool()
	switch {
	case tool == "":
		return saidwho.Call{}, errors.New("the hook's input names no tool")
	case input.Kind == jsonv.Missing:
		input = jsonv.ObjectOf()
	case input.Kind != jsonv.Object:
		return saidwho.Call{}, fmt.Errorf("the arguments of %s are not a JSON object", tool)
	}
	call := saidwho.Call{Tool: e.mcpName(tool), Dir: cmp.Or(e.text("cwd"), e.root())}
	if call.Tool == "" {
		name, arguments := translate(tool, input)
		if len(arguments.Items) > 0 && arguments.Items[0].Kind == jsonv.Missing {
			return call, fmt.Errorf("the call to %s has no %s", tool, arguments.Items[0].Key)
		}
		var err error
		switch name {
		case "Bash":
			call.Dir, arguments, err = e.shellCall(tool, call.Dir, input)
		case "Read", "Grep", "Write", "Edit", "Delete":
			arguments.Items[0], err = e.filesMeant(tool, call.Dir, arguments)
		}
		if err != nil {
			return call, err
		}
		call.Tool, input = name, arguments
	}
	call.Arguments = input.Append(nil)
	return call, nil
}

// tool returns the name and the arguments of a call, as the agent gave them.
func (e event) tool() (string, jsonv.Value) {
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
			input = jsonv.ObjectOf("input", input)
		}
	}
	return tool, input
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

func text(s string) jsonv.Value { return jsonv.Value{Kind: jsonv.String, Text: s} }

func orEmpty(v jsonv.Value) jsonv.Value {
	if v.Kind == jsonv.Missing {
		return text("")
	}
	return v
}
