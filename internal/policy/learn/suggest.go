package learn

import (
	"context"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"saidwho/internal/policy"
	"saidwho/internal/policy/edit"
	"saidwho/internal/policy/runs"
	"saidwho/internal/policy/survey"
)

// A Suggestion is one way to be asked less. The calls that it speaks of have been decided under it.
type Suggestion struct {
	// Removes is the number of prompts that it removes.
	Removes int
	// SafeIf is what must be true, as a clause.
	SafeIf string
	// Diff is against the policy's own file, in the unified format. Without one, Command gives a lasting answer.
	Diff, Command string
}

// A Sample is few enough runs for Suggest to go with a report.
type Sample struct {
	Runs   []*runs.Run
	events int
}

// MostSampled is the most runs in a Sample.
const MostSampled = 100

// Add keeps the run if there is room.
func (s *Sample) Add(run *runs.Run) {
	const mostEvents = 4000
	if len(s.Runs) < MostSampled && s.events < mostEvents {
		s.Runs, s.events = append(s.Runs, run), s.events+len(run.Events)
	}
}

// Suggest returns the few changes that remove the most prompts. Each can be made on its own.
func Suggest(ctx context.Context, base *policy.Policy, honest Sample, o Options) ([]Suggestion, error) {
	const most = 5
	l := study(ctx, base, survey.New(honest.Runs, base, nil), o)
	name, _ := base.Text()
	suggestions := l.lastingAnswers(l.asked, 1)
	for _, c := range l.weighAlone(slices.Concat(l.applied, l.questions), nil, l.asked) {
		if c.needs == nil || c.needs.removes < c.removes {
			text, _ := edit.Apply(l.text, editsOf(c.chain())) // it has been loaded
			diff := udiff.Unified(name, name, base.AsSaved(l.text), base.AsSaved(text))
			suggestions = append(suggestions, Suggestion{Removes: c.removes, SafeIf: c.safeIf, Diff: diff})
		}
	}
	slices.SortStableFunc(suggestions, func(a, b Suggestion) int { return b.Removes - a.Removes })
	return suggestions[:min(len(suggestions), most)], l.err
}
