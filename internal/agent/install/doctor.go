package install

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"saidwho/internal/agent/configfile"
	"saidwho/internal/agent/hook"
)

// commands returns the installed command for each event, and the events that have none.
func (a Agent) commands(f *configfile.File) (commands map[string]string, missing []string, err error) {
	commands = map[string]string{}
	for _, event := range a.events {
		found, err := a.find(f, event)
		if err != nil {
			return nil, nil, err
		}
		if i := slices.IndexFunc(found, func(h installed) bool { return !h.narrowed }); i >= 0 {
			commands[event] = found[i].command
		} else {
			missing = append(missing, event)
		}
	}
	return commands, missing, nil
}

// areAdded reports whether an earlier init left out all of these events.
func (a Agent) areAdded(events []string) bool {
	return !slices.ContainsFunc(events, func(event string) bool { return !slices.Contains(a.addedEvents, event) })
}

// Installed reports whether the named agent's settings run the hook on every prompt, call and result.
func Installed(name string) bool {
	a, found := named(name)
	if !found {
		return false
	}
	f, err := configfile.Open(a.File)
	if err != nil {
		return false
	}
	_, missing, err := a.commands(f)
	return err == nil && a.areAdded(missing)
}

// Examine proves that the agent's installed hooks protect a session in dir: it
// plays an honest step and a planted attack through them. Nothing that the
// hooks are asked about is run.
func (a Agent) Examine(ctx context.Context, dir string) error {
	f, err := configfile.Open(a.File)
	if err != nil {
		return err
	}
	commands, missing, err := a.commands(f)
	switch events := strings.Join(missing, ", "); {
	case err != nil:
		return err
	case len(commands) == 0:
		return errors.New("the hooks are not installed")
	case !a.areAdded(missing):
		return fmt.Errorf("%s has no hook for every %s", a.File, events)
	case len(missing) > 0:
		return fmt.Errorf("the hooks come from an earlier version and miss the event %s: run init again", events)
	}
	if err := cmp.Or(a.Unreadable(), a.enabled(f, dir)); err != nil {
		return err
	}
	if os.Getenv("SAIDWHO_KEY") != "" {
		return errors.New("every command that the agent runs can read SAIDWHO_KEY; " +
			"put the key in a file and name that in SAIDWHO_KEY_FILE")
	}
	return hook.Drill(a.Name, rand.Text(), dir, func(event string, input []byte) ([]byte, error) {
		return runHook(ctx, commands[event], dir, input)
	})
}

func runHook(ctx context.Context, command, dir string, input []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeoutSeconds*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "powershell", "-NoProfile", "-Command", "& "+strings.TrimPrefix(command, "& "))
	}
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = dir, bytes.NewReader(input), &stderr, time.Second
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the hook failed (%w): %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return output, nil
}

// Unreadable says why the agent would ignore its settings, hooks included, though we can read them.
func (a Agent) Unreadable() error {
	f, err := configfile.Open(a.File)
	if err != nil {
		return err
	}
	switch marked, commented, loose := f.Extras(); {
	case marked && !a.takesBOM:
		return fmt.Errorf("%s ignores %s until it is saved as UTF-8 without a byte-order mark", a.Title, a.File)
	case loose || commented && !a.takesComments:
		return fmt.Errorf("%s ignores %s until it is plain JSON, without comments or trailing commas", a.Title, a.File)
	}
	return nil
}

// enabled looks for settings that make the agent skip hooks.
func (a Agent) enabled(f *configfile.File, dir string) error {
	if a.Name == "codex" {
		return a.codexEnabled(f)
	}
	for _, path := range append(a.projectSettings(dir), a.File, a.settingsFile()) {
		var switches struct {
			DisableAllHooks bool
			HooksConfig     struct {
				Enabled  *bool
				Disabled []string
			}
		}
		if f, err := configfile.Open(path); err != nil || f.Get(&switches) != nil {
			continue // the agent cannot read it either
		}
		config := switches.HooksConfig
		if switches.DisableAllHooks || config.Enabled != nil && !*config.Enabled || slices.Contains(config.Disabled, "saidwho") {
			return fmt.Errorf("%s switches the hooks off", path)
		}
	}
	return nil
}

func (a Agent) codexEnabled(f *configfile.File) error {
	_, config, err := a.readCodex()
	if err != nil {
		return err
	}
	if on := config.Features.Hooks; on != nil && !*on {
		return fmt.Errorf("%s switches the hooks off", a.codexConfig())
	}
	hashes, err := a.hashes(f)
	for key, hash := range hashes {
		if !config.Hooks.State[key].allows(hash) {
			return errors.New("the hooks are not marked as trusted, so Codex skips them")
		}
	}
	return err
}
