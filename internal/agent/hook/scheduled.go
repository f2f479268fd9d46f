package hook

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"saidwho"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/text/jsonv"
)

// The model can schedule a prompt, which later reaches the hook just as the user's would. So the hook
// remembers its first line, for the whole project, since a schedule can outlast its session.

const (
	// scheduleTTL outlasts Claude Code's schedules: a year at most for one that fires once.
	scheduleTTL = 400 * 24 * time.Hour
	// maxPromptLines is how far into a prompt we look. An agent puts at most a short notice before a scheduled one.
	maxPromptLines = 64
	// A notice may also share its line with the prompt, if it ends within so many lines and words.
	maxNoticeLines, maxNoticeWords = 3, 24
)

func (r *run) schedules() keyring.Vault {
	return keyring.Vault{Store: r.state.Store, Keys: r.state.Keys, Kind: "hook_schedule", TTL: scheduleTTL}
}

// lettersOf keeps what survives whatever an agent does to spaces and invisible characters.
func lettersOf(line string) string {
	return strings.Map(func(c rune) rune {
		isInvisible := unicode.Is(unicode.Other_Default_Ignorable_Code_Point, c)
		if (unicode.IsLetter(c) || unicode.IsDigit(c)) && !isInvisible {
			return c
		}
		return -1
	}, line)
}

func (r *run) lineName(line string) string {
	return r.Agent + "\n" + r.workspace + "\n" + lettersOf(line)
}

// firstLines returns the first lines of a prompt that have letters or digits.
func firstLines(prompt string) (lines []string) {
	for line := range strings.Lines(prompt) {
		if lettersOf(line) != "" {
			lines = append(lines, line)
		}
		if len(lines) == maxPromptLines {
			break
		}
	}
	return lines
}

// afterNotice returns what may be left of a line once a notice such as "Reminder." is taken off its start.
// One last word counts only as a sentence, or a scheduled "continue" would disown "push it and continue".
func afterNotice(line string) (rests []string) {
	for rest := line; len(rests) < maxNoticeWords; {
		end := strings.IndexFunc(rest, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsPunct(c) })
		if end < 0 {
			break
		}
		next := strings.TrimLeftFunc(rest[end:], func(c rune) bool { return unicode.IsSpace(c) || unicode.IsPunct(c) })
		startsSentence := strings.ContainsFunc(rest[end:len(rest)-len(next)], unicode.IsPunct)
		if rest = next; rest != "" && (startsSentence || strings.Contains(strings.TrimSpace(rest), " ")) {
			rests = append(rests, rest)
		}
	}
	return rests
}

// scheduledPrompts returns the prompts that an event lines up for later.
func (e event) scheduledPrompts() []jsonv.Value {
	schedulers := []string{"ScheduleWakeup", "CronCreate", "ProposeGoal", "create_goal", "manage_schedule"}
	switch {
	case e.stage == calling && slices.Contains(schedulers, e.text("tool_name", "toolName")):
		input := first(e.body, "tool_input", "toolArgs")
		if input.Kind == jsonv.String {
			input, _ = parseJSON(input.Text) // if that fails, so does the call
		}
		return []jsonv.Value{input}
	case e.agent == "claude-code" && (e.stage == started || e.stage == prompted):
		// A repository can come with this file.
		saved, _ := parseJSON(smallFile(joined(e.root(), ".claude/scheduled_tasks.json"))) // most have none
		return saved.Get("tasks").Items
	}
	return nil
}

func (r *run) rememberScheduled(ctx context.Context) error {
	for _, scheduled := range r.event.scheduledPrompts() {
		for _, field := range []string{"prompt", "condition", "objective"} {
			if lines := firstLines(scheduled.Get(field).Text); len(lines) > 0 {
				if err := r.schedules().Put(ctx, r.lineName(lines[0]), []byte{1}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// speakerOf returns the session to tell a prompt to. A scheduled one goes to a child, whose words can
// forbid but never vouch. So a ban holds even if the user happens to type a line that was scheduled.
func (r *run) speakerOf(ctx context.Context, prompt string) (speaker *saidwho.Session, scheduled bool, err error) {
	lines := firstLines(prompt)
	for _, line := range lines[:min(len(lines), maxNoticeLines)] {
		lines = append(lines, afterNotice(line)...)
	}
	for _, line := range lines {
		note, err := r.schedules().Get(ctx, r.lineName(line))
		if err != nil {
			return nil, false, err
		}
		if note != nil {
			id := r.session.ID()
			child, err := r.guard.Open(ctx, saidwho.SessionOptions{ID: "scheduled:" + id, Parent: id})
			return child, true, err
		}
	}
	return r.session, false, nil
}
