package hook

import (
	"context"
	"maps"
	"slices"
	"strings"

	"saidwho/internal/policy"
)

// spelt returns what an agent calls the tool mcp__SERVER__TOOL. The tool read.note of my-files is
// mcp__my-files__read_note to Claude Code, mcp__my_files__read_note to Codex, and my-files-read-note to Copilot.
// The others give the real names.
func spelt(agent, tool string) string {
	kept, substitute := "_-", '_'
	switch agent {
	case "claude-code":
	case "codex":
		kept = "_"
	case "copilot":
		tool, substitute = strings.Replace(strings.TrimPrefix(tool, "mcp__"), "__", "-", 1), '-'
	default:
		return tool
	}
	return strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.ContainsRune(kept, c) {
			return c
		}
		return substitute
	}, tool)
}

// findMCPTool works back from that name to the real one, among those that the gateways and the policy know.
func (r *run) findMCPTool(ctx context.Context) error {
	called := r.event.text("tool_name", "toolName")
	if !strings.HasPrefix(called, "mcp__") && (r.Agent != "copilot" || !strings.Contains(called, "-")) {
		return nil
	}
	known, err := r.desk().Tools(ctx)
	if err != nil {
		return err
	}
	var servers []string
	for _, action := range slices.Sorted(maps.Keys(policy.Of(r.guard.Policy()).Actions)) {
		if server, tool, ok := strings.Cut(action, "/"); ok && !strings.Contains(server, "*") {
			servers = append(servers, "mcp__"+server+"__")
			if !strings.Contains(tool, "*") {
				known = append(known, "mcp__"+server+"__"+tool)
			}
		}
	}
	if i := slices.IndexFunc(known, func(tool string) bool { return spelt(r.Agent, tool) == called }); i >= 0 {
		r.tool = known[i]
		return nil
	}
	// A rule such as my-files/* gives only the server.
	// To Copilot, my-files-read could also be of a server "my", so the longest name wins.
	slices.SortStableFunc(servers, func(a, b string) int { return len(b) - len(a) })
	for _, server := range servers {
		if tool, ok := strings.CutPrefix(called, spelt(r.Agent, server)); ok {
			r.tool = server + tool
			break
		}
	}
	return nil
}
