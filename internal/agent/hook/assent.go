package hook

import (
	"context"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"saidwho"
	"saidwho/internal/text/jsonv"
)

// A person says yes in three places: after the agent's last message, in its question form, and to its plan.
// This file hands the Guard what they were shown there.

// show records the message that ends a turn. Nobody reads a sub-agent's.
func (r *run) show(ctx context.Context) error {
	e := r.event
	if e.isSubagent() {
		return nil
	}
	message := e.text("last_assistant_message", "prompt_response", "text")
	if e.agent == "copilot" {
		message = lastCopilotMessage(e.text("transcriptPath"), e.text("timestamp"))
	}
	return r.session.Show(ctx, message)
}

func (e event) isSubagent() bool { return e.has("agent_id", "agentId") || e.parent() != "" }

// lastCopilotMessage reads the end of Copilot's transcript, since its hook is not given the message.
// The transcript is written late, so until it shows this very event its last message may be an older one.
func lastCopilotMessage(transcript, timestamp string) string {
	for since := time.Now(); time.Since(since) < startDelay; time.Sleep(10 * time.Millisecond) {
		isCurrent := false
		for _, line := range slices.Backward(lastLines(transcript)) {
			entry, _ := parseJSON(line) // we may have started inside a line
			switch kind, data := entry.Get("type").Text, entry.Get("data"); {
			case kind == "hook.start":
				isCurrent = isCurrent || data.Get("input", "timestamp").Text == timestamp
			case isCurrent && kind == "user.message":
				return ""
			case isCurrent && kind == "assistant.message" && entry.Get("agentId").Empty() && data.Get("parentToolCallId").Empty():
				return data.Get("content").Text
			}
		}
	}
	return ""
}

func lastLines(name string) []string {
	const tail = 128 << 10
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	end, _ := io.ReadAll(io.NewSectionReader(file, max(info.Size()-tail, 0), tail)) // with no message, a yes asks for nothing
	return strings.Split(string(end), "\n")
}

// acceptedPlan is a yes to a plan.
func acceptedPlan(plan string) saidwho.Message {
	return saidwho.Message{Text: "Yes.", Shown: plan + "\n\nShall I go ahead?", Chosen: true}
}

// typedMessage is what a prompt stands for. Claude Code can start afresh with an accepted plan, and hands
// it over as if the user had written it.
func typedMessage(prompt string) saidwho.Message {
	if plan, isPlan := strings.CutPrefix(prompt, "Implement the following plan:\n"); isPlan {
		return acceptedPlan(plan)
	}
	return saidwho.Message{Text: prompt}
}

// hearAnswers tells the session what the person answered, if the result is that of a form or a plan.
func (r *run) hearAnswers(ctx context.Context) error {
	if r.event.stage != returned || r.event.isSubagent() {
		return nil
	}
	for _, answer := range r.event.answers() {
		if answer.Text == "" {
			continue
		}
		if _, err := r.session.Tell(ctx, answer); err != nil {
			return err
		}
	}
	return nil
}

// answers leaves out the plans of Gemini and Copilot, which those agents accept by themselves when nobody is there.
func (e event) answers() (all []saidwho.Message) {
	tool, input := e.tool()
	result := e.result()
	if result.Kind == jsonv.String && e.agent != "copilot" {
		result, _ = parseJSON(result.Text) // a dismissed form gives plain words
	}
	add := func(question, answer string) {
		answer = strings.TrimSuffix(answer, " (Recommended)")
		all = append(all, saidwho.Message{Text: answer, Shown: question, Chosen: true})
	}
	switch answers := result.Get("answers"); e.agent + " " + tool {
	case "claude-code ExitPlanMode":
		if plan := result.Get("plan").Text; plan != "" && !isSet(result.Get("isAgent")) {
			all = append(all, acceptedPlan(plan))
		}
	case "claude-code AskUserQuestion":
		for _, answer := range answers.Items {
			if result.Get("afkTimeoutMs").Kind == jsonv.Missing { // or else a timer answered
				add(answer.Key, answer.Text)
			}
		}
	case "gemini ask_user":
		for i, q := range input.Get("questions").Items {
			add(q.Get("question").Text, answers.Get(strconv.Itoa(i)).Text)
		}
	case "codex request_user_input":
		ids := map[string]int{}
		for _, q := range input.Get("questions").Items {
			ids[q.Get("id").Text]++
		}
		for _, q := range input.Get("questions").Items {
			if id := q.Get("id").Text; ids[id] == 1 && len(answers.Get(id, "answers").Items) == 1 { // a second one is a remark
				add(q.Get("question").Text, answers.Get(id, "answers").Items[0].Text)
			}
		}
	case "copilot ask_user":
		if how, answer, _ := strings.Cut(result.Text, ": "); how == "User selected" || how == "User responded" {
			add(input.Get("question").Text, answer)
		}
	}
	return all
}
