package edit

import (
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"saidwho/internal/base/must"
)

func TestAnEditTouchesOnlyItsOwnEntry(t *testing.T) {
	const text = "a: &base\n  x: [1]   # kept\n\nb: *base\nc:\n  <<: *base\n  y: |\n    text\n# last\n"
	got := must.Get(Apply(text, []Edit{
		{Path: []string{"b", "x"}, Op: Append, Value: "two"}, {Path: []string{"c", "x"}, Op: Append, Value: "*"},
		{Path: []string{"c", "z", "deep"}, Value: true, Comment: "why"}, {Path: []string{"a", "none"}, Op: Delete},
	}))
	const want = "a: &base\n  x: [1]   # kept\n\nb:\n  x: [1, two]\nc:\n  <<: *base\n  y: |\n    text\n  x: [1, \"*\"]\n  z:\n    # why\n    deep: true\n# last\n"
	if got != want {
		t.Error(udiff.Unified("want", "got", want, got))
	}
}
