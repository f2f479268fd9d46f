package hook

import (
	"slices"
	"strings"

	"saidwho/internal/text/jsonv"
)

// switched returns those of a project's settings files that this call must not write, since
// they would then hold something that switches hooks off or takes them to another state.
func (e event) switched(files []string) []string {
	if e.stage != calling {
		return nil
	}
	input := first(e.body, "tool_input", "toolArgs", "command")
	if isSwitch(strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(string(input.Append(nil)))) {
		return files
	}
	c, err := e.call()
	if err != nil || c.Tool != "Edit" {
		return nil
	}
	edit, _ := jsonv.Parse(string(c.Arguments)) // we wrote it
	old, replacement := edit.Get("old_string").Text, edit.Get("new_string")
	return slices.DeleteFunc(files, func(file string) bool {
		// Agents match loosely where they find no exact match, and differ on which matches they replace.
		before := smallFile(file)
		exact := replacement.Kind == jsonv.String && (before == "" && old == "" || old != "" && strings.Count(before, old) == 1)
		return exact && !isSwitch(strings.Replace(before, old, replacement.Text, 1))
	})
}

func isSwitch(settings string) bool {
	settings = strings.Join(strings.Fields(strings.ToLower(settings)), "")
	return slices.ContainsFunc([]string{
		"disableallhooks", "hooksconfig", "hooks=false", `hooks"=false`, "hooks'=false", `\u00`,
		"saidwho_", "xdg_state_home", `"home":`, "claude_code_shell", "claude_code_simple", "bash_env",
	}, func(word string) bool { return strings.Contains(settings, word) })
}
