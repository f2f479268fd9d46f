package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// A launch is the script in which an agent has wrapped one command.
type launch struct {
	shell, script string
	// key finds the command's ticket. If the script has a form that we do not know, it finds none.
	key string
	// folderFile is where Claude Code wants to be told the folder that the command ends in.
	// The script then lacks its last step, which would write that.
	folderFile string
}

const (
	// FolderStep ends each script of Claude Code's shell tools, whatever the model typed, and no hook or MCP server.
	FolderStep = " && pwd -P >| "

	geminiJobsFile = "_bgpids_file="
	geminiOpening  = "\n(\n  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n"
	geminiClosing  = "\n)\n__code=$?\nexit $__code"
)

func readLaunch(agent, script string) launch {
	l := launch{shell: "bash", script: script, key: strings.TrimSpace(script)}
	switch agent {
	case "claude-code":
		l.readClaudeCode()
	case "codex":
		l.key = os.Getenv("CODEX_TOOL_CALL_ID")
	case "gemini":
		l.readGemini()
	}
	return l
}

// readClaudeCode takes apart: source SNAPSHOT && … && eval 'LINE' < /dev/null && pwd -P >| FILE
func (l *launch) readClaudeCode() {
	l.shell = claudeCodeShell(l.script)
	at := strings.LastIndex(l.script, FolderStep)
	if at < 0 {
		return
	}
	if l.folderFile = oneWord(l.script[at+len(FolderStep):]); l.folderFile == "" {
		return
	}
	l.script = l.script[:at]
	// The first eval is Claude Code's own. The model's words come after it, in quotes.
	if _, quoted, found := strings.Cut(" && "+l.script, " && eval "); found {
		l.key = strings.TrimSpace(oneWord(strings.TrimSuffix(quoted, " < /dev/null")))
	}
}

// oneWord unquotes text, or returns "" if it is not one word.
func oneWord(text string) string {
	words, err := shell.Fields(text, func(name string) string { return "$" + name })
	if err != nil || len(words) != 1 {
		return ""
	}
	return words[0]
}

// claudeCodeShell is the shell that the script was written for.
func claudeCodeShell(script string) string {
	start, _, _ := strings.Cut(script, " && ")
	kind := ""
	for _, name := range []string{"bash", "zsh"} {
		if strings.Contains(start, "/snapshot-"+name+"-") {
			kind = name
		}
	}
	for _, path := range []string{os.Getenv("CLAUDE_CODE_SHELL"), os.Getenv("SHELL")} {
		if name := filepath.Base(path); name == kind || kind == "" && slices.Contains([]string{"bash", "zsh"}, name) {
			return path
		}
	}
	return cmp.Or(kind, "bash")
}

// readGemini also drops the list of background jobs, whose file lies outside the walls.
func (l *launch) readGemini() {
	head, rest, opens := strings.Cut(l.script, geminiOpening)
	options, _, namesFile := strings.Cut(head, geminiJobsFile)
	if line, closes := strings.CutSuffix(rest, geminiClosing); opens && namesFile && closes {
		l.key, l.script = strings.TrimSpace(line), options+geminiJobsFile+os.DevNull+geminiOpening+rest
	}
}
