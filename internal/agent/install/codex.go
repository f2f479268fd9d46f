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
	Features    struct{ Hooks *bool }
	Hooks       struct{ State map[string]codexTrust }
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

// trust returns the change that records, or forgets, the trust in our handlers in f.
func (a Agent) trust(f *configfile.File, trusted bool) ([]configfile.Change, error) {
	if a.Name != "codex" {
		return nil, nil
	}
	hashes, err := a.hashes(f)
	if err != nil {
		return nil, err
	}
	file, config, err := a.readCodex()
	if err != nil {
		return nil, err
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
		return nil, fmt.Errorf("the hooks cannot be added to the way hooks.state is written in %w", err)
	}
	return []configfile.Change{file}, nil
}
