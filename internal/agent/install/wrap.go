package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"saidwho/internal/agent/configfile"
	"saidwho/internal/agent/hook"
)

// An agent starts "saidwho shell" through a small script, after it has matched the command against
// the user's own rules. Each has another way to be given that script.

const claudePrefix = "CLAUDE_CODE_SHELL_PREFIX"

// bashMark is set by the script for a hook of Codex, which shows that Codex's shell is Bash.
const bashMark = "SAIDWHO_BASH"

func (a Agent) scriptFile() string { return filepath.Join(a.Dir, "saidwho-shell") }

func (a Agent) extensionFile() string {
	return filepath.Join(a.Dir, "extensions", "saidwho", "extension.mjs")
}

// envFile is the file from which Codex or Gemini takes variables. Gemini reads only the first that it finds.
func (a Agent) envFile() string {
	own, shared := filepath.Join(a.Dir, ".env"), filepath.Join(filepath.Dir(a.Dir), ".env")
	if a.Name == "gemini" && !exists(own) && exists(shared) {
		return shared
	}
	return own
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// script returns what hands the agent's commands to shell, a command line, or "" if the agent has no place for it.
func (a Agent) script(shell string) string {
	const head = "#!/bin/sh\n# Written by saidwho init. It runs the agent's commands inside walls.\n"
	switch a.Name {
	case "claude-code":
		return head + `# Hooks and MCP servers come here too. Claude Code marks them, in a way that the model cannot.
case $1 in
*'` + hook.FolderStep + `'*) ;;
*) case ${CLAUDE_PROJECT_DIR:+harness}${AI_AGENT-} in *harness*) exec /bin/sh -c "$1" ;; esac ;;
esac
exec ` + shell + ` -- "$1"
`
	case "codex":
		return head + `# Bash reads this as it starts. Inside Codex's own sandbox, this folder is read-only.
if [ -z "${CODEX_TOOL_CALL_ID-}" ]; then
  export ` + bashMark + `=1
elif [ -n "${BASH_EXECUTION_STRING-}" ] && [ -z "${CODEX_SANDBOX_NETWORK_DISABLED-}" ] && [ -w "$BASH_ENV" ]; then
  exec ` + shell + ` -- "$BASH_EXECUTION_STRING"
fi
`
	case "gemini":
		return head + `# Bash reads this as it starts.
if [ -n "${GEMINI_CLI_IN_SHELL-}" ] && [ -n "${BASH_EXECUTION_STRING-}" ]; then
  exec ` + shell + ` -- "$BASH_EXECUTION_STRING"
fi
`
	case "copilot":
		return head + `case $2 in
-c) exec ` + shell + ` --process "$1" -- "$3" ;;
--ready) exec ` + shell + ` --process "$1" --ready -- "$3" ;;
esac
echo "saidwho: Copilot started its shell in an unknown way; run saidwho doctor" >&2
exit 2
`
	}
	return ""
}

// extension sets the flags of Copilot's Bash, which only an extension can do.
func (a Agent) extension() string {
	return `// Written by saidwho init. It has Copilot run its commands inside walls.
import { execFileSync } from "node:child_process";
import { joinSession } from "@github/copilot-sdk/extension";

const script = [` + canonical(a.scriptFile()) + `, String(process.ppid)];
const session = await joinSession({});
const { success } = await session.rpc.options.update({ shell: { processFlags: ["--norc", "--noprofile", ...script] } });
if (success) execFileSync("/bin/sh", [...script, "--ready", session.sessionId], { stdio: "ignore" });
`
}

// wrapSettings are those that make the agent use the script.
func (a Agent) wrapSettings(f *configfile.File) []setting {
	switch a.Name {
	case "claude-code":
		return []setting{set(a.scriptFile(), "env", claudePrefix)}
	case "gemini": // or it would read a project's .env in place of ours, and any command can write that
		return []setting{set(true, "advanced", "ignoreLocalEnv")}
	case "copilot":
		settings := []setting{set(true, "enabledFeatureFlags", "EXTENSIONS")}
		var mode string
		if f.Get(&mode, "extensions", "mode") == nil && (mode == "" || mode == "load_only") {
			settings = append(settings, set("load_only", "extensions", "mode")) // the model gets no tools to write them
		}
		return settings
	}
	return nil
}

// obstacle says why the agent cannot use the script with these settings, or returns nil.
func (a Agent) obstacle(f *configfile.File) error {
	var settings struct {
		Env        map[string]any
		Extensions struct{ Mode string }
	}
	_ = f.Get(&settings) // settings of another shape are not the agent's
	if prefix, isSet := settings.Env[claudePrefix]; a.Name == "claude-code" && isSet && prefix != a.scriptFile() {
		return fmt.Errorf("%s sets %s to another program: remove that", f.Path, claudePrefix)
	} else if a.Name == "copilot" && settings.Extensions.Mode == "disabled" {
		return fmt.Errorf("%s switches extensions off: remove extensions.mode", f.Path)
	}
	return nil
}

// Confinement is for the hook, whose environment is the agent's.
func Confinement(name string, commandLine func() []string) (c hook.Confinement) {
	a, found := named(name)
	if !found {
		return c
	}
	switch name {
	case "claude-code":
		c.Wrapped = os.Getenv(claudePrefix) == a.scriptFile()
		c.Certain = c.Wrapped
		c.Sandboxed = !c.Wrapped && a.claudeSandboxHolds(os.Getenv("CLAUDE_PROJECT_DIR"), commandLine) == nil
	case "gemini":
		c.Wrapped = os.Getenv("BASH_ENV") == a.scriptFile() && exists(a.scriptFile())
		c.Certain = c.Wrapped && bashReadsEnv()
	case "codex":
		c.Wrapped = os.Getenv("BASH_ENV") == a.scriptFile() && exists(a.scriptFile())
		c.Certain = c.Wrapped && bashReadsEnv() && a.codexRunsScript(commandLine)
	}
	return c
}

// bashReadsEnv reports whether a Bash that the agent starts will read BASH_ENV. It does not in POSIX mode,
// nor as the first shell of an SSH connection.
func bashReadsEnv() bool {
	level, _ := strconv.Atoi(os.Getenv("SHLVL")) // none is 0
	isRemoteShell := os.Getenv("SSH_CLIENT")+os.Getenv("SSH2_CLIENT") != "" && level < 2
	_, isPOSIX := os.LookupEnv("POSIXLY_CORRECT")
	return !isRemoteShell && !isPOSIX
}
