package hook

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"saidwho/internal/text/jsonv"
)

// Codex tells the hook only the text of a command. Which sandbox the turn has, and whether the call
// asks to leave it or picks a shell that we do not wrap, is in the rollout.

// A rollout is what we keep of one.
type rollout struct {
	// Read is how many of its bytes we have seen.
	Read int64
	Turn struct {
		ID    string
		Walls codexWalls
	}
	// Running maps each call that could be starting a command to whether it is plain.
	Running map[string]bool
}

type codexWalls uint8

const (
	otherWalls codexWalls = iota // a sandbox that init did not set, or one that we know nothing of
	noWalls
	hidesState
)

// confines reports whether a command of this turn is confined, by Codex or, if it is wrapped, by us.
func (r *rollout) confines(turn string, wrapped bool) bool {
	for _, plain := range r.Running {
		if !plain {
			return false
		}
	}
	hasWalls := r.Turn.Walls == hidesState || r.Turn.Walls == noWalls && wrapped
	return hasWalls && r.Turn.ID == turn && len(r.Running) > 0
}

// follow takes in one entry. state is saidwho's folder.
func (r *rollout) follow(entry jsonv.Value, state string) {
	item := entry.Get("payload")
	id := item.Get("call_id").Text
	if entry.Get("type").Text == "turn_context" {
		r.Turn.ID, r.Turn.Walls = item.Get("turn_id").Text, wallsOfTurn(item, state)
		return
	}
	switch kind, tool := item.Get("type").Text, item.Get("name").Text; {
	case kind == "custom_tool_call" && tool == "exec":
		r.Running[id] = isPlainScript(item.Get("input").Text)
	case kind == "function_call" && slices.Contains([]string{"exec_command", "shell_command", "shell"}, tool):
		r.Running[id] = tool != "shell" && isPlainScript("tools.exec_command("+item.Get("arguments").Text+")")
	case strings.HasSuffix(kind, "_call_output") && tool == "": // a script's own notices bear its name
		if !strings.HasPrefix(outputText(item), "Script running") {
			delete(r.Running, id)
		}
	}
}

func wallsOfTurn(turn jsonv.Value, state string) codexWalls {
	profile := turn.Get("permission_profile")
	if profile.Get("type").Text == "disabled" {
		return noWalls
	}
	hides := slices.ContainsFunc(profile.Get("file_system", "entries").Items, func(entry jsonv.Value) bool {
		return entry.Get("access").Text == "deny" && Resolve(entry.Get("path", "path").Text) == Resolve(state)
	})
	// Under the other approval policies, Codex offers by itself to run a command again without the sandbox.
	staysInside := slices.Contains([]string{"never", "on-request"}, turn.Get("approval_policy").Text)
	if hides && staysInside && profile.Get("network").Text == "restricted" {
		return hidesState
	}
	return otherWalls
}

var plainScript = sync.OnceValue(func() *regexp.Regexp {
	const (
		quoted  = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`(?:[^`\\\\$]|\\\\(?s:.)|\\$+[^{`\\\\$])*`"
		literal = `(?:` + quoted + `|\d+|true|false|null)`
		keys    = `(?:cmd|command|workdir|login|tty|yield_time_ms|timeout_ms|max_output_tokens|session_id|chars)`
		inside  = `(?:"sandbox_permissions"|sandbox_permissions)\s*:\s*"use_default"`
		member  = `\s*(?:(?:"` + keys + `"|` + keys + `)\s*:\s*` + literal + `|` + inside + `)\s*,?`
		patch   = `tools\.apply_patch\(\s*` + literal + `\s*\)`
		call    = `tools\.(?:exec_command|write_stdin)\(\s*\{(?:` + member + `)*\s*\}\s*\)|` + patch
		comment = `(?:\s*//[^\n\r\x{2028}\x{2029}]*\n)?`
		name    = `(?:[a-z]\d*|res|results?|out|outputs?)\b`
		field   = `\.(?:output|exit_code|session_id|value|status|reason|length|forEach|map)\b|\[\d+\]`
		word    = `(?:const|let)\s+(?:` + name + `|\[(?:\s*` + name + `\s*,?)*\])\s*(?:=|of\b)|(?:await|text|for)\b|` + name
		known   = `JSON\.stringify\(|Promise\.all(?:Settled)?\(\s*\[`
	)
	return regexp.MustCompile(`^` + comment + `(?:` + call + `|` + field + `|` + word + `|` + known + `|=>|[\s;,(){}\]])*$`)
})

// isPlainScript reports JavaScript that only runs commands, with spelt-out options, and prints their results.
// Any other could choose a shell or leave the sandbox, under a name that it works out as it runs.
func isPlainScript(source string) bool { return plainScript().MatchString(source) }
