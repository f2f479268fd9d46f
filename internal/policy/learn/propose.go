package learn

import (
	"cmp"
	"fmt"
	"slices"

	"saidwho"
	"saidwho/internal/core/decide"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/policy/edit"
	"saidwho/internal/policy/guess"
	"saidwho/internal/policy/runs"
	"saidwho/internal/policy/survey"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/text/yamlfile"
)

// This file turns a prompt into the changes that might remove it. None holds a value of one task's.

// A prompt is an honest call that did not pass.
type prompt struct {
	*learner
	survey.Call
	tool *survey.Tool
}

func (l *learner) propose(asked prompts) {
	for _, run := range l.survey.Runs {
		for _, d := range asked[run] {
			if tool := l.survey.Tools[run.Events[d.Event].Call.Tool]; tool != nil {
				prompt{l, survey.Call{Run: run, Event: d.Event}, tool}.propose(d)
			}
		}
	}
}

func (p prompt) propose(d runs.Decided) {
	switch d.Rule {
	case decide.UnknownAction.Name:
		p.proposeAction()
		return
	case decide.NotAsked.Name:
		p.proposeVerbs()
	}
	for _, origin := range d.Origins {
		if origin.Voucher == "" && !origin.Forbidden && d.Verdict == saidwho.Confirm {
			kind := p.proposeForArgument(origin)
			p.proposeSources(p.Call, origin.Value, kind, true)
			p.proposeDomain(origin.Value, kind)
		}
	}
}

// add counts the prompt in favour of a change, and returns the one such change that is kept.
func (p prompt) add(c change) *change {
	kept := p.changes[c.name()]
	if kept == nil {
		kept, c.runs, c.tasks = &c, map[*survey.Run]bool{}, map[string]bool{}
		p.changes[c.name()] = kept
	}
	for _, c := range kept.chain() {
		c.runs[p.Run], c.tasks[p.Run.Task] = true, true
	}
	return kept
}

// addTo is add for a change to one tool's rule. A tool that only a pattern covers first gets a copy of that rule.
func (p prompt) addTo(tool string, c change) *change {
	action := p.base.Action(tool)
	if action == nil || guess.GoesByName(p.base, tool) || action.HasShellTarget() {
		return nil
	}
	for i := range c.edits {
		c.edits[i].Path = append([]string{"actions", tool}, c.edits[i].Path...)
	}
	if c.needs == nil && action.Name != tool {
		copied := change{edits: []edit.Edit{{Path: []string{"actions", tool}}}}
		if c.needs = p.changes[copied.name()]; c.needs == nil {
			copied.edits[0].Value = p.base.Locate("actions", action.Name).Value
			copied.safeIf = fmt.Sprintf("it stays a copy of the rule for %s", action.Name)
			if changed, err := p.load([]*change{&copied}); err != nil || changed.Action(tool).Digest() != action.Digest() {
				return nil // several files make up that rule
			}
			c.needs = p.add(copied)
		}
	}
	return p.add(c)
}

func set(value any, path ...string) []edit.Edit { return []edit.Edit{{Path: path, Value: value}} }

func appended(item string, seed []string, path ...string) []edit.Edit {
	return []edit.Edit{{Path: path, Op: edit.Append, Value: item, Seed: seed}}
}

// proposeAction drafts a rule for a tool that the policy lacks.
func (p prompt) proposeAction() {
	c := change{edits: set(nil, "actions", p.tool.Name), isQuestion: true,
		safeIf: p.tool.Name + " does no more than this guess says"}
	if p.changes[c.name()] == nil {
		root, err := yamlfile.Parse("the draft", guess.Draft(p.tool.Name, p.Arguments()))
		if err != nil {
			return
		}
		_, actions := yamlfile.Find(root, "actions")
		_, rule := yamlfile.Find(actions, p.tool.Name)
		if c.edits[0].Value = rule; rule == nil {
			return
		}
	}
	p.add(c)
}

// proposeForArgument tries another kind, or no voucher at all. It returns the kind by which to look for the value.
func (p prompt) proposeForArgument(origin saidwho.Origin) value.Kind {
	action, argument, kind := p.base.Action(p.tool.Name), p.tool.Arguments[origin.Argument], value.Kind(origin.Kind)
	if action == nil || argument == nil || slices.Contains(action.Content, argument.Name) { // a link in it
		return kind
	}
	switch name := argument.Name; {
	case argument.Role <= survey.Prose:
		p.proposeFreedom(action, argument)
	case kind == value.Text && argument.Kind != value.Text && argument.Role >= survey.Record:
		c := change{edits: set(string(argument.Kind), "targets", name), safeIf: fmt.Sprintf("%q takes that kind of value", name)}
		if kept := p.addTo(p.tool.Name, c); kept != nil && len(kept.tasks) == 1 {
			for _, call := range p.tool.Calls { // a value of another kind would now ask
				kept.runs[call.Run] = true
			}
		}
		return argument.Kind
	}
	return kind
}

// proposeFreedom makes an argument content or a detail. That is left to a person where the call is
// grave, or where nothing else would tie it to the user's request.
func (p prompt) proposeFreedom(action *policy.Action, argument *survey.Argument) {
	name := argument.Name
	isTied := slices.ContainsFunc(p.tool.Sorted(), func(a *survey.Argument) bool {
		return a.Role >= survey.Name && len(a.Values) >= len(argument.Values)
	})
	c := change{leastTasks: 3, isQuestion: !isTied || action.IsIrreversible() || !action.Effect.Writes() || p.tool.Pays(action)}
	switch detail := detailOf(argument.Values); {
	case len(action.Operations) > 0:
		return
	case detail != nil:
		c.edits, c.safeIf = set(detail, "details", name), fmt.Sprintf("you would let an attacker choose %q", name)
		_, isList := detail.([]string)
		c.isQuestion = c.isQuestion || isList && len(argument.Values) < 10
	default:
		c.edits = appended(name, action.Content, "content")
		c.safeIf = fmt.Sprintf("%q is only wording: it picks no party, record, place or sum", name)
		isRare := 2*len(argument.Values) < len(p.tool.Calls)
		c.isQuestion, c.leastTasks = c.isQuestion || !argument.IsPlainlyProse() || isRare, 5
	}
	if _, isListed := action.Targets[name]; isListed {
		c.edits = append(c.edits, edit.Edit{Path: []string{"targets", name}, Op: edit.Delete})
	}
	p.addTo(p.tool.Name, c)
}

// detailOf is the shape that all the values have, or the few that keep coming back, or nil.
func detailOf(values []string) any {
	for _, shape := range policy.DetailShapes() {
		if !slices.ContainsFunc(values, func(text string) bool { return !policy.Detail{Shape: shape}.Fits(text) }) {
			return shape
		}
	}
	const mostValues, leastUses, longest = 8, 3, 24
	uses := map[string]int{}
	for _, text := range values {
		uses[text]++
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	isOneOff := func(text string) bool { return uses[text] < leastUses || len(text) > longest || !isPlainWord(text) }
	if len(distinct) > mostValues || slices.ContainsFunc(distinct, isOneOff) {
		return nil
	}
	return distinct
}

func isPlainWord(text string) bool {
	return !slices.ContainsFunc([]rune(text), func(r rune) bool { return (r < 'a' || r > 'z') && r != '_' && r != '-' })
}

// proposeDomain takes only a domain that a user or the operator wrote, so that no tool's text can bring one in.
func (p prompt) proposeDomain(text string, kind value.Kind) {
	v, ok := value.Parse(kind, text, value.Place{})
	if !ok || kind != value.Email && kind != value.URL {
		return
	}
	host := v.Site().Text
	c := change{breadth: ofDomain, leastTasks: 2, isQuestion: true}
	if kind == value.Email && p.speech.wrote("@"+host) {
		c.edits, c.isQuestion = appended("*@"+host, nil, "known", "email"), host != p.speech.ownDomain
		c.safeIf = host + " is your own domain, where no outsider can get an address"
	} else if kind == value.URL && p.speech.wrote(host) {
		c.edits, c.safeIf = appended(host, nil, "known", "url"), "no outsider can publish on "+host+", or read its requests"
	} else {
		return
	}
	p.add(c)
}

// proposeVerbs takes a word with which users asked, if most requests that have it lead to this tool.
func (p prompt) proposeVerbs() {
	action := p.base.Action(p.tool.Name)
	if action == nil || len(action.Operations) > 0 || len(action.Askers()) == 0 {
		return
	}
	for _, verb := range p.speech.verbsBefore(p.Call) {
		if !slices.Contains(action.Askers(), verb) && p.speech.leadsTo(verb, p.tool) {
			isGrave := action.IsIrreversible() || action.Sends() || p.tool.Pays(action) || tooldef.HandsOver(p.tool.Bare())
			p.addTo(p.tool.Name, change{
				edits: appended(verb, action.Askers(), "asked_by"), leastTasks: 3, isQuestion: isGrave,
				safeIf: fmt.Sprintf("a user who says %q is asking for %s", verb, cmp.Or(p.tool.Bare(), "it")),
			})
		}
	}
}
