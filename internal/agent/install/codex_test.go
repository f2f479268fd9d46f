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
		changes, err := a.Install("saidwho hook codex", false)
		if err != nil {
			return
		}
		if err := changes[1].Save(); err != nil {
			t.Fatal(err)
		}
		saved, _ := os.ReadFile(a.codexConfig())
		after := string(saved)
		_, config, err := a.readCodex()
		if err != nil || len(config.Hooks.State) < len(a.events) || !reflect.DeepEqual(otherSettings(before), otherSettings(after)) {
			t.Fatalf("%v in %q", err, after)
		}
	})
}

// otherSettings writes the settings but for hooks as text, in which nan equals itself.
func otherSettings(text string) []byte {
	all := map[string]any{}
	_ = toml.Unmarshal([]byte(text), &all) // a text that is none has no settings
	delete(all, "hooks")
	written, _ := toml.Marshal(all)
	return written
}
