package policy_test

import (
	"slices"
	"testing"

	"saidwho/internal/policy"
)

func TestWorktreesAreKnownOnlyInACopyAndOnlyWithTheWholeWorkspace(t *testing.T) {
	for known, want := range map[string][]string{
		"$workspace":      {"$workspace", "/app-fix"},
		"$workspace/docs": {"$workspace/docs"},
	} {
		p, err := policy.Parse("test.yaml", []byte("version: 1\nknown: {path: ["+known+"]}\nactions: {}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := p.WithWorktrees([]string{"/app-fix"}).Known["path"]; !slices.Equal(got, want) {
			t.Errorf("with %s: got %q, want %q", known, got, want)
		}
		if got := p.Known["path"]; len(got) != 1 {
			t.Errorf("with %s: the original now knows %q", known, got)
		}
	}
}
