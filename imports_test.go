package saidwho_test

import (
	"cmp"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

func goList(t *testing.T, args ...string) (lines []string) {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestTheLibraryLinksNoDatabaseOrServer(t *testing.T) {
	for _, name := range goList(t, "-deps", ".", "./scan", "./policy") {
		for _, banned := range []string{"database/sql", "net/http", "modernc.org/", "github.com/jackc/", "github.com/spf13/", "github.com/prometheus/"} {
			if strings.HasPrefix(name, banned) && name != "database/sql/driver" {
				t.Errorf("%s is linked", name)
			}
		}
	}
}

// layers is the diagram of docs/architecture.md, from the bottom up. The longest folder that holds a package places it.
var layers = [][]string{
	{"internal/base", "packs"},
	{"internal/text", "internal/core/value", "internal/core/opening"},
	{"scan", "internal/shell", "internal/core/intent", "internal/core/hearsay", "internal/sandbox", "internal/storage", "sqlite", "postgres"},
	{"internal/policy", "policy"},
	{"internal/core"},
	{"internal/guard"},
	{"."},
	{
		"internal/agent", "internal/mcp", "internal/proxy", "internal/service",
		"internal/policy/cases", "internal/policy/runs", "internal/policy/survey", "internal/policy/attack", "internal/policy/learn",
	},
	{"internal/cli", "cmd"},
}

func layerOf(t *testing.T, name string) int {
	for folder := cmp.Or(strings.TrimPrefix(name[len("saidwho"):], "/"), "."); ; folder = path.Dir(folder) {
		if layer := slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, folder) }); layer >= 0 {
			return layer
		}
		if !strings.Contains(folder, "/") {
			t.Fatalf("%s is in no layer", name)
		}
	}
}

func TestNoImportPointsUpwards(t *testing.T) {
	guard := layerOf(t, "saidwho")
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		names := strings.Fields(line)
		for _, imported := range names[1:] {
			if imported != "saidwho" && !strings.HasPrefix(imported, "saidwho/") {
				continue
			}
			if layerOf(t, imported) > layerOf(t, names[0]) {
				t.Errorf("%s imports %s, which is above it", names[0], imported)
			}
			weighsEvidence := strings.HasPrefix(imported, "saidwho/internal/guard/") || imported == "saidwho/internal/core/provenance"
			if weighsEvidence && layerOf(t, names[0]) > guard {
				t.Errorf("the surface %s imports %s: it should ask the Guard", names[0], imported)
			}
		}
	}
}
