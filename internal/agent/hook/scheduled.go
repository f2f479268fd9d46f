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
)

func (r *run) schedules() keyring.Vault {
	return keyring.Vault{Store: r.state.Store, Keys: r.state.Keys, Kind: "hook_schedule", TTL: scheduleTTL}
}

// lineNames returns a name for each of the first lines of a prompt. It has only the letters and
// digits, which survive whatever an agent does to spaces and invisible characters.
func (r *run) lineNames(prompt string) (names []string) {
	for line := range strings.Lines(prompt) {
		letters := strings.Map(func(c rune) rune {
			isInvisible := unicode.Is(unicode.Other_Default_Ignorable_Code_Point, c)
			if (unicode.IsLetter(c) || unicode.IsDigit(c)) && !isInvisible {
				return c
			}
			return -1
		}, line)
		if letters != "" {
			names = append(names, r.Agent+"\n"+r.workspace+"\n"+letters)
		}
		if len(names) == maxPromptLines {
			break
		}
	}
	return names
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
			if names := r.lineNames(scheduled.Get(field).Text); len(names) > 0 {
				if err := r.schedules().Put(ctx, names[0], []byte{1}); err != nil {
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
	for _, name := range r.lineNames(prompt) {
		note, err := r.schedules().Get(ctx, name)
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
