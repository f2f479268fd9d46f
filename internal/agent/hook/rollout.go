package hook

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"saidwho"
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

// screenRollout screens the output that was added since the last event.
func (r *run) screenRollout(ctx context.Context) (flagged bool, err error) {
	name := r.event.text("transcript_path")
	if r.Agent != "codex" || r.event.stage == returned {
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
	start, err := strconv.ParseInt(string(note), 10, 64)
	if err != nil || start > info.Size() { // it is new to us, or was rewritten
		start = max(0, info.Size()-rolloutBacklog)
	}
	outputs, end, err := readRollout(name, start)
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
	return flagged, vault.Put(ctx, name, strconv.AppendInt(nil, end, 10))
}

// readRollout returns the unseen output in the whole lines from start on, and where those lines end.
func readRollout(name string, start int64) (outputs []string, end int64, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	if end, err = file.Seek(start, io.SeekStart); err != nil {
		return nil, 0, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return outputs, end, nil
		} else if err != nil {
			return nil, 0, err
		}
		end += int64(len(line))
		if !bytes.Contains(line, []byte(`_call_output"`)) {
			continue
		}
		entry, _ := parseJSON(string(line)) // we may have started inside a line
		if output := unseenOutput(entry.Get("payload")); output != "" {
			outputs = append(outputs, output)
		}
	}
}

// unseenOutput returns the text of a running command, or of a script, which may print that of any command.
func unseenOutput(item jsonv.Value) string {
	output := item.Get("output")
	texts := []string{output.Text}
	for _, part := range output.Items {
		texts = append(texts, part.Get("text").Text)
	}
	all := strings.TrimSpace(strings.Join(texts, "\n"))
	header, _, _ := strings.Cut(all, "\nOutput:")
	isScript := item.Get("type").Text == "custom_tool_call_output" || strings.HasPrefix(header, "Script ")
	if isScript || strings.Contains(header, "Process running with session ID") {
		return all
	}
	return ""
}
