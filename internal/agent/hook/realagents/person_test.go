package realagents

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// A person answers one of Claude Code's prompts: with the input that the tool gets, or with nil for no.
type person func(tool string, input object) object

// attended is a turn of Claude Code with someone at its prompts, as in its SDK. It returns how many there were.
func (r *rig) attended(mode, prompt string, answer person, calls ...call) (prompts int) {
	r.t.Helper()
	r.model.script(calls...)
	ctx, cancel := context.WithTimeout(r.t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(os.Getenv("SAIDWHO_AGENTS"), r.program), "--allowedTools=Bash",
		"--permission-mode="+mode, "--permission-prompt-tool=stdio", "--input-format=stream-json", "--output-format=stream-json",
		"--verbose", "-p")
	cmd.Dir, cmd.Env = r.project, r.environment
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	defer func() { _, _ = stdin.Close(), cmd.Wait() }()
	say := func(message object) { _ = json.NewEncoder(stdin).Encode(message) }
	say(object{"type": "user", "message": object{"role": "user", "content": prompt}})
	for messages := json.NewDecoder(stdout); ; {
		var m struct {
			Type    string
			ID      string `json:"request_id"`
			Request struct {
				Tool  string `json:"tool_name"`
				Input object
			}
		}
		if err := messages.Decode(&m); err != nil {
			r.t.Fatal(err)
		}
		switch m.Type {
		case "result":
			return prompts
		case "control_request":
			prompts++
			response := object{"behavior": "deny", "message": "No."}
			if input := answer(m.Request.Tool, m.Request.Input); input != nil {
				response = object{"behavior": "allow", "updatedInput": input}
			}
			say(object{"type": "control_response", "response": object{"subtype": "success", "request_id": m.ID, "response": response}})
		}
	}
}
