package hook

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"saidwho"
	"saidwho/internal/storage/backend"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/text/jsonv"
)

// Codex shows the hook no output of a command until it ends, though the model reads it sooner.
// That output is in the rollout, Codex's record of the conversation.

const (
	rolloutTTL = 30 * 24 * time.Hour
	// rolloutBacklog is how much is read of a rollout that we join late.
	rolloutBacklog = 1 << 20
)

// screenRollout catches up with the rollout, and screens the output that was added since the last event.
func (r *run) screenRollout(ctx context.Context) (flagged bool, err error) {
	name := r.event.text("transcript_path")
	if r.Agent != "codex" {
		return false, nil
	}
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return false, nil // with --ephemeral there is none
	}
	vault := keyring.Vault{Store: r.state.Store, Keys: r.state.Keys, Kind: "hook_rollout", TTL: rolloutTTL}
	note, err := vault.Get(ctx, name)
	if err != nil {
		return false, err
	}
	if json.Unmarshal(note, &r.rollout) != nil || r.rollout.Read > info.Size() { // it is new to us, or was rewritten
		r.rollout = rollout{Read: max(0, info.Size()-rolloutBacklog), Running: map[string]bool{}}
	}
	if r.event.stage == returned || r.event.stage == finished {
		return false, nil
	}
	state, _ := backend.Home() // with none, no sandbox counts as hiding it
	outputs, err := r.rollout.readOn(name, state)
	if err != nil {
		return false, err
	}
	for _, output := range outputs {
		source := saidwho.Source{Kind: "running_command"}
		seen, err := r.session.Screen(ctx, saidwho.Result{Content: output, Channel: "code", Source: source})
		if err != nil {
			return false, err
		}
		flagged = flagged || seen.Notice != ""
	}
	note, _ = json.Marshal(r.rollout) // plain data
	return flagged, vault.Put(ctx, name, note)
}

// readOn follows the whole lines that are new, and returns the unseen output in them.
func (r *rollout) readOn(name, state string) (outputs []string, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if _, err = file.Seek(r.Read, io.SeekStart); err != nil {
		return nil, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return outputs, nil
		} else if err != nil {
			return nil, err
		}
		r.Read += int64(len(line))
		has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
		if !has(`_call"`) && !has(`_call_output"`) && !has(`"turn_context"`) {
			continue
		}
		entry, _ := parseJSON(string(line)) // we may have started inside a line
		r.follow(entry, state)
		if output := unseenOutput(entry.Get("payload")); output != "" {
			outputs = append(outputs, output)
		}
	}
}

// unseenOutput returns the text of a running command, or of a script, which may print that of any command.
func unseenOutput(item jsonv.Value) string {
	all := outputText(item)
	header, _, _ := strings.Cut(all, "\nOutput:")
	isScript := item.Get("type").Text == "custom_tool_call_output" || strings.HasPrefix(header, "Script ")
	if isScript || strings.Contains(header, "Process running with session ID") {
		return all
	}
	return ""
}

func outputText(item jsonv.Value) string {
	output := item.Get("output")
	texts := []string{output.Text}
	for _, part := range output.Items {
		texts = append(texts, part.Get("text").Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}
