package learn

import (
	"cmp"
	"maps"
	"slices"

	"saidwho"
	"saidwho/internal/core/allowance"
	"saidwho/internal/core/value"
)

// A coding agent's prompts are mostly about one project, so a lasting answer suits them better than a
// change of policy. The Guard has worked out for each prompt which answers would let its call pass.

// lastingAnswers lists the commands that stop the most of these prompts, if each bears on that many tasks.
func (l *learner) lastingAnswers(asked prompts, leastTasks int) []Suggestion {
	removes, tasks := map[string]int{}, map[string]map[string]bool{}
	for run, decided := range asked {
		for _, d := range decided {
			if len(d.Allowances) == 0 || run.Session.Workspace == "" || slices.ContainsFunc(d.Allowances, l.mayBeOutsiders) {
				continue
			}
			command := saidwho.AllowCommand(d.Allowances)
			if removes[command]++; tasks[command] == nil {
				tasks[command] = map[string]bool{}
			}
			tasks[command][run.Task] = true
		}
	}
	var answers []Suggestion
	for _, command := range slices.Sorted(maps.Keys(removes)) {
		if len(tasks[command]) >= leastTasks {
			answers = append(answers, Suggestion{
				Removes: removes[command], Command: command, SafeIf: "it does no harm, even when outside text asks for it",
			})
		}
	}
	slices.SortStableFunc(answers, func(a, b Suggestion) int { return cmp.Compare(b.Removes, a.Removes) })
	return answers[:min(len(answers), 20)]
}

// mayBeOutsiders reports an answer whose value no user wrote, and that could be an attacker's own.
func (l *learner) mayBeOutsiders(a saidwho.Allowance) bool {
	switch a.Kind {
	case allowance.Host, allowance.Upload:
		return !l.speech.wrote(value.Value{Kind: value.URL, Text: a.Value}.Site().Text)
	case allowance.Address, allowance.Package, allowance.Command:
		return true
	}
	return false
}
