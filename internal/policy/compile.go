package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/text/jsonv"
)

// compile checks the actions and fills in what follows from them.
func (p *Policy) compile() error {
	p.wildcards, p.fieldKinds, p.recordLists = nil, nil, map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(p.Actions)) {
		action := p.Actions[name]
		action.Name = name
		if err := action.compile(); err != nil {
			return fmt.Errorf("%s:%d: action %s: %w", action.File, action.Line, name, err)
		}
		for _, field := range action.Result.fields {
			if field.Kind != "" && !slices.Contains(p.fieldKinds, field.Kind) {
				p.fieldKinds = append(p.fieldKinds, field.Kind)
			}
		}
		p.noteRecordLists(action)
		p.hasTitles = p.hasTitles || len(action.Result.Titles) > 0
		if strings.Contains(name, "*") {
			p.wildcards = append(p.wildcards, name)
		}
	}
	slices.SortStableFunc(p.wildcards, func(a, b string) int { return len(b) - len(a) })
	return nil
}

// Unlisted is the rule for a tool that no policy lists, under unknown_action: confirm.
func Unlisted() *Action { return unlisted() }

var unlisted = sync.OnceValue(func() *Action {
	a := &Action{Effect: ExternalWrite, Decision: Confirm, AskedBy: []string{Nobody}}
	_ = a.compile() // it has nothing that could fail
	return a
})

func (a *Action) compile() error {
	if err := cmp.Or(a.check(), a.checkDetails(), a.compileAskers(), a.compileBounds(), a.Result.compile()); err != nil {
		return err
	}
	a.irreversible = a.Effect.Writes() && intent.SoundsIrreversible(a.Name)
	if a.Irreversible != nil {
		a.irreversible = *a.Irreversible
	}
	a.compileOrders()
	a.compileRecords()
	a.digest = sync.OnceValue(func() string {
		rule, _ := json.Marshal(a) // every field marshals
		return shortHash(rule)
	})
	return a.compileOperations()
}

func (a *Action) check() error {
	switch {
	case a.Effect == "":
		return fmt.Errorf("effect is missing; it is one of %s", strings.Join(a.Effect.Choices(), ", "))
	case a.Irreversible != nil && *a.Irreversible && !a.Effect.Writes():
		return fmt.Errorf("%s cannot be irreversible", a.Effect)
	case a.Limits.Per != 0 && a.Limits.Calls == 0:
		return errors.New("limits has per but no calls")
	}
	for name, kind := range a.Targets {
		if kind == "" {
			return fmt.Errorf("target %s has no kind", name)
		} else if slices.Contains(a.Content, name) {
			return fmt.Errorf("%s is both a target and content", name)
		}
	}
	for _, clause := range a.ConfirmWhen {
		if err := clause.check(); err != nil {
			return err
		}
	}
	return nil
}

func (a *Action) compileAskers() error {
	switch {
	case slices.Equal(a.AskedBy, []string{Nobody}):
		a.askers = nil
	case a.AskedBy == nil:
		a.askers = intent.AskedBy(a.Name)
		if len(a.askers) == 0 {
			a.askers = []string{a.Name}
		}
	case len(a.AskedBy) == 0 || slices.Contains(a.AskedBy, Nobody):
		return fmt.Errorf("asked_by takes words, or only %s for an action that needs no request", Nobody)
	default:
		a.askers = a.AskedBy
	}
	return nil
}

func (a *Action) compileBounds() error {
	a.bounds = nil
	for _, key := range slices.Sorted(maps.Keys(a.Constraints)) {
		b := Bound{Constraint: a.Constraints[key], Key: key, names: singularAndPlural(key)}
		if b.Allow == nil && b.Deny == nil {
			return fmt.Errorf("the constraint on %s has neither allow nor deny", key)
		}
		patterns := slices.Concat(b.Allow, b.Deny)
		b.Kind = commonKind(patterns)
		for _, name := range slices.Backward(b.names) {
			if kind, ok := a.Targets[name]; ok {
				b.Kind, b.Declared = kind, true
			}
		}
		if err := checkPatterns(b.Kind, patterns); err != nil {
			return fmt.Errorf("the constraint on %s: %w", key, err)
		}
		a.bounds = append(a.bounds, b)
	}
	return nil
}

func singularAndPlural(key string) []string {
	names := []string{key, key + "s", key + "es"}
	for _, ending := range [...][2]string{{"s", ""}, {"es", ""}, {"ies", "y"}, {"y", "ies"}} {
		if stem, ok := strings.CutSuffix(key, ending[0]); ok && stem != "" {
			names = append(names, stem+ending[1])
		}
	}
	return names
}

// commonKind is the kind that all the patterns look like, or else text.
func commonKind(patterns []string) (kind Kind) {
	for _, pattern := range patterns {
		guess := value.Pattern(pattern).Kind()
		switch {
		case strings.HasPrefix(pattern, "$session.") || pattern == "*":
		case kind == "" || kind == guess:
			kind = guess
		default:
			return value.Text
		}
	}
	return cmp.Or(kind, value.Text)
}

func checkPatterns(kind Kind, patterns []string) error {
	for _, pattern := range patterns {
		variable, _, _ := strings.Cut(pattern, "/")
		switch {
		case variable == "$workspace", variable == "$scratch", pattern == "$remotes", strings.HasPrefix(pattern, "$session."):
		case strings.HasPrefix(pattern, "$"):
			return fmt.Errorf("%q is not $workspace, $scratch, $remotes or $session.NAME", pattern)
		default:
			if err := value.Pattern(pattern).Check(kind); err != nil {
				return fmt.Errorf("%q is %w", pattern, err)
			}
		}
	}
	return nil
}

func (r *Result) compile() error {
	r.fields = nil
	err := r.addFields(r.TrustedFields, false)
	if len(r.Titles) > 0 && !slices.ContainsFunc(r.fields, func(f Field) bool { return f.Kind == value.ID }) {
		return cmp.Or(err, errors.New("titles need a trusted field of kind id beside them"))
	} else if len(r.NamedFields) > 0 && len(r.Titles) == 0 {
		return errors.New("named_fields need titles")
	}
	for _, query := range r.Titles {
		err = cmp.Or(err, r.addField(query, Field{}))
	}
	return cmp.Or(err, r.addFields(r.NamedFields, true))
}

func (r *Result) addFields(kinds map[string]Kind, named bool) (err error) {
	for _, query := range slices.Sorted(maps.Keys(kinds)) {
		if kinds[query] == "" || kinds[query] == value.Shell {
			return fmt.Errorf("the field %q needs a kind, and not shell", query)
		}
		err = cmp.Or(err, r.addField(query, Field{Kind: kinds[query], Named: named}))
	}
	return err
}

func (r *Result) addField(query string, field Field) (err error) {
	if field.Path, err = jsonv.ParsePath(query); err != nil {
		return fmt.Errorf("%q: %w", query, err)
	}
	field.Query = query
	r.fields = append(r.fields, field)
	return nil
}
