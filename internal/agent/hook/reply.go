package hook

import (
	"slices"
	"strings"

	"saidwho/internal/text/jsonv"
)

// A dialect is how one agent wants to be answered. No reply ever allows a call
// outright where that would skip the agent's own prompt.
type dialect struct {
	// blind is set if text reaches the model that no hook is shown.
	blind bool
	// startsLate is set if the first prompt does not wait for the hook of the session's start.
	startsLate bool
	// sameShell is set if one shell runs every command, and powerShell if on Windows its tool runs that.
	sameShell, powerShell bool
	// pass is "no objection".
	pass func(e event) jsonv.Value
	// deny stops a call, and ask puts it to the user if canAsk.
	deny   func(forModel, forUser string) jsonv.Value
	ask    func(forUser string) jsonv.Value
	canAsk func(e event) bool
	// refuse stops a prompt.
	refuse func(reason string) jsonv.Value
	// note adds to a result, and replace puts another in its place.
	note    func(e event, notice string) jsonv.Value
	replace func(e event, result jsonv.Value, notice string) jsonv.Value
}

// Agents lists the names that Run takes.
func Agents() []string { return []string{"claude-code", "codex", "gemini", "cursor", "copilot"} }

func dialectOf(agent string) dialect {
	switch agent {
	case "codex":
		return codex()
	case "gemini":
		return gemini()
	case "cursor":
		return cursor()
	case "copilot":
		return copilot()
	}
	return claudeCode()
}

func specific(event string, pairs ...any) jsonv.Value {
	return jsonv.ObjectOf("hookSpecificOutput", jsonv.ObjectOf(append([]any{"hookEventName", event}, pairs...)...))
}

func permission(event, decision, reason string) jsonv.Value {
	return specific(event, "permissionDecision", decision, "permissionDecisionReason", reason)
}

func never(event) bool { return false }

func claudeCode() dialect {
	decide := func(decision, reason string) jsonv.Value { return permission("PreToolUse", decision, reason) }
	return dialect{
		pass: func(event) jsonv.Value { return jsonv.ObjectOf() },
		deny: func(forModel, _ string) jsonv.Value { return decide("deny", forModel) },
		ask:  func(forUser string) jsonv.Value { return decide("ask", forUser) },
		// Some clients answer "ask" with yes by themselves when permissions are bypassed.
		canAsk: func(e event) bool {
			return !slices.Contains([]string{"dontAsk", "bypassPermissions"}, e.text("permission_mode"))
		},
		refuse: func(reason string) jsonv.Value { return jsonv.ObjectOf("decision", "block", "reason", reason) },
		note:   func(e event, notice string) jsonv.Value { return specific(e.name, "additionalContext", notice) },
		replace: func(e event, result jsonv.Value, notice string) jsonv.Value {
			return specific(e.name, "updatedToolOutput", result, "additionalContext", notice)
		},
	}
}

// skillCommand is Claude Code's event for a command in the text of a skill, which runs as the skill loads.
const skillCommand = "PreSkillShellCommand"

// claudeCodeSkill answers that event. There "ask" stops the command and shows no prompt.
func claudeCodeSkill() dialect {
	d := claudeCode()
	d.canAsk = never
	d.deny = func(forModel, _ string) jsonv.Value { return permission(skillCommand, "deny", forModel) }
	return d
}

// codex runs the tool when a reply says "ask" or has a key that it does not know.
func codex() dialect {
	d := claudeCode()
	d.blind, d.powerShell, d.canAsk = true, true, never
	d.replace = func(_ event, result jsonv.Value, notice string) jsonv.Value { return d.refuse(flatten(result, notice)) }
	return d
}

// gemini is never asked: its "ask" would turn the user's own deny rule into a prompt.
func gemini() dialect {
	d := claudeCode()
	d.powerShell, d.canAsk = true, never
	d.refuse = func(reason string) jsonv.Value { return jsonv.ObjectOf("decision", "deny", "reason", reason) }
	d.deny = func(forModel, forUser string) jsonv.Value {
		return jsonv.ObjectOf("decision", "deny", "reason", forModel, "systemMessage", forUser)
	}
	d.replace = func(_ event, result jsonv.Value, notice string) jsonv.Value { return d.refuse(flatten(result, notice)) }
	return d
}

// cursor blocks on a reply with no permission. It enforces only "deny": after "allow" its own
// rules still ask, and after "ask" they may still run the call. The model is shown user_message.
func cursor() dialect {
	return dialect{
		blind: true, startsLate: true, sameShell: true, powerShell: true, canAsk: never,
		pass: func(e event) jsonv.Value {
			switch stageOf(e.name) {
			case calling:
				return jsonv.ObjectOf("permission", "allow")
			case prompted:
				return jsonv.ObjectOf("continue", true)
			}
			return jsonv.ObjectOf()
		},
		deny: func(forModel, _ string) jsonv.Value {
			return jsonv.ObjectOf("permission", "deny", "user_message", forModel, "agent_message", forModel)
		},
		refuse: func(reason string) jsonv.Value { return jsonv.ObjectOf("continue", false, "user_message", reason) },
		note:   func(_ event, notice string) jsonv.Value { return jsonv.ObjectOf("additional_context", notice) },
		replace: func(_ event, result jsonv.Value, notice string) jsonv.Value {
			return jsonv.ObjectOf("updated_mcp_tool_output", result, "additional_context", notice)
		},
	}
}

func copilot() dialect {
	decide := func(decision, reason string) jsonv.Value {
		return jsonv.ObjectOf("permissionDecision", decision, "permissionDecisionReason", reason)
	}
	d := claudeCode()
	d.startsLate, d.sameShell = true, true
	d.deny = func(forModel, _ string) jsonv.Value { return decide("deny", forModel) }
	d.ask = func(forUser string) jsonv.Value { return decide("ask", forUser) }
	d.note = func(_ event, notice string) jsonv.Value { return jsonv.ObjectOf("additionalContext", notice) }
	d.replace = func(_ event, result jsonv.Value, notice string) jsonv.Value {
		modified := jsonv.ObjectOf("resultType", "success", "textResultForLlm", flatten(result, notice))
		return jsonv.ObjectOf("modifiedResult", modified)
	}
	return d
}

// flatten writes a result as text, with the notice unless it holds that already.
func flatten(result jsonv.Value, notice string) string {
	if result.Kind != jsonv.String {
		result.Text = string(result.Append(nil))
	}
	if strings.Contains(result.Text, notice) {
		return result.Text
	}
	return result.Text + "\n\n" + notice
}
