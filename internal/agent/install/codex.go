package install

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
	"github.com/pelletier/go-toml/v2"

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

func (a Agent) readCodex() (text string, config codexSettings, err error) {
	data, err := os.ReadFile(a.codexConfig())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", config, err
	}
	config, err = a.parseCodex(string(data))
	return string(data), config, err
}

func (a Agent) parseCodex(text string) (config codexSettings, err error) {
	if err = toml.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &config); err == nil {
		return config, nil
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return config, fmt.Errorf("%s:%d: %w", a.codexConfig(), line, err)
	}
	return config, fmt.Errorf("%s: %w", a.codexConfig(), err)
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
func (a Agent) trust(f *configfile.File, trusted bool) ([]Change, error) {
	if a.Name != "codex" {
		return nil, nil
	}
	hashes, err := a.hashes(f)
	if err != nil {
		return nil, err
	}
	before, config, err := a.readCodex()
	if err != nil {
		return nil, err
	}
	after, newline := before, "\n"
	if strings.Contains(before, "\r\n") {
		newline = "\r\n"
	}
	for _, key := range slices.Sorted(maps.Keys(hashes)) {
		if trusted && config.Hooks.State[key].allows(hashes[key]) {
			continue
		}
		header := "[hooks.state." + canonical(key) + "]"
		after = withoutTable(after, header, newline)
		if trusted {
			after += newline + header + newline + "trusted_hash = " + canonical(hashes[key]) + newline
		}
	}
	if _, err := a.parseCodex(after); err != nil {
		return nil, fmt.Errorf("the hooks cannot be added to the way hooks.state is written in %w", err)
	}
	return []Change{textChange{a.codexConfig(), before, after}}, nil
}

// withoutTable removes a trust table, and the blank line that was added before it. Every key must
// go with the header, or it would join the table above. Comments stay.
func withoutTable(text, header, newline string) string {
	var kept []string
	inside := false
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		if strings.HasPrefix(content, "[") {
			inside = strings.HasPrefix(content, header)
			if last := len(kept) - 1; inside && last >= 0 && kept[last] == newline {
				kept = kept[:last]
			}
		}
		if !inside || content == "" || content[0] == '#' {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "")
}

type textChange struct{ path, before, after string }

func (c textChange) Diff() string { return udiff.Unified(c.path, c.path, c.before, c.after) }

func (c textChange) Save() error {
	return configfile.Replace(c.path, []byte(c.before), []byte(c.after))
}
