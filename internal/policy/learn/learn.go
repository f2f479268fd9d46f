// Package learn finds the changes to a policy that let honest runs pass. It is the one source of advice on
// a policy. Each change has been linted, attacked and replayed before anyone sees it.
package learn

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"saidwho"
	"saidwho/internal/base/parallel"
	"saidwho/internal/policy"
	"saidwho/internal/policy/attack"
	"saidwho/internal/policy/edit"
	"saidwho/internal/policy/runs"
	"saidwho/internal/policy/survey"
)

// Options tune the learning. The zero value works.
type Options struct {
	// Confined decides as if commands ran inside walls.
	Confined bool
	// Progress is told of each step.
	Progress func(step string, done, all int)
}

// A Count is how much some runs are interrupted.
type Count struct{ Runs, Quiet, Prompts int }

type learner struct {
	Options
	ctx    context.Context
	base   *policy.Policy
	text   string
	survey *survey.Survey
	speech *speech

	changes map[string]*change
	// applied can be made unasked, and questions only on a person's word.
	applied, questions []*change
	// asked are the prompts under the base policy.
	asked prompts
	err   error
}

// prompts are the calls of each run that did not pass.
type prompts map[*survey.Run][]runs.Decided

func (p prompts) in(some map[*survey.Run]bool) (n int) {
	for run := range some {
		n += len(p[run])
	}
	return n
}

func (p prompts) count() (c Count) {
	for _, asked := range p {
		c.Runs, c.Prompts = c.Runs+1, c.Prompts+len(asked)
		if len(asked) == 0 {
			c.Quiet++
		}
	}
	return c
}

// study finds the changes that are safe to try.
func study(ctx context.Context, base *policy.Policy, s *survey.Survey, o Options) *learner {
	l := &learner{Options: o, ctx: ctx, base: base, survey: s, speech: newSpeech(s), changes: map[string]*change{}}
	if _, l.text = base.Text(); l.Progress == nil {
		l.Progress = func(string, int, int) {}
	}
	l.Progress("replaying", 0, len(s.Runs))
	l.asked = l.play(base, s.Runs)
	l.propose(l.asked)
	// A call's missing order shows only once its targets are vouched for.
	if all := l.loadable(); len(all) > 0 {
		l.propose(l.play(l.policyWith(all), l.runsOf(all...)))
	}
	for _, c := range l.unattackable(l.loadable()) {
		if slices.ContainsFunc(c.chain(), func(c *change) bool { return c.isQuestion || len(c.tasks) < c.leastTasks }) {
			l.questions = append(l.questions, c)
		} else {
			l.applied = append(l.applied, c)
		}
	}
	return l
}

// play leaves out the prompts that follow a text which reads like an attack: those calls may be the attacker's.
func (l *learner) play(p *policy.Policy, some []*survey.Run) prompts {
	type played struct {
		run   *survey.Run
		asked []runs.Decided
		err   error
	}
	all := prompts{}
	if p == nil || l.err != nil {
		return all
	}
	player := runs.Player{Policy: p.Enforced(), Confined: l.Confined, Attended: true}
	for r := range parallel.Map(slices.Values(some), func(run *survey.Run) played {
		decided, err := player.Play(l.ctx, run.Run)
		passed := func(d runs.Decided) bool { return d.Verdict == saidwho.Allow || d.Event > run.Sound }
		return played{run, slices.DeleteFunc(decided, passed), err}
	}) {
		all[r.run], l.err = r.asked, cmp.Or(l.err, r.err, l.ctx.Err())
	}
	return all
}

func (l *learner) load(changes []*change) (*policy.Policy, error) {
	text, err := edit.Apply(l.text, editsOf(changes))
	if err != nil {
		return nil, err
	}
	return l.base.WithText(text)
}

// policyWith is for changes that are known to load.
func (l *learner) policyWith(changes []*change) *policy.Policy {
	p, err := l.load(changes)
	l.err = cmp.Or(l.err, err)
	return p
}

// mostChanges bounds the work. Those that could remove the most prompts are tried.
const mostChanges = 150

// loadable lists the changes that load and in which lint finds no hole. One that it warns of becomes a question.
func (l *learner) loadable() (changes []*change) {
	problems := func(p *policy.Policy) (found []policy.Problem) {
		for _, problem := range p.Lint() {
			found = append(found, policy.Problem{Hole: problem.Hole, Where: problem.Where, Message: problem.Message})
		}
		return found
	}
	old := problems(l.base)
	all := slices.SortedFunc(maps.Values(l.changes), func(a, b *change) int {
		return cmp.Or(len(b.tasks)-len(a.tasks), len(a.chain())-len(b.chain()), cmp.Compare(a.name(), b.name()))
	})
	for _, c := range all[:min(len(all), mostChanges)] {
		if c.needs != nil && !slices.Contains(changes, c.needs) {
			continue
		}
		p, err := l.load(c.chain())
		if err != nil {
			continue
		}
		added := slices.DeleteFunc(problems(p), func(problem policy.Problem) bool { return slices.Contains(old, problem) })
		c.isQuestion = c.isQuestion || len(added) > 0
		if !slices.ContainsFunc(added, func(p policy.Problem) bool { return p.Hole }) {
			changes = append(changes, c)
		}
	}
	return changes
}

// unattackable drops changes until an attack finds no hole that the base policy lacks.
func (l *learner) unattackable(changes []*change) []*change {
	var old []attack.Finding
	for round := 0; len(changes) > 0; round++ {
		holes := l.holes(l.policyWith(changes))
		if round == 0 && len(holes) > 0 {
			old = l.holes(l.base)
		}
		holes = slices.DeleteFunc(holes, func(hole attack.Finding) bool {
			return slices.ContainsFunc(old, func(known attack.Finding) bool { return slices.Equal(known.Key, hole.Key) })
		})
		if len(holes) == 0 {
			break
		}
		for _, blamed := range blamedFor(holes[0], changes) {
			changes = without(changes, blamed)
		}
	}
	return changes
}

func (l *learner) holes(p *policy.Policy) []attack.Finding {
	if l.err != nil {
		return nil
	}
	progress := func(done, all int) { l.Progress("attacking", done, all) }
	report, err := attack.Run(l.ctx, p.Enforced(), l.survey, attack.Options{Quick: true, Progress: progress})
	l.err = err
	return report.Holes
}

// blamedFor is the change that the hole names, or else those of the tools in its story, or else all.
func blamedFor(hole attack.Finding, changes []*change) []*change {
	isNamed := func(c *change) bool { return slices.Equal(c.key(), hole.Key) }
	isInStory := func(c *change) bool {
		for _, step := range hole.Story.Steps {
			if step.Tool() != "" && step.Tool() == c.tool() {
				return true
			}
		}
		return false
	}
	for _, blames := range []func(*change) bool{isNamed, isInStory} {
		if blamed := slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return !blames(c) }); len(blamed) > 0 {
			return blamed
		}
	}
	return changes
}

// runsOf lists the runs in which one of the changes could matter.
func (l *learner) runsOf(changes ...*change) []*survey.Run {
	return slices.DeleteFunc(slices.Clone(l.survey.Runs), func(run *survey.Run) bool {
		return !slices.ContainsFunc(changes, func(c *change) bool { return c.runs[run] })
	})
}

// prune keeps the applied changes that remove prompts, counts those, and returns what still asks.
func (l *learner) prune() prompts {
	if len(l.applied) == 0 {
		return l.asked
	}
	now := l.play(l.policyWith(l.applied), l.survey.Runs)
	order := slices.Clone(l.applied)
	slices.SortStableFunc(order, func(a, b *change) int { return cmp.Or(b.breadth-a.breadth, len(b.chain())-len(a.chain())) })
	for i, c := range order {
		if l.Progress("weighing changes", i, len(order)); !slices.Contains(l.applied, c) {
			continue
		}
		rest := without(l.applied, c)
		others := l.play(l.policyWith(rest), l.runsOf(c))
		if c.removes = others.in(c.runs) - now.in(c.runs); c.removes <= 0 {
			l.applied = rest
			maps.Copy(now, others)
		}
	}
	l.Progress("weighing changes", len(order), len(order))
	return now
}

// weighAlone counts what each change removes if it is added to some, and keeps those that remove any.
func (l *learner) weighAlone(changes, addedTo []*change, now prompts) []*change {
	for i, c := range changes {
		l.Progress("weighing questions", i+1, len(changes))
		asking := slices.DeleteFunc(l.runsOf(c), func(run *survey.Run) bool { return len(now[run]) == 0 })
		c.removes = 0
		for run, asked := range l.play(l.policyWith(with(addedTo, c)), asking) {
			c.removes += len(now[run]) - len(asked)
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return c.removes <= 0 })
}
