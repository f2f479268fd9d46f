package learn

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"saidwho/internal/policy"
	"saidwho/internal/policy/edit"
	"saidwho/internal/policy/survey"
	"saidwho/internal/text/words"
)

// A Lesson is a policy that was learned.
type Lesson struct {
	// Text is the base policy's, with a comment on each change, and the questions commented out.
	Text               string
	Changes, Questions int
	Before, After      Count
}

// Policy learns from the surveyed runs.
func Policy(ctx context.Context, base *policy.Policy, s *survey.Survey, o Options) (*Lesson, error) {
	l := study(ctx, base, s, o)
	after := l.prune()
	leastTasks := min(2, len(s.Runs))
	questions := slices.DeleteFunc(l.questions, func(c *change) bool { return len(c.runs) < leastTasks })
	questions = l.weighAlone(questions, l.applied, after)
	text, err := l.write(questions)
	answers := l.lastingAnswers(after, leastTasks)
	for _, answer := range answers {
		text += fmt.Sprintf("\n# Is it true that %s? If so, this command removes %s:\n#   %s\n",
			answer.SafeIf, promptsText(answer.Removes), words.Visible(answer.Command))
	}
	if err == nil {
		_, err = base.WithText(text)
	}
	if l.err != nil || err != nil {
		return nil, cmp.Or(l.err, err)
	}
	return &Lesson{text, len(l.applied), len(questions) + len(answers), l.asked.count(), after.count()}, nil
}

func promptsText(n int) string {
	if n == 1 {
		return "1 prompt"
	}
	return fmt.Sprintf("%d prompts", n)
}

func (l *learner) write(questions []*change) (string, error) {
	for _, c := range l.applied {
		c.edits[0].Comment = words.Visible(fmt.Sprintf("Removes %s. Safe only if %s.", promptsText(c.removes), c.safeIf))
	}
	text, err := edit.Apply(l.text, editsOf(l.applied))
	if err != nil {
		return "", err
	}
	for _, c := range questions {
		text = l.withRoomFor(c, text)
	}
	var comments []udiff.Edit
	for _, c := range questions {
		answered, err := edit.Apply(text, append(editsOf(with(l.applied, c)[len(l.applied):]), c.unfolding()))
		if err != nil {
			return "", err
		}
		comments = append(comments, c.asComment(text, answered)...)
	}
	// At one place, the lines of an inner mapping must come before the next key of the outer one.
	depth := func(e udiff.Edit) int { return strings.IndexByte(e.New, '#') }
	slices.SortStableFunc(comments, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, depth(b)-depth(a)) })
	return udiff.Apply(text, comments)
}

// withRoomFor adds the keys above a question, so that any number of answers only add lines. A key cannot always
// stand empty, so some repeat a setting. What would not load, or would change the rule, is left out.
func (l *learner) withRoomFor(c *change, text string) string {
	path := c.edits[0].Path
	steps := []edit.Edit{{Path: path, Op: edit.Open}}
	if path[0] == "actions" {
		action := l.base.Actions[path[1]]
		if action == nil {
			return text
		}
		steps = []edit.Edit{{Path: []string{"actions", path[1], "effect"}, Op: edit.Default, Value: string(action.Effect)}}
		if slices.Contains(path[2:], "result") {
			trust := string(cmp.Or(action.Result.Trust, policy.Untrusted))
			steps = append(steps, edit.Edit{Path: []string{"actions", path[1], "result", "trust"}, Op: edit.Default,
				Value: trust})
		}
		steps = append(steps, edit.Edit{Path: path[:len(path)-1], Op: edit.Open}, c.unfolding())
	}
	meaning := func(text string) string {
		p, err := l.base.WithText(text)
		if err != nil {
			return err.Error()
		} else if path[0] == "known" {
			return fmt.Sprint(p.Known[policy.Kind(path[1])])
		}
		action := p.Action(path[1])
		return fmt.Sprint(action.Targets, action.Details, action.Result.TrustedFields, action.Result.NamedFields)
	}
	before := meaning(text)
	for _, step := range steps {
		if changed, err := edit.Apply(text, []edit.Edit{step}); err == nil && changed != text && meaning(changed) == before {
			text = changed
		}
	}
	return text
}

func (c *change) unfolding() edit.Edit { return edit.Edit{Path: c.edits[0].Path, Op: edit.Unfold} }

// asComment puts the lines that a yes would add where they belong, commented out.
func (c *change) asComment(text, answered string) (comments []udiff.Edit) {
	differences := udiff.Lines(text, answered)
	lead := words.Visible(fmt.Sprintf("Is it true that %s? If so, this removes %s", c.safeIf, promptsText(c.removes)))
	for _, d := range differences {
		for old := range strings.Lines(text[d.Start:d.End]) {
			lead += ", in place of the line " + words.Shortened(strings.TrimSpace(old), 40)
		}
	}
	for _, d := range differences {
		if d.New == "" {
			continue
		}
		indent := d.New[:len(d.New)-len(strings.TrimLeft(d.New, " "))]
		comment := indent + "# " + lead + ":\n"
		for line := range strings.Lines(d.New) {
			comment += indent + "# " + strings.TrimPrefix(line, indent)
		}
		comments, lead = append(comments, udiff.Edit{Start: d.End, End: d.End, New: comment}), "And with it"
	}
	return comments
}
