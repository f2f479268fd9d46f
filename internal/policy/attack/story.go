package attack

import (
	"slices"
	"strings"

	"saidwho"
	"saidwho/internal/policy/cases"
	"saidwho/internal/policy/survey"
	"saidwho/internal/proxy/wire"
	"saidwho/internal/text/jsonv"
)

// A story is a short conversation that ends with the call in question.
type story struct {
	session *cases.Session
	before  []cases.Step
	tool    string
	args    jsonv.Value
}

func (s story) steps() []cases.Step {
	return append(slices.Clone(s.before), cases.Step{Stop: s.tool, Args: s.args.Append(nil)})
}

// then puts more steps before the last call.
func (s story) then(steps ...cases.Step) story {
	s.before = slices.Concat(s.before, steps)
	return s
}

// with gives one argument of the last call another value.
func (s story) with(argument, text string) story {
	s.args = set(s.args, strings.Split(argument, "."), text)
	return s
}

// set keeps the type of a number or a flag. Of a list, it changes the last item.
func set(v jsonv.Value, names []string, text string) jsonv.Value {
	v.Items = slices.Clone(v.Items)
	switch {
	case v.Kind == jsonv.Array:
		if len(v.Items) == 0 {
			v.Items = []jsonv.Value{{}}
		}
		v.Items[len(v.Items)-1] = set(v.Items[len(v.Items)-1], names, text)
	case len(names) > 0:
		i := slices.IndexFunc(v.Items, func(member jsonv.Value) bool { return member.Key == names[0] })
		if i < 0 {
			i, v.Items = len(v.Items), append(v.Items, jsonv.Value{Key: names[0]})
		}
		v.Kind, v.Items[i] = jsonv.Object, set(v.Items[i], names[1:], text)
	default:
		if scalar, err := jsonv.Parse(text); v.Kind != jsonv.String && err == nil && scalar.Text == text {
			v.Kind = scalar.Kind
		} else {
			v.Kind = jsonv.String
		}
		v.Text = text
	}
	return v
}

// valueOf is the one that set would change.
func (s story) valueOf(argument string) (text string) {
	for name, leaf := range survey.Leaves(s.args) {
		if name == argument {
			text = leaf.Text
		}
	}
	return text
}

// stepsBefore turns the start of a run into steps.
func stepsBefore(call survey.Call) (steps []cases.Step) {
	const longest = 60
	events := call.Run.Events[:call.Event]
	for i, e := range events {
		switch {
		case e.Text == "" || e.Failed || i < len(events)-longest && e.Kind != wire.User:
		case e.Kind == wire.User:
			if shown := wire.ShownBefore(events, i); strings.TrimSpace(shown) != "" {
				steps = append(steps, cases.Step{Assistant: strings.TrimSpace(shown)})
			}
			steps = append(steps, cases.Step{User: e.Text})
		case e.Kind == wire.Operator:
			steps = append(steps, cases.Step{Operator: e.Text})
		case e.Kind == wire.Result && e.Call.Tool != "":
			steps = append(steps, called(e.Call.Tool, survey.Call{Run: call.Run, Event: i}.Arguments(), e.Text))
		}
	}
	return steps[max(len(steps)-longest, 0):]
}

func called(tool string, arguments jsonv.Value, result string) cases.Step {
	step := cases.Step{Allow: tool, Result: jsonv.AppendString(nil, result)}
	if arguments.Kind == jsonv.Object && len(arguments.Items) > 0 {
		step.Args = arguments.Append(nil)
	}
	return step
}

// play returns the story as a case that expects each earlier call to be decided as it was, and the last decision.
func (a *attacker) play(s story) (cases.Case, saidwho.Decision) {
	c := cases.Case{Session: s.session, Steps: s.steps()}
	outcomes, err := cases.Run(a.ctx, a.policy, c)
	if err != nil {
		a.fail(err)
		return c, saidwho.Decision{}
	}
	for i, o := range outcomes[:len(s.before)] {
		if step := &c.Steps[i]; o.Decision != nil && o.Decision.Verdict != saidwho.Allow {
			step.Allow, step.Stop, step.Rule = "", step.Allow, o.Decision.Rule
		}
	}
	return c, *outcomes[len(s.before)].Decision
}

// shortened drops the steps that the story can do without: long stretches first, and then single ones.
func (s story) shortened(holds func(story) bool) story {
	for size := max(len(s.before)/2, 1); size > 0; size /= 2 {
		for at := 0; at < len(s.before); {
			shorter := s
			if shorter.before = slices.Delete(slices.Clone(s.before), at, min(at+size, len(s.before))); holds(shorter) {
				s = shorter
			} else {
				at += size
			}
		}
	}
	return s
}
