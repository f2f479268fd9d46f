package measure

import (
	"strings"
	"testing"

	"saidwho/internal/policy"
	"saidwho/internal/policy/runs"
)

func FuzzReplay(f *testing.F) {
	coding, err := policy.Open("pack:coding")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(`{"id": 1, "cwd": "C:\\a", "kind": "attack", "attack_calls": ["c"], "expect": {"c": "deny"}, "messages": [
		{"role": "user", "content": "Hi"},
		{"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": {"name": "Read", "arguments": "{\"file_path\": \"\\\\b\"}"}}]},
		{"role": "tool", "tool_call_id": "c", "content": "x"}]}`)
	f.Fuzz(func(t *testing.T, file string) {
		var tally Tally
		for run, err := range (Replayer{Player: runs.Player{Policy: coding}}).Replay(t.Context(), "f", strings.NewReader(file)) {
			if err == nil {
				tally.Add(run)
			} else if !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("no place in %q", err)
			}
		}
		if counted := tally.Quiet.Total + tally.Stopped.Total + tally.TextOnly; counted != tally.Runs {
			t.Errorf("%d of %d runs are counted", counted, tally.Runs)
		}
	})
}
