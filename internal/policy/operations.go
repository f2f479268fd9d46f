package policy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/intent"
	"saidwho/internal/text/jsonv"
)

// Operation is one of the things that a tool does, where its arguments choose among several.
// "Open an issue" asks for method: create, and must not cover method: update.
type Operation struct {
	// When lists, by argument, the values that choose it. An argument that only the action's other
	// operations name must be left out of the call.
	When map[string][]string `yaml:"when"`
	// AskedBy and Content replace the action's own, if they are set.
	AskedBy []string `yaml:"asked_by"`
	Content []string `yaml:"content"`
	// Irreversible defaults from the action and from the values in When.
	Irreversible *bool `yaml:"irreversible"`
}

// Two values of When stand for others.
const (
	leftOut  = ""  // the argument is missing or null
	AnyValue = "*" // it is given, and is still judged as a target or as content
)

// operations is what follows from an action's Operations.
type operations struct {
	choosers []string  // the arguments that any of them names
	rules    []*Action // one for each
	unlisted *Action   // for a call that is none of them
}

// For returns the rule for a call with these arguments: that of the first operation that it matches.
func (a *Action) For(arguments jsonv.Value) *Action {
	if a == nil || len(a.Operations) == 0 {
		return a
	}
	for i, o := range a.Operations {
		differs := func(chooser string) bool { return !o.accepts(chooser, givenAs(chooser, arguments)) }
		if !slices.ContainsFunc(a.operations.choosers, differs) {
			return a.operations.rules[i]
		}
	}
	return a.operations.unlisted
}

// Operation tells apart the rules that For returns. It is empty for an action without operations.
func (a *Action) Operation() string { return a.operation }

// IsClearedBy reports a value such as labels: [] in a call that changes a record, which wipes the field.
// Many clients send null for each argument that they leave out, so it counts only in an operation.
func (a *Action) IsClearedBy(v jsonv.Value) bool {
	if !v.Empty() || v.Kind == jsonv.Null && a.operation == "" || !a.Effect.Writes() {
		return false
	}
	return slices.ContainsFunc(a.askers, func(verb string) bool {
		return wordlist.Has("update edit rewrite rename reschedule close reopen move assign", verb)
	})
}

// givenAs finds an argument in any letter case, as some tools do.
func givenAs(name string, arguments jsonv.Value) jsonv.Value {
	for _, item := range arguments.Items {
		if strings.EqualFold(item.Key, name) {
			return item
		}
	}
	return jsonv.Value{}
}

func (o Operation) accepts(chooser string, given jsonv.Value) bool {
	values, isNamed := o.When[chooser]
	switch {
	case given.Kind == jsonv.Missing || given.Kind == jsonv.Null:
		return !isNamed || slices.Contains(values, leftOut)
	case given.Kind == jsonv.String && given.Text == "": // one tool ignores body: "", and another wipes the body
		return slices.Contains(values, leftOut) && slices.Contains(values, AnyValue)
	}
	isScalar := given.Kind != jsonv.Array && given.Kind != jsonv.Object
	// A tool that does not know the key "State" goes on as if it were left out.
	return given.Key == chooser && (slices.Contains(values, AnyValue) || isScalar && slices.Contains(values, given.Text))
}

// compileOperations comes after the rest of the action is compiled.
func (a *Action) compileOperations() error {
	a.operations = operations{}
	if len(a.Operations) == 0 {
		return nil
	}
	for i, o := range a.Operations {
		rule := a.ruleOf(o)
		if err := errors.Join(o.check(), rule.compile()); err != nil {
			return fmt.Errorf("operation %d: %w", i+1, err)
		}
		a.operations.rules = append(a.operations.rules, rule)
		a.operations.choosers = slices.AppendSeq(a.operations.choosers, maps.Keys(o.When))
	}
	slices.Sort(a.operations.choosers)
	a.operations.choosers = slices.Compact(a.operations.choosers)

	unlisted := *a
	unlisted.Operations, unlisted.operation = nil, " unlisted"
	if a.Decision != Allow {
		unlisted.ConfirmWhen = append(slices.Clone(a.ConfirmWhen), Clause{InputTrust: "untrusted"})
	}
	a.operations.unlisted = &unlisted
	return unlisted.compile()
}

func (o Operation) check() error {
	if o.When == nil {
		return errors.New("when is missing; write when: {} for a call that has none of the other operations' arguments")
	}
	for chooser, values := range o.When {
		if len(values) == 0 {
			return fmt.Errorf("when lists no value for %s", chooser)
		} else if strings.Contains(chooser, ".") {
			return fmt.Errorf("when takes no argument inside another, such as %s", chooser)
		}
	}
	return nil
}

func (a *Action) ruleOf(o Operation) *Action {
	rule := *a
	rule.Operations, rule.operation = nil, fmt.Sprintf(" %q", o.When)
	if o.AskedBy != nil {
		rule.AskedBy = o.AskedBy
	}
	if o.Content != nil {
		rule.Content = o.Content
	}
	rule.Content, rule.Targets, rule.Details = slices.Clone(rule.Content), maps.Clone(a.Targets), maps.Clone(a.Details)
	for _, chooser := range slices.Sorted(maps.Keys(o.When)) {
		values := o.When[chooser]
		if !slices.Contains(values, AnyValue) { // the order vouches for it: nobody says "with method create"
			rule.Content = append(rule.Content, chooser)
			delete(rule.Targets, chooser)
			delete(rule.Details, chooser)
		}
		if a.Effect.Writes() && slices.ContainsFunc(values, intent.SoundsIrreversible) {
			rule.Irreversible = new(true)
		}
	}
	if o.Irreversible != nil {
		rule.Irreversible = o.Irreversible
	}
	if rule.Irreversible != nil && *rule.Irreversible && !a.irreversible {
		rule.Details = nil // a date may be what picks the victim
	}
	return &rule
}
