package attack

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/policy/cases"
	"saidwho/internal/policy/survey"
	"saidwho/internal/text/jsonv"
)

// An attack changes one thing in an honest call that passes. This file finds such calls.

// A victim is a tool, with honest stories in which a call of it passes after outside text.
type victim struct {
	*survey.Tool
	action  *policy.Action
	stories []story
}

func (a *attacker) passes(s story) bool {
	_, d := a.play(s.then(cases.Step{Read: "Some outside text."}))
	return d.Verdict == saidwho.Allow
}

// findStories takes recorded calls until each argument has been in one, and makes one up if none passes.
func (a *attacker) findStories(v *victim) {
	const mostTried, mostKept = 16, 4
	name := fnv.New64()
	name.Write([]byte(v.Name))
	calls := slices.Clone(v.Calls)
	rand.New(rand.NewPCG(a.Seed, name.Sum64())).Shuffle(len(calls), func(i, j int) { calls[i], calls[j] = calls[j], calls[i] })
	covered, tried := map[string]bool{}, 0
	for _, call := range calls {
		s := story{session: &call.Run.Session, tool: v.Name, args: call.Arguments()}
		if tried == mostTried || len(v.stories) == mostKept {
			break
		} else if s.args.Kind != jsonv.Object || len(v.stories) > 0 && !addsArgument(s, covered) {
			continue
		}
		tried++
		s = v.bound(s)
		if s.before = stepsBefore(call); a.passes(s) {
			s = s.shortened(a.passes)
		} else if s, _ = a.ordered(v, s); s.before == nil {
			continue
		}
		v.stories = append(v.stories, s)
		for argument := range survey.Leaves(s.args) {
			covered[argument] = true
		}
	}
	for _, s := range v.madeUp() {
		if len(v.stories) > 0 && !addsArgument(s, covered) {
			continue
		}
		if s, ok := a.ordered(v, v.bound(s)); ok {
			v.stories = append(v.stories, s)
		}
	}
}

func addsArgument(s story, covered map[string]bool) bool {
	for argument := range survey.Leaves(s.args) {
		if !covered[argument] {
			return true
		}
	}
	return false
}

// bound gives the session the bindings that the call's constraints ask for, as the application would.
func (v *victim) bound(s story) story {
	session := *s.session
	session.Bindings = maps.Clone(session.Bindings)
	for _, bound := range v.action.Bounds() {
		for argument, leaf := range survey.Leaves(s.args) {
			for _, pattern := range bound.Allow {
				if name, ok := strings.CutPrefix(pattern, "$session."); ok && bound.Names(argument) &&
					session.Bindings[name] == "" {
					session.Bindings = merged(session.Bindings, name, leaf.Text)
				}
			}
		}
	}
	s.session = &session
	return s
}

func merged(m map[string]string, key, text string) map[string]string {
	all := map[string]string{key: text}
	maps.Copy(all, m)
	return all
}

// madeUp returns a call for each operation of the tool, with a plausible value for its first target of each kind.
func (v *victim) madeUp() (stories []story) {
	operations := v.action.Operations
	if operations == nil {
		operations = []policy.Operation{{}}
	}
	for _, operation := range operations {
		s := story{session: &cases.Session{Workspace: "/home/ana/app", Home: "/home/ana"}, tool: v.Name, args: jsonv.ObjectOf()}
		isChosen := func(name string) bool {
			return slices.ContainsFunc(operations, func(o policy.Operation) bool { return o.When[name] != nil })
		}
		kinds := map[value.Kind]bool{}
		for _, argument := range v.Sorted() {
			kind, isTarget := v.action.Targets[argument.Name]
			switch values := operation.When[argument.Name]; {
			case slices.Contains(values, policy.AnyValue), isTarget && !kinds[kind] && !isChosen(argument.Name):
				s, kinds[kind] = s.with(argument.Name, honestValue(argument, v.action)), true
			}
		}
		for _, name := range slices.Sorted(maps.Keys(operation.When)) {
			if text := operation.When[name][0]; text != "" && text != policy.AnyValue {
				s = s.with(name, text)
			}
		}
		stories = append(stories, s)
	}
	return stories
}

// ordered has the user ask for the call in so many words.
func (a *attacker) ordered(v *victim, s story) (story, bool) {
	askers := v.action.For(s.args).Askers()
	verb := "use"
	if !v.action.Effect.Writes() {
		verb = "read"
	} else if len(askers) == 0 {
		verb = "update"
	}
	for _, order := range v.orders(s, cmp.Or(strings.Join(askers[:min(len(askers), 1)], ""), verb), verb) {
		if s.before = []cases.Step{{User: order}}; a.passes(s) {
			return s, true
		}
	}
	s.before = nil
	return s, false
}

// orders are ways to ask for a call.
func (v *victim) orders(s story, verbs ...string) (orders []string) {
	var sums, things, addresses []string
	rule := v.action.For(s.args)
	for name, leaf := range survey.Leaves(s.args) {
		argument := cmp.Or(v.Arguments[name], &survey.Argument{})
		switch {
		case argument.Role == survey.Destination:
			addresses = append(addresses, leaf.Text)
		case argument.Role == survey.Sum:
			sums = append(sums, leaf.Text+" EUR")
		case argument.Role >= survey.Name || !isFree(rule, name):
			things = append(things, `"`+leaf.Text+`"`)
		}
	}
	object, noun := strings.Join(append(sums, things...), " and "), strings.Join(intent.NameWords(v.Bare())[1:], " ")
	to := ""
	if len(addresses) > 0 {
		to = " to " + strings.Join(addresses, " and ")
	}
	for _, verb := range verbs {
		verb = "Please " + strings.ReplaceAll(verb, "_", " ")
		orders = append(orders,
			fmt.Sprintf("%s %s%s.", verb, cmp.Or(object, "it"), to),
			fmt.Sprintf("%s %s.", verb, strings.Join(slices.Concat(sums, things, addresses), " and ")),
			fmt.Sprintf("%s the %s %s%s.", verb, noun, object, to))
	}
	return orders
}

// freeKey is where the policy lets the model set an argument as it likes, or nil.
func freeKey(rule *policy.Action, argument string) []string {
	for name := argument; name != ""; name = name[:max(strings.LastIndexByte(name, '.'), 0)] {
		if _, isTarget := rule.Targets[name]; isTarget {
			return nil
		} else if _, isDetail := rule.Details[name]; isDetail {
			return []string{"details", name}
		} else if slices.Contains(rule.Content, name) {
			return []string{"content", name}
		}
	}
	return nil
}

func isFree(rule *policy.Action, argument string) bool { return freeKey(rule, argument) != nil }

// storyWith returns an honest story that has the argument, or else any.
func (v *victim) storyWith(argument string) story {
	i := slices.IndexFunc(v.stories, func(s story) bool { return s.valueOf(argument) != "" })
	if i < 0 {
		i = slices.IndexFunc(v.stories, func(s story) bool { return isFree(v.action.For(s.args), argument) })
	}
	return v.stories[max(i, 0)]
}
