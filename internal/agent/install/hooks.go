package install

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"

	"saidwho/internal/agent/configfile"
)

// command returns the shell command that runs saidwho as the agent's "hook" or "shell".
func (a Agent) command(s Setup, role string) (string, error) {
	words := append([]string{filepath.ToSlash(s.Program), role, a.Name}, s.Flags...)
	for i, word := range words {
		var err error
		if words[i], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return "", err
		}
	}
	return strings.Join(words, " "), nil
}

// Flags returns the flags that the installed hook runs with, but for the event's name.
func (a Agent) Flags() ([]string, error) {
	f, err := configfile.Open(a.File)
	if err != nil {
		return nil, err
	}
	for _, event := range a.events {
		found, err := a.find(f, event)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			_, flags, _ := strings.Cut(found[0].command+" ", " hook "+a.Name+" ")
			flags, _, _ = strings.Cut(flags, "--event "+event)
			return shell.Fields(flags, nil)
		}
	}
	return nil, nil
}

// An installed hook is one of our handlers in an agent's settings.
type installed struct {
	event   string
	keys    []string // the path to the handler
	command string
	handler object
	// narrowed is set when a matcher keeps some tools from the hook.
	narrowed bool
}

// find returns our handlers for an event, in the order of the file.
func (a Agent) find(f *configfile.File, event string) ([]installed, error) {
	var entries []json.RawMessage
	if err := f.Get(&entries, "hooks", event); err != nil {
		return nil, err
	}
	var found []installed
	for i, entry := range entries {
		var group struct {
			Matcher string
			Hooks   []object
		}
		var handler object
		if json.Unmarshal(entry, &group) != nil || json.Unmarshal(entry, &handler) != nil {
			continue // not ours
		}
		if !a.grouped {
			group.Hooks = []object{handler}
		}
		for j, handler := range group.Hooks {
			keys := []string{"hooks", event, strconv.Itoa(i)}
			if a.grouped {
				keys = append(keys, "hooks", strconv.Itoa(j))
			}
			if command := a.ourCommand(handler); command != "" {
				narrowed := !slices.Contains([]string{"", "*", ".*"}, group.Matcher)
				found = append(found, installed{event, keys, command, handler, narrowed})
			}
		}
	}
	return found, nil
}

func (a Agent) ourCommand(handler object) string {
	for _, key := range []string{"command", "bash"} {
		command, _ := handler[key].(string)
		program, _, runsHook := strings.Cut(command+" ", " hook "+a.Name+" ")
		if runsHook && (strings.Contains(program, "saidwho") || strings.Contains(command, " --event ")) {
			return command
		}
	}
	return ""
}

// installEvent brings a handler that is already there up to date in its place.
func (a Agent) installEvent(f *configfile.File, event, command string) error {
	found, err := a.find(f, event)
	if err != nil {
		return err
	}
	// Naming the event lets the hook refuse in the right form when it cannot
	// read its input, and Copilot's input does not name it at all.
	handler := a.handler(command+" --event "+event, event)
	if i := slices.IndexFunc(found, func(h installed) bool { return !h.narrowed }); i >= 0 {
		if canonical(found[i].handler) == canonical(handler) {
			return nil
		}
		return f.Set(handler, found[i].keys...)
	}
	if a.grouped {
		handler = object{"hooks": []object{handler}}
	}
	return f.Set(handler, "hooks", event, "-")
}

// canonical writes JSON with sorted keys and no needless escapes.
func canonical(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // v came from JSON, or from this package
	return strings.TrimSpace(out.String())
}

func (a Agent) removeHooks(f *configfile.File) error {
	for _, event := range a.events {
		found, err := a.find(f, event)
		if err != nil {
			return err
		}
		for _, h := range slices.Backward(found) {
			f.Remove(h.keys...)
			var others []any
			if a.grouped && f.Get(&others, h.keys[:4]...) == nil && len(others) == 0 {
				f.Remove(h.keys[:3]...)
			}
			f.Prune("hooks", event)
		}
	}
	return nil
}
