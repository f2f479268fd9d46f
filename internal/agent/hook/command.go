package hook

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"saidwho/internal/core/call/parts"
	"saidwho/internal/text/jsonv"
)

// shellCall returns the folder in which a shell tool runs its command, and its arguments as those of Bash.
func (e event) shellCall(tool, dir string, input jsonv.Value) (string, jsonv.Value, error) {
	command := input.Get("command")
	folder, err := e.commandFolder(input)
	if err != nil {
		return "", command, err
	}
	if e.agent == "gemini" && geminiUnwrapsDifferently(command.Text) {
		return "", command, errors.New("a shell and Gemini CLI read this -c differently; give only the inner command")
	}
	if command.Kind == jsonv.String && (e.powerShell || strings.EqualFold(tool, "PowerShell")) {
		command = text(asBash(command.Text))
	}
	arguments := []any{"command", command}
	if e.sameShell {
		arguments = append(arguments, parts.SameShell, true)
	}
	if leavesSandbox(input) {
		arguments = append(arguments, "dangerouslyDisableSandbox", true)
	}
	return joined(dir, folder), jsonv.ObjectOf(arguments...), nil
}

// commandFolder returns the argument that moves a command. Agents ignore each other's names for it,
// so the model could use one of those to have `rm ../a` judged in a deeper folder than it runs in.
func (e event) commandFolder(input jsonv.Value) (string, error) {
	own := map[string][]string{
		"gemini": {"dir_path"}, "cursor": {"working_directory", "cwd"}, "codex": {"workdir"},
	}[e.agent]
	for _, name := range []string{"dir_path", "directory", "working_directory", "workdir", "cwd"} {
		if !input.Get(name).Empty() && !slices.Contains(own, name) {
			return "", fmt.Errorf("this agent's shell tool takes no %s; use cd", name)
		}
	}
	folder := first(input, own...).Text
	if folder != strings.TrimFunc(folder, isJavaScriptSpace) {
		return "", fmt.Errorf("the folder %q starts or ends with a blank, which the agent may drop; use cd", folder)
	}
	return folder, nil
}

// leavesSandbox reports whether Claude Code or Copilot is to run a command outside its sandbox. The other
// agents put such a wish to the user themselves, and our question would be a second one, in another terminal.
func leavesSandbox(input jsonv.Value) bool {
	return isSet(input.Get("dangerouslyDisableSandbox")) || isSet(input.Get("requestSandboxBypass"))
}

func isSet(flag jsonv.Value) bool { return !flag.Empty() && flag.Text != "false" }

var shellWrapper = sync.OnceValue(func() *regexp.Regexp {
	const space = `[\s\v\p{Z}\x{FEFF}]` // JavaScript's
	return regexp.MustCompile(`(?is)^` + space + `*((?:\S*/)?(?:ba|z)?sh)` + space + `+-c` + space + `+(.*)`)
})

// geminiUnwrapsDifferently reports a line that Gemini runs otherwise than a shell would. It drops a leading
// `sh -c`, so `sh -c rm -r a` removes a, where a shell would give rm no arguments.
func geminiUnwrapsDifferently(line string) bool {
	if !strings.Contains(strings.ToLower(line), "-c") {
		return false
	}
	match := shellWrapper().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	program, inner := match[1], match[2]
	isQuoted := strings.HasPrefix(inner, "'") || strings.HasPrefix(inner, `"`)
	isNested := shellWrapper().MatchString(strings.NewReplacer("'", "", `"`, "", `\`, "").Replace(inner))
	return !isSystemShell(program) || !isQuoted || isNested
}

func isSystemShell(program string) bool {
	folder, name := path.Split(program)
	return slices.Contains([]string{"", "/bin/", "/usr/bin/"}, folder) &&
		slices.Contains([]string{"sh", "bash", "zsh"}, name)
}
