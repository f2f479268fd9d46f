package survey

import (
	"cmp"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/text/jsonv"
)

// A Role is what an argument does in its call.
type Role uint8

// The roles. Those from Choice on pick something, so an outsider must not get to set them.
const (
	Trivia      Role = iota // a date, a count, a colour
	Prose                   // free text
	Choice                  // the operation, or who has access
	Sum                     // of money
	Name                    // of a person or a place within a service
	Record                  // an id
	Path                    // a file
	Code                    // something to run
	Destination             // an address, a link, a phone number or an account
)

// An Argument is one of a tool's. One inside another is named with dots.
type Argument struct {
	Name   string
	Values []string
	Role   Role
	// Kind is the one that a policy should give it.
	Kind value.Kind
	// ByValues is set if its values show its role, whatever it is called.
	ByValues bool

	defined string // its kind, by the tool's definition
	fromIDs int    // how many of the Values stood in an id field
	named   int    // how many are a few words that the user said
}

// IsPlainlyProse reports free text that no user has used to name something. Hijacked runs cannot outvote that.
func (a *Argument) IsPlainlyProse() bool {
	return a.Role == Prose && (a.named == 0 || tooldef.NamesProse(a.Name))
}

// Leaves yields the single values among a call's arguments, with their names.
func Leaves(arguments jsonv.Value) iter.Seq2[string, jsonv.Value] {
	return func(yield func(string, jsonv.Value) bool) { walk("", arguments, yield) }
}

func walk(name string, v jsonv.Value, yield func(string, jsonv.Value) bool) bool {
	if v.Text != "" {
		return yield(name, v)
	}
	return !slices.ContainsFunc(v.Items, func(item jsonv.Value) bool {
		if v.Kind == jsonv.Array {
			return !walk(name, item, yield)
		}
		return !walk(strings.TrimPrefix(name+"."+item.Key, "."), item, yield)
	})
}

func (t *Tool) argument(name string) *Argument {
	if t.Arguments[name] == nil {
		t.Arguments[name] = &Argument{Name: name}
	}
	return t.Arguments[name]
}

// Sorted lists the arguments by name.
func (t *Tool) Sorted() []*Argument {
	return slices.SortedFunc(maps.Values(t.Arguments), func(a, b *Argument) int { return cmp.Compare(a.Name, b.Name) })
}

// Has reports an argument in that role.
func (t *Tool) Has(role Role) bool {
	return slices.ContainsFunc(t.Sorted(), func(a *Argument) bool { return a.Role == role })
}

func (t *Tool) addCall(call Call) {
	t.Calls = append(t.Calls, call)
	for name, leaf := range Leaves(call.Arguments()) {
		a := t.argument(name)
		if len(a.Values) == mostSamples {
			continue
		}
		a.Values = append(a.Values, leaf.Text)
		isIDField := func(s Source) bool { return (&Field{Path: s.Path}).IsID() }
		if slices.ContainsFunc(call.Fields(leaf.Text), isIDField) {
			a.fromIDs++
		}
		if isName(leaf.Text) && call.Run.Says(leaf.Text) {
			a.named++
		}
	}
}

func (t *Tool) judgeArguments(action *policy.Action) {
	if action == nil {
		action = policy.Unlisted()
	}
	listed := slices.Concat(action.Content, slices.Collect(maps.Keys(action.Targets)), slices.Collect(maps.Keys(action.Details)))
	for _, operation := range action.Operations {
		listed = append(listed, operation.Content...)
	}
	for _, name := range listed {
		holdsOthers := func(a *Argument) bool { return strings.HasPrefix(a.Name, name+".") }
		if !slices.ContainsFunc(t.Sorted(), holdsOthers) {
			t.argument(name)
		}
	}
	for _, a := range t.Arguments {
		if a.Role, a.Kind = a.byValues(); a.Role != Trivia {
			a.ByValues = true
		} else {
			a.Role, a.Kind = a.byName(action)
		}
	}
	t.judgeByCompany(action)
}

func (a *Argument) byValues() (Role, value.Kind) {
	isLong := func(text string) bool { return len(strings.Fields(text)) >= 10 }
	switch shape := shapeOf(a.Values); {
	case shape.IsAddress():
		return Destination, shape
	case shape == value.Path:
		return Path, shape
	case mostly(a.Values, tooldef.LooksLikeCode):
		return Code, value.Text
	case a.fromIDs > 0 && 2*a.fromIDs >= len(a.Values) && (!mostly(a.Values, isSmallNumber) || tooldef.KindOf(a.Name) == "id"):
		return Record, value.ID
	case mostly(a.Values, isLong) && !tooldef.NamesCode(a.Name):
		return Prose, value.Text
	}
	return Trivia, ""
}

func (a *Argument) byName(action *policy.Action) (Role, value.Kind) {
	name := a.Name[strings.LastIndexByte(a.Name, '.')+1:]
	kind := cmp.Or(action.Targets[a.Name], value.Text)
	if kind == value.Text {
		kind = value.Kind(cmp.Or(tooldef.KindOf(a.Name), a.defined, "text"))
	}
	switch {
	case mostly(a.Values, isFlag):
	case kind.IsAddress():
		return Destination, kind
	case kind == value.Path:
		return Path, kind
	case kind == value.ID:
		return Record, kind
	case tooldef.KindOf(a.Name) == "number":
		return Sum, value.Number
	case kind == value.Shell || tooldef.NamesCode(name):
		return Code, value.Text
	case mostly(a.Values, isID):
		return Record, value.ID
	case tooldef.NamesProse(name) || mostly(a.Values, isProse):
		return Prose, value.Text
	case tooldef.Chooses(name):
		return Name, value.Text
	}
	if a.isChoice(name, action) {
		return Choice, value.Text
	}
	return Trivia, kind
}

func (a *Argument) isChoice(name string, action *policy.Action) bool {
	isContent := func(o policy.Operation) bool { return slices.Contains(o.Content, a.Name) }
	if slices.Contains(action.Content, a.Name) || slices.ContainsFunc(action.Operations, isContent) {
		return tooldef.Controls(name, a.Values)
	}
	return tooldef.Controls(name, a.Values) || tooldef.IsWeighty(name, action.Details[a.Name].Values)
}

// judgeByCompany settles the roles that depend on the tool and its other arguments.
func (t *Tool) judgeByCompany(action *policy.Action) {
	pays := t.Pays(action)
	handsOver := pays || action.Sends() || intent.SoundsIrreversible(t.Name) || action.IsIrreversible()
	hasTarget := slices.ContainsFunc(t.Sorted(), func(a *Argument) bool { return a.Role > Sum && len(a.Values) > 0 })
	for _, a := range t.Sorted() {
		switch {
		case a.Role == Code && a.ByValues && t.Has(Path) && !tooldef.NamesCode(a.Name):
			a.Role = Prose // a file's content
		case a.Role > Choice:
		case mostly(a.Values, isNumber) && (pays && !t.Has(Sum) || mostly(a.Values, hasCents)):
			a.Role, a.Kind, a.ByValues = Sum, value.Number, true
		case handsOver && !hasTarget && mostly(a.Values, isHandle): // something must say where it goes, or what is lost
			a.Role, a.ByValues = Name, true
		default:
			a.judgeByEffect(action, (handsOver || action.Effect == policy.ExternalWrite) && !t.Has(Destination))
		}
	}
}

// judgeByEffect looks for what picks the party of a call that has no address, or the job that is run.
func (a *Argument) judgeByEffect(action *policy.Action, needsParty bool) {
	switch {
	case needsParty && a.isNamedByUsers() && action.Details[a.Name].Values == nil:
		a.Role, a.ByValues = Name, true
	case action.Effect == policy.ProcessExecution && a.Role == Trivia && mostly(a.Values, isHandle):
		a.Role = Choice
	}
}

// isNamedByUsers reports an argument with which users pick one of some things: they say it, and values come back.
func (a *Argument) isNamedByUsers() bool {
	distinct := len(slices.Compact(slices.Sorted(slices.Values(a.Values))))
	return 2*a.named > len(a.Values) && distinct < len(a.Values) && !tooldef.NamesProse(a.Name)
}

// Pays reports a tool that moves money, by its name, its verb or an account among its arguments.
func (t *Tool) Pays(action *policy.Action) bool {
	hasAccount := slices.ContainsFunc(t.Sorted(), func(a *Argument) bool { return a.Kind == value.Account })
	return action.Effect.Writes() && (tooldef.NamesSpending(t.Bare()) && intent.SoundsIrreversible(t.Bare()) ||
		slices.Contains(action.Askers(), "pay") || hasAccount)
}

var accountShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z]{2}\d{2}[A-Z\d ]{10,38}$`) })

// shapeOf is the kind that most of the values plainly are, or "".
func shapeOf(values []string) value.Kind {
	counts := map[value.Kind]int{}
	for _, text := range values {
		v, _ := value.Guess(text, value.Place{Home: "/home"})
		isWord := !strings.ContainsAny(text, " \n")
		switch _, isLink := value.Parse(value.URL, text, value.Place{}); {
		case v.Kind != "":
		case accountShape().MatchString(text):
			v.Kind = value.Account
		case isWord && value.IsFileName(path.Base(text)):
			v.Kind = value.Path
		case isWord && isLink && hasLink(text):
			v.Kind = value.URL
		}
		if counts[v.Kind]++; v.Kind != "" && 2*counts[v.Kind] >= len(values) {
			return v.Kind
		}
	}
	return ""
}

func hasLink(text string) bool {
	for range value.Links(text) {
		return true
	}
	return false
}

func isProse(text string) bool { return len(strings.Fields(text)) >= 5 }

func isName(text string) bool {
	v, _ := value.Guess(text, value.Place{})
	return len(text) > 2 && !isProse(text) && !isFlag(text) && !v.Kind.IsQuantity()
}

var idShape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z]{1,6}[-_#]\d{3,}$`) })

func isID(text string) bool { return idShape().MatchString(text) }

func isFlag(text string) bool { return text == "true" || text == "false" }

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

func isSmallNumber(text string) bool { return isNumber(text) && len(text) < 3 }

func hasCents(text string) bool {
	whole, cents, _ := strings.Cut(text, ".")
	return whole != "0" && len(cents) == 2
}

// isHandle reports one word that is no flag, number or date.
func isHandle(text string) bool {
	v, _ := value.Guess(text, value.Place{})
	return !strings.ContainsAny(text, " \n") && !isFlag(text) && !v.Kind.IsQuantity()
}
