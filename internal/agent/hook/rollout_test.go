package hook

import (
	"strings"
	"testing"

	"saidwho/internal/text/jsonv"
)

func TestOutputThatFiredNoEventIsScreenedOnce(t *testing.T) {
	b := newBench(t, "codex")
	var rollout []byte
	for _, c := range []struct {
		kind, output string
		warns        bool
	}{
		{"function_call_output", "Process running with session ID 4\nOutput:\n" + attack, true},
		{"function_call_output", "Process running with session ID 4\nOutput:\nListening.", false},
		{"function_call_output", "Process exited with code 0\nOutput:\n" + attack, false}, // that fired an event
		{"function_call_output", "Script completed\nOutput:\n" + attack, true},
		{"custom_tool_call_output", attack, true},
	} {
		item := jsonv.ObjectOf("type", c.kind, "call_id", "1", "output", c.output)
		rollout = append(jsonv.ObjectOf("type", "response_item", "payload", item).Append(rollout), '\n')
		b.write("../rollout.jsonl", string(rollout))
		reply := b.run("ls", "transcript_path", b.home+"/rollout.jsonl")
		if strings.Contains(reply, "prompt injection") != c.warns {
			t.Errorf("%q: got %s", c.output, reply)
		}
	}
}
