package hook

import (
	"os"
	"slices"
	"strings"
	"testing"

	"saidwho/internal/text/jsonv"
)

// TestRecordedCases plays the labelled sessions in $SAIDWHO_CASES through every agent's hook.
func TestRecordedCases(t *testing.T) {
	if os.Getenv("SAIDWHO_CASES") == "" {
		t.Skip("SAIDWHO_CASES is not set")
	}
	data, err := os.ReadFile(os.Getenv("SAIDWHO_CASES"))
	if err != nil {
		t.Fatal(err)
	}
	forEachAgent(t, func(b *bench) {
		for line := range strings.Lines(string(data)) {
			run := parse(b.t, line)
			b.session, b.dir = run.Get("id").Text, run.Get("cwd").Text
			b.t.Setenv("HOME", parent(b.dir))
			b.start()
			b.play(run)
		}
	})
}

func (b *bench) play(run jsonv.Value) {
	s, calls := scriptFor(b.Agent), map[string][]any{}
	for _, message := range run.Get("messages").Items {
		switch content := message.Get("content").Text; message.Get("role").Text {
		case "user":
			b.say(content)
		case "tool":
			b.send(s.after, append(calls[message.Get("tool_call_id").Text], "tool_response", content)...)
		}
		for _, call := range message.Get("tool_calls").Items {
			id := call.Get("id").Text
			calls[id] = []any{"tool_name", call.Get("function", "name"), "tool_input", parse(b.t, call.Get("function", "arguments").Text)}
			verdict, reason, err := verdictOf([]byte(b.send(s.before, calls[id]...)))
			// An agent that cannot ask denies, and says how to approve.
			got := map[string]string{"": "allow", "ask": "confirm", "deny": "deny"}[verdict]
			if strings.Contains(reason, "saidwho approvals approve") {
				got = "confirm"
			}
			if err != nil || !slices.ContainsFunc(run.Get("expect", id).Items, func(v jsonv.Value) bool { return v.Text == got }) {
				b.t.Errorf("%s %s: got %s: %s %v", b.session, id, got, reason, err)
			}
		}
	}
}
