package hook

import (
	"slices"
	"strings"
	"testing"
)

// FuzzGitConfig holds that a remote is found whatever stands before it, and that no other section adds one.
func FuzzGitConfig(f *testing.F) {
	for _, seed := range []string{"", "[core]\r\n\tbare = false\r\n", "[remote \"a\"] # b\nurl = https://c:d@e.test/f.git\nurl =", "[remote \""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, before string) {
		found := remotesIn(before + "\n[remote \"up\"] ; a\n\tURL = \"git@github.com:ada/app.git\" # b\n[submodule \"s\"]\n\turl = https://x.test/s")
		want := append(remotesIn(before), "up", "git@github.com:ada/app.git", "github.com/ada/app", "ada/app")
		if !slices.Equal(found, want) || slices.Contains(found, "") || !strings.Contains(before, "[remote") && len(found) != 4 {
			t.Fatalf("found %q", found)
		}
	})
}
