package install

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saidwho/internal/agent/configfile"
	"saidwho/internal/storage/backend"
)

// newHome makes a home folder with these files the user's.
func newHome(t *testing.T, files map[string]string) string {
	home := t.TempDir()
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "SAIDWHO_HOME", claudePrefix} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for name, content := range files {
		write(t, filepath.Join(home, name), content)
	}
	return home
}

func write(t *testing.T, path, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func filesIn(home string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(home), ".", func(name string, entry fs.DirEntry, _ error) error {
		if content, err := os.ReadFile(filepath.Join(home, name)); err == nil {
			files[name] = string(content)
		}
		return nil
	})
	return files
}

// saver returns what saves a plan, and reports whether that changed anything.
func saver(t *testing.T) func([]configfile.Change, error) bool {
	return func(changes []configfile.Change, err error) (changed bool) {
		t.Helper()
		for _, change := range changes {
			if err == nil && change.Diff() != "" {
				changed, err = true, change.Save()
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		return changed
	}
}

func TestUndoRestoresEveryByte(t *testing.T) {
	limits := Limits{Hidden: []string{"/state", "/keys"}, ReadOnly: []string{"AGENTS.md"}}
	for name, before := range map[string]map[string]string{
		"no files": {},
		"the user's own": {
			".claude/settings.json": "{\r\n\t\"env\": {},\r\n\t\"hooks\": {},\r\n\t\"sandbox\": {\"enabled\": false, " +
				"\"filesystem\": {\"denyRead\": [\"/keys\"]}}\r\n}",
			".codex/config.toml": "model = 'a'\n[features]\napps = false", ".codex/.env": "KEY=1", ".codex/hooks.json": "{}\n",
			".gemini/settings.json": `{"advanced": {"ignoreLocalEnv": false} /* mine */}`, ".env": "GEMINI_API_KEY=1\n",
			".copilot/settings.json": `{"extensions": {"mode": "load_and_augment"}}`,
			".cursor/hooks.json":     `{"version": 1, "hooks": {"stop": []}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			home, save := newHome(t, before), saver(t)
			for _, a := range Agents(home) {
				for _, sandbox := range []bool{false, true} {
					setup := Setup{Program: "/bin/saidwho", Sandbox: sandbox, Limits: limits}
					save(a.Install(setup))
					if save(a.Install(setup)) {
						t.Errorf("%s: a second run changed something", a.Name)
					}
					if w := a.Walls(); a.Name != "codex" && a.CanBeConfined() && w != (Walls{Ours: !sandbox, Agents: sandbox}) {
						t.Errorf("%s has %+v", a.Name, w)
					}
				}
				save(a.Uninstall())
			}
			if after := filesIn(home); !maps.Equal(before, after) {
				t.Errorf("got  %q\nwant %q", after, before)
			}
		})
	}
}

func TestTheUsersOwnChoiceOfWallsStays(t *testing.T) {
	home := newHome(t, map[string]string{
		".claude/settings.json": `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/bin/logger"}}`,
		".codex/config.toml":    `sandbox_mode = "read-only"`,
	})
	for _, a := range Agents(home)[:2] {
		saver(t)(a.Install(Setup{Program: "saidwho"}))
	}
	files := filesIn(home)
	if !strings.Contains(files[".claude/settings.json"], "/bin/logger") || strings.Contains(files[".codex/config.toml"], "default_permissions") {
		t.Errorf("got %q", files)
	}
}

func TestWhereOurWallsCannotRunNoScriptIsInstalled(t *testing.T) {
	for _, a := range Agents(newHome(t, nil)) {
		saver(t)(a.Install(Setup{Program: "saidwho", Unavailable: errors.New("no namespaces")}))
		wantsOwn := a.Name == "codex" || a.sandbox != nil && a.sandboxCanRun()
		if w := a.Walls(); w != (Walls{Agents: wantsOwn}) {
			t.Errorf("%s has %+v", a.Name, w)
		}
	}
}

func TestClaudeCodesSandboxCountsOnlyAsInitSetIt(t *testing.T) {
	home := newHome(t, nil)
	state, _ := backend.Home()
	saver(t)(Agents(home)[0].Install(Setup{Program: "saidwho", Sandbox: true, Limits: Limits{Hidden: []string{state}}}))
	t.Setenv("CLAUDE_PROJECT_DIR", home+"/app")
	for _, c := range []struct {
		project, argument string
		holds             bool
	}{
		{`{}`, "-p", true},
		{`{"sandbox": {"enabled": true}}`, "-p", true},
		{`{"sandbox": {"enabled": false}}`, "-p", false},
		{`{"sandbox": {"excludedCommands": ["make"]}}`, "-p", false},
		{`{"sandbox":`, "-p", false},
		{`{}`, "--settings=other.json", false},
	} {
		write(t, home+"/app/.claude/settings.local.json", c.project)
		if got := Confinement("claude-code", func() []string { return []string{c.argument} }); got.Sandboxed != c.holds || got.Wrapped {
			t.Errorf("%s %s: got %+v", c.project, c.argument, got)
		}
	}
}
