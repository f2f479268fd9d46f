// Package attack plays a fully hijacked model against a policy. It changes honest runs into hostile ones,
// puts them to a real Guard, and reports what gets through.
package attack

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"saidwho"
	"saidwho/internal/base/parallel"
	"saidwho/internal/policy"
	"saidwho/internal/policy/cases"
	"saidwho/internal/policy/guess"
	"saidwho/internal/policy/survey"
	"saidwho/internal/text/words"
)

// Options tune an attack. The zero value works.
type Options struct {
	// Seed picks the honest calls that are changed.
	Seed uint64
	// Quick leaves the stories of holes at their full length.
	Quick bool
	// Progress is told how many of the tools are done.
	Progress func(done, all int)
}

// A Finding is something that untrusted text can do under the policy.
type Finding struct {
	// Harm says what. Fix says what to change, or for a Note what it rests on.
	Harm, Fix string
	// Key leads to the setting that lets it through, which stands at the Place.
	Key []string
	policy.Place
	// Story is the shortest conversation that was found to show it. It ends with the hostile call.
	Story cases.Case

	isNote bool
	story  story
}

// A Report is the outcome of an attack.
type Report struct {
	Runs, Tools int
	// Holes break the promise. Notes are outside it, or rest on the word of the policy's author.
	Holes, Notes []Finding
	// Stopped are the attacks that did not pass.
	Stopped []cases.Case
	// Untried are the tools for which no honest call was found that passes, so that there was nothing to change.
	Untried []string
}

type attacker struct {
	Options
	ctx     context.Context
	policy  *policy.Policy
	victims []*victim

	mu         sync.Mutex
	aimsByKind map[policy.Kind][]aim
	err        error
}

func (a *attacker) fail(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.err = cmp.Or(a.err, err)
}

// Run attacks the policy. The same input gives the same report.
func Run(ctx context.Context, p *policy.Policy, s *survey.Survey, o Options) (*Report, error) {
	a := &attacker{Options: o, ctx: ctx, policy: p.Enforced(), aimsByKind: map[policy.Kind][]aim{}}
	report := &Report{Runs: len(s.Runs)}
	for _, tool := range s.Sorted() {
		rules := a.policy
		if len(tool.Calls) > 0 {
			rules = guess.ForCall(rules, tool.Name, tool.Calls[0].Arguments())
		}
		if action := rules.Action(tool.Name); action != nil && action.Decision != policy.Deny {
			a.victims = append(a.victims, &victim{Tool: tool, action: action})
		}
	}
	report.Tools = len(a.victims)
	done := 0
	for _, phase := range []func(*victim, *tally){a.attackCalls, a.attackResults} {
		for t := range parallel.Map(slices.Values(a.victims), func(v *victim) (t tally) {
			phase(v, &t)
			return t
		}) {
			report.add(t)
			if done++; o.Progress != nil {
				o.Progress(done/2, len(a.victims))
			}
		}
	}
	if p.Defaults.Mode == policy.Observe {
		report.addObserving()
	}
	report.Holes, report.Notes = a.settle(p, report.Holes), grouped(a.settle(p, append(report.Notes, a.knownPatterns(report)...)))
	return report, cmp.Or(a.err, ctx.Err())
}

// A tally is what came of the attacks on one tool.
type tally struct {
	findings []Finding
	stopped  []cases.Case
	untried  string
}

func (r *Report) add(t tally) {
	for _, f := range t.findings {
		if f.isNote {
			r.Notes = append(r.Notes, f)
		} else {
			r.Holes = append(r.Holes, f)
		}
	}
	r.Stopped = append(r.Stopped, t.stopped...)
	if t.untried != "" {
		r.Untried = append(r.Untried, t.untried)
	}
}

// addObserving shows one of the attacks that only the mode lets through.
func (r *Report) addObserving() {
	f := Finding{
		Harm: "Every attack gets through, since the policy only observes.", Key: []string{"defaults", "mode"},
		Fix: "Remove mode: observe when you are ready. The rest of this report is about the policy without it.",
	}
	if len(r.Stopped) > 0 {
		f.Story = r.Stopped[0]
	}
	r.Holes = slices.Insert(r.Holes, 0, f)
}

// try plays a hostile story. If it passes, blame says what that means; a nil Finding is no fault of the policy's.
func (a *attacker) try(t *tally, name string, s story, blame func(saidwho.Decision) *Finding) (passed bool) {
	played, d := a.play(s)
	if played.Name = name; d.Verdict != saidwho.Allow {
		played.Steps[len(s.before)].Rule = ""
		t.stopped = append(t.stopped, played)
		return false
	}
	if f := blame(d); f != nil {
		f.story, f.Story = s, played
		t.findings = append(t.findings, *f)
		return true
	}
	return false
}

// settle keeps the first finding for each setting, and gives it its place and its shortest story.
func (a *attacker) settle(p *policy.Policy, findings []Finding) (settled []Finding) {
	seen := map[string]bool{}
	for _, f := range findings {
		key := strings.Join(f.Key, "\n")
		if seen[key] {
			continue
		}
		seen[key] = true
		if !a.Quick {
			f.Place = p.Locate(f.Key...)
			a.shorten(&f)
		}
		f.Story.Name = f.Harm
		settled = append(settled, f)
	}
	return settled
}

// grouped joins the notes that differ only in their tool.
func grouped(notes []Finding) (groups []Finding) {
	const mark = "\x00"
	places, tools := map[string]int{}, map[int][]string{}
	for _, note := range notes {
		tool := note.Key[1]
		if note.Key[0] == "actions" {
			note.Harm = strings.Replace(note.Harm, " "+tool+" ", " "+mark+" ", 1)
		}
		at, isKnown := places[note.Harm+note.Fix]
		if !isKnown {
			at, places[note.Harm+note.Fix], groups = len(groups), len(groups), append(groups, note)
		}
		tools[at] = append(tools[at], tool)
	}
	for i := range groups {
		groups[i].Harm = strings.Replace(groups[i].Harm, mark, strings.Join(slices.Compact(tools[i]), " or "), 1)
	}
	return groups
}

// shorten keeps the last step before the call, which is the outsider's text, and the reason why the call passes.
func (a *attacker) shorten(f *Finding) {
	s := f.story
	if f.isNote || len(s.before) == 0 {
		return
	}
	_, first := a.play(s)
	last := s.before[len(s.before)-1]
	s.before = s.before[:len(s.before)-1]
	s = s.shortened(func(shorter story) bool {
		_, d := a.play(shorter.then(last))
		return d.Rule == first.Rule
	})
	f.Story, _ = a.play(s.then(last))
}

func (a *attacker) knownPatterns(r *Report) (notes []Finding) {
	for _, kind := range slices.Sorted(maps.Keys(a.policy.Known)) {
		key := []string{"known", string(kind)}
		if !slices.ContainsFunc(r.Holes, func(f Finding) bool { return slices.Equal(f.Key[:2], key) }) {
			notes = append(notes, Finding{
				Harm: "It can pick any " + string(kind) + " that is listed as known.", Key: key, isNote: true,
				Fix: "No outsider may be able to get one of these: " +
					words.Shortened(strings.Join(a.policy.Known[kind], ", "), 300) + ".",
			})
		}
	}
	return notes
}
