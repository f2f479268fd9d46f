// Package install installs saidwho's hooks and walls in coding agents' settings, removes
// them, and checks that they work.
package install

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// timeoutSeconds is how long an agent waits for the hook. Most let the call
// through after that, so the hook's own deadline is well below it.
const timeoutSeconds = 30

type object = map[string]any

// An Agent is one coding agent's way to configure hooks.
type Agent struct {
	Name, Title string
	// Dir is the user's configuration folder, and File the file in it with the hooks.
	Dir, File string
	// Asks says how a person answers a confirmation.
	Asks string
	// Gaps are what the agent's hooks do not show or allow.
	Gaps []string

	programs []string
	// projectDir is the folder in a project that holds its own settings.
	projectDir string
	// takesComments and takesBOM say what the agent accepts in File besides plain JSON in UTF-8.
	takesComments, takesBOM bool
	events                  []string
	// addedEvents are those of events that the init of version 0.1 did not install. Its hooks work without them.
	addedEvents []string
	// handler is the hook's entry for an event; grouped puts it in {"hooks": […]}.
	handler func(command, event string) object
	grouped bool
	// sandbox is the setting that switches on the agent's sandbox. On Linux it needs bwrap and sandboxNeeds.
	sandbox, sandboxNeeds []string
}

const (
	ownPrompt    = "in the agent's own prompt"
	approveRetry = "with `saidwho approvals approve`, after which the agent's retry passes"
)

// Agents returns every supported agent, as configured under home.
func Agents(home string) []Agent {
	dir := func(variable, name string) string { return cmp.Or(os.Getenv(variable), filepath.Join(home, name)) }
	claude, codex, copilot := dir("CLAUDE_CONFIG_DIR", ".claude"), dir("CODEX_HOME", ".codex"), dir("COPILOT_HOME", ".copilot")
	gemini, cursor := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini"), filepath.Join(home, ".cursor")
	return []Agent{{
		Name: "claude-code", Title: "Claude Code", Dir: claude, File: filepath.Join(claude, "settings.json"),
		Asks:     ownPrompt,
		Gaps:     []string{"the text of failed calls, @-mentioned files and skills' commands cannot be withheld"},
		programs: []string{"claude"}, projectDir: ".claude", takesBOM: true, grouped: true,
		sandbox: []string{"sandbox", "enabled"}, sandboxNeeds: []string{"socat"},
		events: []string{
			"SessionStart", "UserPromptSubmit", "PreToolUse", "PreSkillShellCommand", "PostToolUse",
			"PostToolUseFailure", "Stop",
		},
		addedEvents: []string{"PreSkillShellCommand", "Stop"},
		handler: func(command, event string) object {
			handler := object{"type": "command", "command": orBlock(command, event), "timeout": timeoutSeconds}
			if event == "PreToolUse" || event == "PreSkillShellCommand" {
				handler["onFailure"] = "block"
			}
			if runtime.GOOS == "windows" {
				handler["shell"] = "powershell"
			}
			return handler
		},
	}, {
		Name: "codex", Title: "Codex", Dir: codex, File: filepath.Join(codex, "hooks.json"),
		Asks: approveRetry,
		Gaps: []string{
			"hosted web search fires no hook: it is neither checked nor scanned",
			"the output of a running command is scanned only after the model has read it",
			"input typed into a running command is not checked",
		},
		programs: []string{"codex"}, projectDir: ".codex", grouped: true,
		events: []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"}, addedEvents: []string{"Stop"},
		// No onFailure: a Codex that does not know it would reach another hash, and skip the hook.
		handler: func(command, event string) object {
			return object{"type": "command", "command": orBlock(command, event), "timeout": timeoutSeconds}
		},
	}, {
		Name: "gemini", Title: "Gemini CLI", Dir: gemini, File: filepath.Join(gemini, "settings.json"),
		Asks:     approveRetry,
		Gaps:     []string{"the text of @-mentioned files cannot be withheld"},
		programs: []string{"gemini"}, projectDir: ".gemini", takesComments: true, grouped: true,
		sandbox:     []string{"security", "toolSandboxing"},
		events:      []string{"SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"},
		addedEvents: []string{"AfterAgent"},
		handler: func(command, event string) object {
			command = orBlock(command, event)
			return object{"type": "command", "name": "saidwho", "command": command, "timeout": timeoutSeconds * 1000}
		},
	}, {
		Name: "cursor", Title: "Cursor", Dir: cursor, File: filepath.Join(cursor, "hooks.json"),
		Asks: approveRetry,
		Gaps: []string{
			"attached context is not scanned",
			"only the results of MCP tools can be withheld",
			"tested on documented payloads, not in the real program",
		},
		programs: []string{"cursor", "cursor-agent"}, projectDir: ".cursor", takesComments: true, takesBOM: true,
		events: []string{
			"sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "postToolUseFailure", "afterAgentResponse",
		},
		addedEvents: []string{"sessionStart", "afterAgentResponse"},
		handler: func(command, event string) object {
			return object{"command": command, "timeout": timeoutSeconds, "failClosed": event != "afterAgentResponse"}
		},
	}, {
		Name: "copilot", Title: "Copilot CLI", Dir: copilot, File: filepath.Join(copilot, "hooks", "saidwho.json"),
		Asks:     ownPrompt,
		Gaps:     []string{"the text of a failed call and of @-mentioned files cannot be withheld"},
		programs: []string{"copilot"}, projectDir: ".github/copilot",
		sandbox: []string{"sandbox", "enabled"}, sandboxNeeds: []string{"slirp4netns", "iptables"},
		events: []string{
			"sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "postToolUseFailure", "agentStop",
		},
		addedEvents: []string{"agentStop"},
		handler: func(command, _ string) object {
			return object{"type": "command", "bash": command, "powershell": "& " + command, "timeoutSec": timeoutSeconds}
		},
	}}
}

// orBlock makes every failure, such as a program that has moved, exit with 2: on any other status
// the agents run the call. It reads the input to its end, or Codex would drop the answer.
func orBlock(command, event string) string {
	const message = "saidwho: the hook failed; run saidwho init again"
	exit := "exit 2"
	if event == "Stop" || event == "AfterAgent" {
		exit = "exit 1" // there 2 would send the agent back to work
	}
	if runtime.GOOS == "windows" {
		return "& " + command + "; if (-not $?) { [Console]::Error.WriteLine('" + message + "'); " + exit + " }"
	}
	return command + " || { cat >/dev/null; echo '" + message + "' >&2; " + exit + "; }"
}

// Present reports whether the agent seems to be installed.
func (a Agent) Present() bool {
	_, err := os.Stat(a.Dir)
	return err == nil || slices.ContainsFunc(a.programs, func(program string) bool { return !isMissing(program) })
}

// Files returns the files whose change could switch the hooks or the walls off.
func (a Agent) Files() []string {
	files := []string{a.File, a.journalFile(), a.scriptFile()}
	switch a.Name {
	case "codex":
		return append(files, a.codexConfig(), a.envFile())
	case "gemini":
		return append(files, a.envFile())
	case "copilot":
		return append(files, a.settingsFile(), a.extensionFile())
	}
	return files
}

// settingsFile is the JSON file with the agent's other settings.
func (a Agent) settingsFile() string {
	if a.Name == "copilot" {
		return filepath.Join(a.Dir, "settings.json")
	}
	return a.File
}

// projectSettings lists the JSON files with which a project overrides those.
func (a Agent) projectSettings(dir string) []string {
	return []string{filepath.Join(dir, a.projectDir, "settings.json"), filepath.Join(dir, a.projectDir, "settings.local.json")}
}

func (a Agent) usesBashEnv() bool { return a.Name == "codex" || a.Name == "gemini" }

// sandboxCanRun reports whether this machine has what the agent's own sandbox needs.
func (a Agent) sandboxCanRun() bool {
	if runtime.GOOS != "linux" {
		return runtime.GOOS == "darwin"
	}
	return !slices.ContainsFunc(a.sandboxNeeds, isMissing) &&
		exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true").Run() == nil
}

func isMissing(program string) bool {
	_, err := exec.LookPath(program)
	return err != nil
}

func named(name string) (Agent, bool) {
	home, _ := os.UserHomeDir() // without one, no settings are found
	for _, a := range Agents(home) {
		if a.Name == name {
			return a, true
		}
	}
	return Agent{}, false
}
