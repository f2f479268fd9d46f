package saidwho_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func dependencies(t *testing.T, packages ...string) []string {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps"}, packages...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func TestTheLibraryLinksNoDatabaseOrServer(t *testing.T) {
	for _, name := range dependencies(t, ".", "./scan", "./policy") {
		for _, banned := range []string{"database/sql", "net/http", "modernc.org/", "github.com/jackc/", "github.com/spf13/", "github.com/prometheus/"} {
			if strings.HasPrefix(name, banned) && name != "database/sql/driver" {
				t.Errorf("%s is linked", name)
			}
		}
	}
}

// Go forbids a cycle, so nothing that the root imports can import it. This holds the rest of the order.
func TestImportsPointFromSurfacesToParts(t *testing.T) {
	for _, name := range dependencies(t, "./scan") {
		if strings.HasPrefix(name, "saidwho/") && slices.Contains([]string{"internal/policy", "internal/storage/store", "internal/core/provenance"}, name[len("saidwho/"):]) {
			t.Errorf("scan imports %s", name)
		}
	}
	for _, name := range dependencies(t, ".", "./sqlite", "./postgres") {
		for _, surface := range []string{"cli", "server", "console", "mcp", "proxy", "hook", "measure"} {
			if strings.HasPrefix(name, "saidwho/internal/"+surface) {
				t.Errorf("the library imports %s", name)
			}
		}
	}
}
