package install

import (
	"os"
	"strings"
	"testing"

	"saidwho/internal/text/jsonv"
)

func TestHooksOfAnEarlierVersionCountButNeedInit(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	agent := Agents(home)[0]
	if err := os.MkdirAll(agent.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	const entry = `[{"hooks": [{"type": "command", "command": "/bin/saidwho hook claude-code"}]}]`
	handlers, _ := jsonv.Parse(entry)
	var hooks []any
	for event := range strings.FieldsSeq("SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure") {
		hooks = append(hooks, event, handlers)
	}
	settings := jsonv.ObjectOf("hooks", jsonv.ObjectOf(hooks...))
	if err := os.WriteFile(agent.File, settings.Append(nil), 0o600); err != nil {
		t.Fatal(err)
	}
	if !Installed(agent.Name) {
		t.Error("the hooks do not count as installed")
	}
	if err := agent.Examine(t.Context(), home); err == nil || !strings.Contains(err.Error(), "run init again") {
		t.Errorf("got %v", err)
	}
}
