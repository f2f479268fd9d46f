package hook

import (
	"slices"
	"strings"
)

// machineOpenings start the prompts that agents write themselves and do not mark in any field.
var machineOpenings = []string{
	// Claude Code; the first holds a file of the project
	"# /loop tick", "# Autonomous loop",
	// Copilot
	"[Scheduled prompt #", "[Message from ", "You have not yet marked the task", "This is an internal autopilot",
}

const geminiAttachments = "--- Content from referenced files ---"

// insertionMarks start what agents add after the user's words.
var insertionMarks = []string{
	geminiAttachments, "<task-notification>", "<system-reminder>", "<system_notification>",
	"<pasted_content", "<stdin>", "[Scheduled prompt #",
}

// prompt separates what the user typed from what the agent put in the same place.
// commandLine is what the agent was started with, if that is known.
func (e event) prompt(commandLine []string) (typed, inserted string) {
	prompt := e.text("prompt")
	if e.has("agent_id", "agentId") || !slices.Contains([]string{"", "user", "sdk"}, e.text("source")) {
		return "", prompt
	}
	if given := givenBesidePipe(e.agent, prompt, commandLine); given != "" && given != prompt {
		return given, strings.Replace(prompt, given, "", 1)
	}
	trimmed := strings.TrimSpace(prompt)
	if strings.HasPrefix(trimmed, "<command-") { // the rest is what a slash command expands to
		return strings.TrimSpace(tagged(prompt, "command-name") + " " + tagged(prompt, "command-args")), prompt
	}
	if isMachineMade(trimmed) {
		return "", prompt
	}
	end := len(prompt)
	for _, mark := range insertionMarks {
		if at := strings.Index(prompt[:end], mark); at >= 0 {
			end = at
		}
	}
	// Codex puts what the editor shows before this heading. That text could hold one too, so the last counts.
	const request = "## My request for Codex:"
	start := 0
	if at := strings.LastIndex(prompt, request); at >= 0 && strings.HasPrefix(trimmed, "# Context from my IDE") {
		start = min(at+len(request), end)
	}
	return prompt[start:end], prompt[:start] + prompt[end:]
}

// givenBesidePipe returns the prompt on the agent's command line, to which the agent may have joined other text.
// With `cat issue | claude -p Summarise`, nothing in the hook's input says where the issue starts.
func givenBesidePipe(agent, prompt string, commandLine []string) (given string) {
	for i, word := range commandLine {
		switch agent {
		case "claude-code": // it puts the piped text last
			if strings.HasPrefix(prompt, word+"\n") && len(word) > len(given) {
				given = word
			}
		case "gemini":
			if value := geminiPromptOption(commandLine[i:]); value != "" {
				return value // this is all that the user says in such a run, whatever Gemini expands it to
			}
			if words := geminiLooseWords(prompt, commandLine[i:]); len(words) > len(given) {
				given = words
			}
		}
	}
	return given
}

// geminiPromptOption returns the value of -p, if the words start with that option.
func geminiPromptOption(words []string) string {
	option, value, hasValue := strings.Cut(words[0], "=")
	if !slices.Contains([]string{"-p", "--p", "--prompt"}, option) {
		return ""
	}
	if !hasValue && len(words) > 1 {
		return words[1]
	}
	return value
}

// geminiLooseWords returns the end of the prompt, if the words start with it. Gemini puts the piped text
// first, then an empty line, then its loose arguments with spaces between them.
func geminiLooseWords(prompt string, words []string) string {
	at := strings.LastIndex(prompt, "\n\n"+words[0])
	if at < 0 || words[0] == "" {
		return ""
	}
	end, _, _ := strings.Cut(prompt[at:], geminiAttachments)
	if end = strings.TrimSpace(end); strings.HasPrefix(strings.Join(words, " ")+" ", end+" ") {
		return end
	}
	return ""
}

// tagged returns the text of an element among those that a prompt starts with.
func tagged(prompt, name string) string {
	for rest := prompt; ; {
		tag, after, _ := strings.Cut(strings.TrimSpace(rest), ">")
		text, after, closed := strings.Cut(after, "</"+strings.TrimPrefix(tag, "<")+">")
		switch {
		case !closed || !strings.HasPrefix(tag, "<command-"):
			return ""
		case tag == "<"+name:
			return text
		}
		rest = after
	}
}

// isMachineMade goes by how a prompt starts. Agents wrap notifications and other agents' messages in tags.
func isMachineMade(prompt string) bool {
	tag, _, closed := strings.Cut(prompt, ">")
	name, _, _ := strings.Cut(tag, " ")
	if closed && strings.HasPrefix(name, "<") && (name == "<channel" || strings.ContainsAny(name, "-_")) {
		return true
	}
	return slices.ContainsFunc(machineOpenings, func(opening string) bool { return strings.HasPrefix(prompt, opening) })
}

// mentionsFile reports whether a prompt makes the agent attach text that no hook sees.
func mentionsFile(prompt string) bool {
	return slices.ContainsFunc(strings.Fields(prompt), func(word string) bool { return len(word) > 1 && word[0] == '@' })
}
