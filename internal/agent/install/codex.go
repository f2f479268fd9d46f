package install

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"saidwho/internal/agent/configfile"
)

// Codex skips a hook until its hash is recorded as trusted in config.toml. The
// user has just reviewed ours in init's diff, so init records those, and only those.

func (a Agent) codexConfig() string { return filepath.Join(a.Dir, "config.toml") }

type codexSettings struct {
	SandboxMode string `toml:"sandbox_mode"`
	Profile     string `toml:"default_permissions"`
	Environment object `toml:"shell_environment_policy"`
	Features    struct {
		Hooks     *bool
		Approvals *bool `toml:"exec_permission_approvals"`
	}
	Hooks struct{ State map[string]codexTrust }
}

type codexTrust struct {
	Hash    string `toml:"trusted_hash"`
	Enabled *bool
}

func (t codexTrust) allows(hash string) bool {
	return t.Hash == hash && (t.Enabled == nil || *t.Enabled)
}

func (a Agent) readCodex() (file *configfile.TOML, config codexSettings, err error) {
	file, err = configfile.OpenTOML(a.codexConfig(), &config)
	return file, config, err
}

// hashes returns Codex's key and hash for each of our handlers in f.
func (a Agent) hashes(f *configfile.File) (map[string]string, error) {
	file := a.File
	if dir, err := filepath.EvalSymlinks(a.Dir); err == nil && os.Getenv("CODEX_HOME") != "" {
		file = filepath.Join(dir, filepath.Base(file)) // Codex resolves that variable
	}
	hashes := map[string]string{}
	for _, event := range a.events {
		found, err := a.find(f, event)
		if err != nil {
			return nil, err
		}
		for _, h := range found {
			handler := object{"async": false}
			maps.Copy(handler, h.handler)
			identity := canonical(object{"event_name": snakeCase(event), "hooks": []object{handler}})
			key := strings.Join([]string{file, snakeCase(event), h.keys[2], h.keys[4]}, ":")
			hashes[key] = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
		}
	}
	return hashes, nil
}

func snakeCase(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// trust records, or forgets, the trust in our handlers in f.
func (a Agent) trust(file *configfile.TOML, f *configfile.File, trusted bool) error {
	hashes, err := a.hashes(f)
	if err != nil {
		return err
	}
	var config codexSettings
	if err := file.Decode(&config); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(hashes)) {
		if trusted && config.Hooks.State[key].allows(hashes[key]) {
			continue
		}
		file.RemoveTable("hooks", "state", key)
		if trusted {
			file.Append("[hooks.state."+canonical(key)+"]", "trusted_hash = "+canonical(hashes[key]))
		}
	}
	if err := file.Decode(&codexSettings{}); err != nil {
		return fmt.Errorf("the hooks cannot be added to the way hooks.state is written in %w", err)
	}
	return nil
}

const codexProfile = "saidwho"

// limitCodex gives Codex's sandbox a profile with these limits, unless the user has chosen another kind of sandbox.
func limitCodex(file *configfile.TOML, l Limits) error {
	var config codexSettings
	if err := file.Decode(&config); err != nil {
		return err
	}
	if config.Profile != "" || config.SandboxMode != "" && config.SandboxMode != "workspace-write" {
		return nil
	}
	if config.Features.Approvals == nil {
		// Once a profile hides files, an escalated command gets no network. This lets the user grant it.
		file.MarkIn("features", "exec_permission_approvals = true")
	}
	table := func(paths []string, access string) (entries []string) {
		for _, path := range paths {
			entries = append(entries, canonical(path)+" = "+canonical(access))
		}
		return entries
	}
	inWorkspace := `":workspace_roots" = {` + strings.Join(table(l.ReadOnly, "read"), ", ") + "}"
	file.Mark(
		"default_permissions = "+canonical(codexProfile),
		"permissions."+codexProfile+`.extends = ":workspace"`,
		"permissions."+codexProfile+".filesystem = {"+strings.Join(append(table(l.Hidden, "deny"), inWorkspace), ", ")+"}",
	)
	if err := file.Decode(&codexSettings{}); err != nil {
		return fmt.Errorf("the sandbox cannot be set, given how permissions or features are written in %w", err)
	}
	return nil
}

// codexRunsScript reports whether Codex's shell is Bash, and nothing keeps BASH_ENV from its commands.
func (a Agent) codexRunsScript(commandLine func() []string) bool {
	script, err := os.OpenFile(a.scriptFile(), os.O_WRONLY, 0) // the script does nothing where it is read-only
	if err != nil {
		return false
	}
	script.Close()
	isOverride := func(word string) bool {
		return strings.Contains(word, "shell_environment_policy") || word == "-p" || strings.HasPrefix(word, "--profile")
	}
	here, _ := os.Getwd() // without one there is no project
	return os.Getenv(bashMark) != "" && os.Getenv("CODEX_SANDBOX_NETWORK_DISABLED") == "" &&
		!slices.ContainsFunc(commandLine(), isOverride) && a.codexKeepsVariables(here) == nil
}

// codexKeepsVariables says which file may take variables from the commands in dir, or returns nil.
func (a Agent) codexKeepsVariables(dir string) error {
	files := []string{a.codexConfig(), "/etc/codex/config.toml", "/etc/codex/managed_config.toml"}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if file := filepath.Join(dir, a.projectDir, "config.toml"); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, file := range files {
		var config codexSettings
		if _, err := configfile.OpenTOML(file, &config); err != nil {
			return err
		}
		if config.Environment["inherit"] == "all" {
			delete(config.Environment, "inherit")
		}
		delete(config.Environment, "ignore_default_excludes")
		if len(config.Environment) > 0 {
			return fmt.Errorf("%s may keep BASH_ENV from commands: remove shell_environment_policy", file)
		}
	}
	return nil
}
