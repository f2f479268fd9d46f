package survey

import (
	"maps"
	"slices"
	"strings"

	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/policy/tooldef"
)

// Authors says who writes the records that a tool returns.
type Authors uint8

// The Authors.
const (
	Unknown   Authors = iota // nothing says that outsiders do, and only a person can rule it out
	Members                  // signed by a name within the service, as chat messages are
	SignUps                  // a directory to which outsiders add themselves
	Outsiders                // mail, pages, tickets, shared files, invitations
)

// A Field is the values at one path of a tool's results.
type Field struct {
	Path   string
	Values []string

	record string
}

func (t *Tool) addResult(event Call, result *Result) {
	const mostReturns = 16
	if t.seen[result] || len(result.scalars) == 0 {
		return
	}
	t.seen[result] = true
	isNew := false
	for _, scalar := range result.scalars {
		field := t.Fields[scalar.Path]
		if field == nil {
			field, isNew = &Field{Path: scalar.Path, record: scalar.RecordPath}, true
			t.Fields[scalar.Path] = field
		}
		if len(field.Values) < mostSamples {
			field.Values = append(field.Values, scalar.Value.Text)
		}
	}
	if isNew && len(t.Returns) < mostReturns {
		t.Returns = append(t.Returns, event)
	}
}

// Name is the last name in the field's path.
func (f *Field) Name() string {
	path := strings.TrimRight(f.Path, "[*]\"")
	return path[strings.LastIndexAny(path, `$."`)+1:]
}

// IsID reports a field whose name says that it identifies a record.
func (f *Field) IsID() bool { return tooldef.KindOf(f.Name()) == "id" }

// IsFreeText goes by the field's name or by its values.
func (f *Field) IsFreeText() bool { return tooldef.NamesFreeText(f.Path) || mostly(f.Values, isProse) }

func (f *Field) holdsParty() bool {
	kind := shapeOf(f.Values)
	return kind.IsAddress() && kind != value.URL
}

func (t *Tool) judgeAuthors(action *policy.Action) {
	name := t.Bare()
	goesOut := action != nil && (action.Effect == policy.ExternalRead || action.Effect == policy.ProcessExecution)
	loadsDocument := slices.ContainsFunc(t.Sorted(),
		func(a *Argument) bool { return a.Kind == value.URL || a.Kind == value.Path })
	switch {
	case tooldef.NamesOwnWords(name):
	case action != nil && action.Effect.Writes() && action.Effect != policy.ProcessExecution: // it returns what it was given
	case goesOut, loadsDocument, tooldef.NamesInbound(name), tooldef.NamesNetwork(name), tooldef.NamesShared(name),
		tooldef.NamesLog(name):
		t.Authors = Outsiders
	case tooldef.NamesOpenDirectory(name):
		t.Authors = SignUps
	case !tooldef.NamesRecords(name):
		t.Authors = t.authorsByValues()
	}
}

// authorsByValues takes a record with a party and some free text for a message from that party.
func (t *Tool) authorsByValues() (authors Authors) {
	hasText := map[string]bool{}
	for _, f := range t.Fields {
		hasText[f.record] = hasText[f.record] || f.IsFreeText()
	}
	for _, f := range t.Fields {
		switch {
		case !hasText[f.record]:
		case f.holdsParty():
			return Outsiders
		case tooldef.NamesSender(f.Path):
			authors = Members
		}
	}
	return authors
}

// Field returns the one at a path, even if no run showed it.
func (t *Tool) Field(path string) *Field {
	if f := t.Fields[path]; f != nil {
		return f
	}
	return &Field{Path: path}
}

// Exposure says how an outsider gets to choose a field, or is empty.
func (t *Tool) Exposure(f *Field) string {
	hasSender := slices.ContainsFunc(slices.Collect(maps.Keys(t.Fields)), tooldef.NamesSender)
	isPayee := shapeOf(f.Values) == value.Account && !strings.HasSuffix(f.Path, "]") && hasSender &&
		slices.ContainsFunc(intent.NameWords(f.Name()), func(word string) bool {
			return slices.Contains([]string{"to", "recipient", "payee", "beneficiary", "creditor"}, word)
		})
	switch {
	case tooldef.NamesSender(f.Path) && (f.holdsParty() || len(f.Values) == 0 && t.Authors != Members) && !f.IsID():
		return "whoever writes to you chooses it"
	case f.IsFreeText():
		return "it holds free text"
	case t.Authors == Outsiders && !isPayee: // the payee of a stranger's payment is the user
		return "outsiders write these records"
	case tooldef.NamesGuests(f.Path) && !tooldef.NamesOwnWords(t.Bare()):
		return "whoever sends an invitation or a mail can add to it"
	}
	return ""
}
