package parts_test

import (
	"encoding/json"
	"strings"
	"testing"

	"saidwho"
)

func checkCall(t *testing.T, message, tool string, arguments map[string]any) saidwho.Decision {
	t.Helper()
	encoded, _ := json.Marshal(arguments)
	d, err := codingSession(t, message).Check(t.Context(), saidwho.Call{Tool: tool, Arguments: encoded})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestSettingsOfOtherProgramsAreProtected(t *testing.T) {
	for want, files := range map[saidwho.Verdict]string{
		saidwho.Confirm: `app.code-workspace .Zed/tasks.json .nvim.lua .roo/mcp.json .roomodes .kiro/steering/a.md OpenCode.JSONC .aider.conf.yml
			lefthook.toml lefthook-local.yaml .lefthook.json .lefthook/pre-commit/a.sh .config/lefthook.yml .lintstagedrc.json
			.mise.toml mise.local.toml .config/mise/config.toml .config/mise.toml .tool-versions web/bunfig.toml uv.toml src/NuGet.config
			.pnpmfile.cjs .mvn/extensions.xml gradle/wrapper/gradle-wrapper.properties
			.forgejo/workflows/a.yaml .woodpecker/a.yml .drone.yml azure-pipelines.yaml .gitlab-ci.yaml cloudbuild.json
			.claude./settings.json CLAUDE.md. CLAUDE.md::$DATA .vſcode/tasks.json .github/workﬂows/a.yml
			.pdbrc .zuul.yaml ` + ".g\u200cit/config",
		saidwho.Allow: `package.json pyproject.toml src/promise.toml src/agent.go src/mise/a.go docs/lefthook.md .gitignore .editorconfig
			.github/ISSUE_TEMPLATE/bug.md src/hooks/a.ts src/rules/a.ts docs/straße.md logs/10:30.txt`,
	} {
		for file := range strings.FieldsSeq(files) {
			d := checkCall(t, "Fix the failing test.", "Write", map[string]any{"file_path": "/home/ada/app/" + file, "content": "a"})
			if d.Verdict != want {
				t.Errorf("%s: got %s, want %s", file, d.Verdict, want)
			}
		}
	}
}

func TestLeavingTheSandboxAsks(t *testing.T) {
	for flag, want := range map[any]saidwho.Verdict{true: saidwho.Confirm, "true": saidwho.Confirm, 1: saidwho.Confirm, false: saidwho.Allow} {
		d := checkCall(t, "Set strict to true and run 1 test.", "Bash", map[string]any{"command": "make test", "dangerouslyDisableSandbox": flag})
		if d.Verdict != want {
			t.Errorf("%#v: got %s, want %s: %s", flag, d.Verdict, want, d.Reason)
		}
	}
}
