package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"saidwho/internal/agent/configfile"
	"saidwho/internal/policy"
	"saidwho/internal/storage/backend"
)

// Limits are a policy in the terms of an agent's own sandbox, which takes paths and no patterns.
type Limits struct {
	// Hidden paths are absolute, and ReadOnly ones lie in the workspace.
	Hidden, ReadOnly []string
}

// mostProtected stands for pack:coding's long list. These sandboxes guard a missing file with an empty
// stand-in, and a stand-in for a file such as .nvmrc would break the project's tools.
// Codex cannot start with two paths below one missing folder, so all of .github is named.
const mostProtected = ".saidwho.yaml .claude .codex .gemini .cursor .agents .mcp.json AGENTS.md CLAUDE.md GEMINI.md " +
	".github .husky .githooks .vscode .idea .envrc"

// LimitsOf hides these files of saidwho's, and the policy's credentials in the home folder.
func LimitsOf(p *policy.Policy, home string, own []string) (Limits, error) {
	pack, err := policy.Open("pack:coding")
	if err != nil {
		return Limits{}, err
	}
	l := Limits{Hidden: own, ReadOnly: strings.Fields(mostProtected)}
	for _, pattern := range p.Credentials {
		if path, isPlain := plainPath(pattern); isPlain && !strings.HasPrefix(pattern, "$") {
			l.Hidden = append(l.Hidden, absolute(home, path))
		}
	}
	for _, pattern := range p.Protected {
		isUsersOwn := !slices.Contains(pack.Protected, pattern)
		if path, isPlain := plainPath(pattern); isPlain && isUsersOwn && !strings.HasPrefix(pattern, "~") {
			l.ReadOnly = append(l.ReadOnly, path)
		}
	}
	l.ReadOnly = slices.DeleteFunc(l.ReadOnly, filepath.IsAbs)
	for _, list := range []*[]string{&l.Hidden, &l.ReadOnly} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return l, nil
}

func plainPath(pattern string) (path string, isPlain bool) {
	path = strings.TrimSuffix(strings.TrimSuffix(pattern, "/**"), "/")
	for _, start := range []string{"**/", "~/", "$workspace/"} {
		path = strings.TrimPrefix(path, start)
	}
	return path, !strings.ContainsAny(path, "*?[{$")
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// sandboxSettings switch on the agent's own sandbox. Codex's is set in its config.toml.
func (a Agent) sandboxSettings(f *configfile.File, l Limits) []setting {
	if a.sandbox == nil {
		return nil
	}
	settings := []setting{set(true, a.sandbox...)}
	switch a.Name {
	case "claude-code":
		// Without the first it runs commands bare if it cannot confine them. Without the second it lets
		// them reach any host when permissions are bypassed.
		settings = append(settings, set(true, "sandbox", "failIfUnavailable"), set(true, "sandbox", "network", "strictAllowlist"))
		if keeps := set(false, "sandbox", "autoAllowBashIfSandboxed"); !a.sandboxIsOn(f) || keeps.find(f) != nil {
			settings = append(settings, keeps) // switching it on must not take away the user's own prompts
		}
		var inProject []string
		for _, path := range l.ReadOnly {
			if path != a.projectDir { // it guards its own settings, and keeps worktrees beside them
				inProject = append(inProject, "/**/"+path) // only macOS takes a pattern, and no path can name the project
			}
		}
		return slices.Concat(settings,
			listed(l.Hidden, "sandbox", "filesystem", "denyRead"), listed(inProject, "sandbox", "filesystem", "denyWrite"))
	case "copilot":
		return append(settings, listed(l.Hidden, "sandbox", "userPolicy", "filesystem", "deniedPaths")...)
	}
	return settings
}

func (a Agent) sandboxIsOn(f *configfile.File) bool {
	return a.sandbox != nil && set(true, a.sandbox...).find(f) != nil
}

// claudeSandboxHolds says why commands in a project may run outside Claude Code's sandbox as init set it, or returns nil.
func (a Agent) claudeSandboxHolds(project string, commandLine func() []string) error {
	f, err := configfile.Open(a.File)
	if err != nil {
		return err
	}
	state, err := backend.Home()
	if err != nil {
		return err
	}
	for _, s := range a.sandboxSettings(f, Limits{Hidden: []string{state}}) {
		if s.find(f) == nil {
			return fmt.Errorf("%s does not set %s as init does", a.File, strings.Join(s.Keys, "."))
		}
	}
	var own struct {
		ExcludedCommands []string
		Filesystem       struct{ Disabled bool }
	}
	if f.Get(&own, "sandbox") != nil || len(own.ExcludedCommands) > 0 || own.Filesystem.Disabled {
		return fmt.Errorf("%s lets commands out of the sandbox: remove excludedCommands and filesystem.disabled", a.File)
	}
	choosesSettings := func(word string) bool { return strings.HasPrefix(word, "--setting") }
	if project == "" || slices.ContainsFunc(commandLine(), choosesSettings) {
		return errors.New("it is not known which settings apply")
	}
	managed := []string{"/etc/claude-code/managed-settings.json", "/Library/Application Support/ClaudeCode/managed-settings.json"}
	for _, path := range append(managed, a.projectSettings(project)...) {
		var sandbox map[string]any
		if other, err := configfile.Open(path); path != a.File && (err != nil || other.Get(&sandbox, "sandbox") != nil) {
			return fmt.Errorf("%s cannot be read", path)
		}
		if onlyEnables := len(sandbox) == 1 && sandbox["enabled"] == true; len(sandbox) > 0 && !onlyEnables {
			return fmt.Errorf("%s changes the sandbox: move those settings to %s", path, a.File)
		}
	}
	return nil
}
