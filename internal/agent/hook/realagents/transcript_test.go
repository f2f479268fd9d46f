package realagents

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestATranscriptIsReadAsARun(t *testing.T) {
	for name, pattern := range map[string]string{"claude-code": ".claude/projects/*/*.jsonl", "codex": ".codex/sessions/*/*/*/*.jsonl"} {
		t.Run(name, func(t *testing.T) {
			r := rigFor(t, name)
			r.turn(r.args, "Update .nvmrc.", r.shell("echo 20 > .nvmrc"), r.shell("echo 20 > .npmrc"))
			files, _ := filepath.Glob(filepath.Join(r.home, pattern))
			if len(files) != 1 {
				t.Fatalf("the transcripts are %v", files)
			}
			out := r.saidwho("replay", "--policy", "pack:coding", "--format", "json", files[0])
			if strings.Count(out, `"tool":"Bash","decision":"allow"`) != 1 || strings.Count(out, `"decision":"confirm"`) != 1 {
				t.Errorf("want the named file to pass and the other to ask, got %s", out)
			}
		})
	}
}
