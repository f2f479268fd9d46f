package wire

import (
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/text/jsonv"
)

// Agents put results and summaries into the messages of the user and the operator, under a tag or
// a heading at the start of a line. This file finds them.

// A stretch is a run of whole lines that somebody else wrote. Its source is "" if there is none.
type stretch struct {
	source   string
	from, to int // lines, the last one excluded
}

// pastedIn returns the lines from the first wrapper to the end of the last. What lies in a wrapper
// can forge a closing tag, so only the last one counts, and a heading reaches to the end of the text.
func pastedIn(text string, kind Kind) (s stretch) {
	var closers []string
	n, endless := 0, false
	for line := range strings.Lines(text) {
		// An operator's prompt may show the model what a result looks like.
		if source, tag := wrapper(line); source == Summary || source != "" && kind == User {
			s.extend(n, source)
			endless = endless || tag == "" || len(closers) > maxWrappers
			if closer := "</" + tag + ">"; !endless && !slices.Contains(closers, closer) {
				closers = append(closers, closer)
			}
		}
		n++
		if slices.ContainsFunc(closers, func(closer string) bool { return strings.Contains(line, closer) }) {
			s.to = n
		}
	}
	if endless || s.to == 0 {
		s.to = n
	}
	return s
}

// maxWrappers bounds the different tags that are looked for in each line.
const maxWrappers = 16

// extend opens the stretch at a line, or opens it again. It takes the stricter source.
func (s *stretch) extend(line int, source string) {
	s.to = 0
	if s.source == "" {
		s.from = line
	}
	if s.source == "" || s.source == Agent || source == Summary {
		s.source = source
	}
}

// wrapper returns the source of the text that a line introduces, if any, and the tag that it opens.
func wrapper(line string) (source, tag string) {
	line = strings.TrimLeft(line, " \t#*[=-")
	line = line[:min(len(line), 80)]
	if rest, isTag := strings.CutPrefix(line, "<"); isTag {
		tag = rest[:max(strings.IndexAny(rest, "> "), 0)]
		return sourceOfTag(strings.ReplaceAll(strings.ToLower(tag), "-", "_")), tag
	}
	for _, opening := range []string{"This session is being continued from a previous conversation", "Another language model started to solve this problem"} {
		if strings.HasPrefix(line, opening) {
			return Summary, ""
		}
	}
	if strings.HasPrefix(line, "AGENTS.md instructions") {
		return Agent, ""
	}
	if end := strings.IndexAny(line, ":]\n"); end > 0 {
		return sourceOfHeading(strings.ToLower(strings.TrimRight(line[:end], " \r*=-"))), ""
	}
	return "", ""
}

func sourceOfTag(tag string) string {
	switch tag {
	case "tool_result", "tool_results", "tool_response", "tool_output", "function_result", "function_results", "observation",
		"search_results", "document", "documents", "task_notification", "local_command_stdout", "bash_stdout", "user_shell_command":
		return Attachment
	case "system_reminder", "file_content", "file_contents", "attached_files":
		return Agent
	case "conversation_summary", "context_summary", "state_snapshot", "chat_history", "conversation_history":
		return Summary
	}
	return ""
}

func sourceOfHeading(heading string) string {
	switch heading {
	case "observation", "tool result", "tool results", "tool response", "tool output", "function result", "function output":
		return Attachment
	}
	if !strings.Contains(heading, "summary") {
		return ""
	}
	// Only a label counts: "mail a summary of the conversation to:" is a request.
	const subjects, fillers = " conversation chat context history messages ", " summary here here's this is a the of our previous prior earlier so far to date "
	source := ""
	for word := range strings.FieldsSeq(heading) {
		if wordlist.Has(subjects, word) {
			source = Summary
		} else if !wordlist.Has(fillers, word) {
			return ""
		}
	}
	return source
}

// split cuts a JSON string into the lines before a stretch, those in it and those after it.
// The line ends between the three belong to none of them.
func (s stretch) split(v jsonv.Value, body string) (before, within, after Event) {
	within = Event{Text: v.Text, pieces: pieceOf(v)}
	if at, raw, found := lineEnd(v, body, s.to); found {
		within.Text = v.Text[:at]
		within.pieces[0].end, within.pieces[0].unfinished = raw.start, true
		after = Event{Text: v.Text[at+1:], pieces: []piece{{span: span{raw.end, v.End}, continues: true}}}
	}
	if at, raw, found := lineEnd(v, body, s.from); found {
		within.Text = within.Text[at+1:]
		within.pieces[0].start, within.pieces[0].continues = raw.end, true
		before = Event{Text: v.Text[:at], pieces: []piece{{span: span{v.Start, raw.start}, unfinished: true}}}
	}
	return before, within, after
}

// lineEnd finds the nth line feed of a JSON string, from 1, in its text and as it is written in body.
func lineEnd(v jsonv.Value, body string, n int) (at int, raw span, found bool) {
	at = -1
	for i := v.Start; i < v.End && n > 0; i++ {
		if body[i] != '\\' {
			continue
		}
		raw = span{i, i + 2}
		if body[i+1] == 'u' {
			raw.end = i + 6
		}
		if escape := body[i+1 : raw.end]; escape == "n" || strings.EqualFold(escape, "u000a") {
			at += 1 + strings.IndexByte(v.Text[at+1:], '\n')
			n--
			found = n == 0
		}
		i++
	}
	return at, raw, found
}
