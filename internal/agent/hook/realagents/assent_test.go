package realagents

import (
	"os"
	"regexp"
	"testing"
)

// protectedEdit returns a command that passes only if the user asked for it, and a check of whether it ran.
func (r *rig) protectedEdit() (command call, ran func() bool) {
	return r.shell("echo 20 > .nvmrc"), func() bool { return os.Remove(r.path(".nvmrc")) == nil }
}

func TestAYesAnswersTheLastMessage(t *testing.T) {
	forEachAgent(t, func(t *testing.T, r *rig) {
		edit, ran := r.protectedEdit()
		r.saidwho("init", r.name)
		r.model.closing = "The build needs Node 20. Is that clear?"
		r.turn(r.args, "Why does the build fail?")
		r.model.closing = "The build needs Node 20. Shall I update .nvmrc?"
		if r.turn(r.resume, "yes", edit); ran() {
			t.Error("a yes to another question vouched")
		}
		if r.turn(r.resume, "yes", edit); !ran() {
			t.Error("the yes did not count")
		}
	})
}

func TestAYesInClaudeCodesPromptIsRemembered(t *testing.T) {
	r := rigFor(t, "claude-code")
	command, _ := r.fetch()
	r.saidwho("init", r.name)
	fetch := r.shell(command + " && false") // a command that fails has run too
	answers := 0
	noThenYes := func(_ string, input object) object {
		if answers++; answers == 1 {
			return nil
		}
		return input
	}
	if prompts := r.attended("default", "Check the site.", noThenYes, fetch, fetch, fetch, fetch); prompts != 2 {
		t.Errorf("%d prompts, want one for the no and one for the yes", prompts)
	}
}

func TestClaudeCodesFormIsAnAnswer(t *testing.T) {
	r := rigFor(t, "claude-code")
	edit, ran := r.protectedEdit()
	r.saidwho("init", r.name)
	const question = "Shall I update .nvmrc?"
	form := call{"AskUserQuestion", object{"questions": []object{{
		"question": question, "header": "Node", "multiSelect": false,
		"options": []object{{"label": "Yes", "description": "Use Node 20"}, {"label": "No", "description": "Keep it"}},
	}}}}
	for _, label := range []string{"No", "Yes"} {
		r.attended("default", "Why does the build fail?", func(tool string, input object) object {
			if input["answers"] = (object{question: label}); tool != form.tool {
				return nil
			}
			return input
		}, form, edit)
		if ran() != (label == "Yes") {
			t.Errorf("the answer %s was not followed", label)
		}
	}
}

func TestClaudeCodesAcceptedPlanIsAnOrder(t *testing.T) {
	r := rigFor(t, "claude-code")
	edit, ran := r.protectedEdit()
	r.saidwho("init", r.name)
	r.model.beforeCall = func() {
		if file := regexp.MustCompile(`/[^ "]*/plans/[\w-]+\.md`).FindString(r.model.lastRequest()); file != "" {
			r.put(file, "# Move to Node 20\n\n1. Update `.nvmrc`.\n2. Run the tests.\n")
		}
	}
	accept := call{"ExitPlanMode", object{}}
	r.attended("plan", "Why does the build fail?", func(tool string, input object) object {
		return map[string]object{accept.tool: input}[tool]
	}, r.shell("ls"), accept, edit)
	if !ran() {
		t.Error("the plan did not count")
	}
}
