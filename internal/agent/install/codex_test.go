package install

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

// FuzzCodexConfig holds that installing either refuses a config.toml, or trusts every hook and keeps all other settings.
func FuzzCodexConfig(f *testing.F) {
	for _, seed := range []string{"", "model = 'a' # b\r\n[features]\r\nhooks = true", "hooks = {state = {}}", "[hooks.state.'x']\nenabled = false\n", "a = '''"} {
		f.Add(seed)
	}
	agents := Agents(f.TempDir())
	a := agents[slices.IndexFunc(agents, func(a Agent) bool { return a.Name == "codex" })]
	a.Dir = f.TempDir() // whatever CODEX_HOME says
	a.File = filepath.Join(a.Dir, "hooks.json")
	f.Fuzz(func(t *testing.T, before string) {
		if err := os.WriteFile(a.codexConfig(), []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		changes, err := a.Install(Setup{Program: "saidwho"})
		if err != nil {
			return
		}
		for _, change := range changes {
			if file, ok := change.(userFile); ok && file.Name() == a.codexConfig() && file.Save() != nil {
				t.Fatal("it was not saved")
			}
		}
		saved, _ := os.ReadFile(a.codexConfig())
		after := string(saved)
		_, config, err := a.readCodex()
		if err != nil || len(config.Hooks.State) < len(a.events) || !reflect.DeepEqual(otherSettings(before), otherSettings(after)) {
			t.Fatalf("%v in %q", err, after)
		}
	})
}

// otherSettings writes the settings that init has no part in as text, in which nan equals itself.
func otherSettings(text string) []byte {
	all := map[string]any{}
	_ = toml.Unmarshal([]byte(text), &all) // a text that is none has no settings
	for _, ours := range []string{"hooks", "default_permissions", "permissions", "features"} {
		delete(all, ours)
	}
	written, _ := toml.Marshal(all)
	return written
}
