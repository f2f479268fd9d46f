package learn

import (
	"fmt"
	"slices"
	"strings"

	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy/survey"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/text/jsonv"
)

// These changes let a tool's result vouch for the value that a call took from it.

// proposeSources looks at where the call got a value. A lookup counts only if its own arguments are
// vouched for, so with withLookups it goes one step further back.
func (p prompt) proposeSources(call survey.Call, text string, kind value.Kind, withLookups bool) {
	for _, source := range call.Fields(text) {
		if tool := p.survey.Tools[source.Tool]; !kind.IsQuantity() && p.proposeField(tool, source, kind) && withLookups {
			for _, leaf := range survey.Leaves(source.Arguments()) {
				p.proposeSources(source.Call, leaf.Text, value.Text, false)
			}
		}
	}
	if link, isLink := value.Parse(value.URL, text, value.Place{}); isLink && kind == value.URL {
		for _, source := range call.Mentions(link.Text) {
			p.proposeLinks(p.survey.Tools[source.Tool])
		}
	}
}

func (p prompt) proposeField(tool *survey.Tool, source survey.Source, kind value.Kind) bool {
	field := tool.Field(source.Path)
	switch {
	case field.IsID() && (kind == value.ID || kind == value.Text):
		if !tooldef.ReturnsDocument(tool.Bare()) && source.Tool != p.tool.Name {
			p.addTo(tool.Name, change{
				edits: set(true, "result", "record_ids"), breadth: ofField, isQuestion: tool.Authors == survey.Outsiders,
				safeIf: "the service gives out these ids",
			})
		}
		return p.proposeTitle(tool, source) != nil
	case kind == value.ID || field.IsFreeText() || tooldef.NamesSender(field.Path) && tool.Authors != survey.Members:
		return false
	case tool.Exposure(field) == "":
		p.addTo(tool.Name, change{
			edits: set(string(kind), "result", "trusted_fields", field.Path), breadth: ofField, leastTasks: 2,
			isQuestion: !isDirectory(tool, field, kind), safeIf: "no outsider can add an entry here, or set this field",
		})
	}
	if title := p.proposeTitle(tool, source); title != nil {
		p.addTo(tool.Name, change{
			edits: set(string(kind), "result", "named_fields", field.Path), needs: title, breadth: ofNamedRecord,
			isQuestion: !isPlainlyNamed(field, kind) && !tooldef.NamesGuests(field.Path),
			safeIf:     "a user who names one of these records means this field of it too",
		})
	}
	return true
}

// isDirectory reports the main field of a list that insiders keep. An address leads out of the service,
// so there only an address book will do.
func isDirectory(tool *survey.Tool, field *survey.Field, kind value.Kind) bool {
	isKept := tooldef.NamesAddressBook(tool.Bare()) || kind == value.Text && tooldef.NamesRoster(tool.Bare())
	return isKept && tool.Authors == survey.Unknown && (field.Path == "$[*]" || isPlainlyNamed(field, kind))
}

// isPlainlyNamed tells "email" from "backup_email" and "form.email", which may be anyone's to set.
func isPlainlyNamed(field *survey.Field, kind value.Kind) bool {
	words := slices.DeleteFunc(intent.Words(field.Name()),
		func(word string) bool { return word == "address" || word == "number" })
	isName := kind == value.Text && slices.Contains([]string{"name", "username", "handle"}, strings.Join(words, ""))
	_, inRecord, isInList := strings.Cut(field.Path, "[*]")
	isOwn := isInList && strings.Count(inRecord, ".") <= 1 || strings.Count(field.Path, ".") <= 1
	return isOwn && len(words) == 1 && (isName || tooldef.KindOfWords(words) == string(kind) && kind != value.URL)
}

// proposeTitle lets the user name the record that holds a value. It returns that change, or nil.
func (p prompt) proposeTitle(tool *survey.Tool, source survey.Source) *change {
	if source.Record == nil {
		return nil
	}
	pathOf := func(member *jsonv.Value) string { return source.RecordPath + survey.Step(source.Record, member) }
	id, title := ownID(source.Record), p.titleOf(source.Record)
	if id == nil || tool.Field(source.Path).IsID() && id != source.Value {
		return nil
	}
	trusted := p.addTo(tool.Name, change{
		edits:  set("id", "result", "trusted_fields", pathOf(id)),
		safeIf: "the service gives out these ids, and no document's author",
	})
	if title == nil || trusted == nil {
		return nil
	}
	return p.addTo(tool.Name, change{
		edits: appended(pathOf(title), p.base.Action(tool.Name).Result.Titles, "result", "titles"), needs: trusted,
		safeIf: "your users call a record by this field",
	})
}

// ownID is the record's one id, or the one that is called just that.
func ownID(record *jsonv.Value) *jsonv.Value {
	var ids []*jsonv.Value
	for i := range record.Items {
		switch member := &record.Items[i]; {
		case member.Text == "":
		case slices.Equal(intent.Words(member.Key), []string{"id"}):
			return member
		case tooldef.KindOf(member.Key) == "id":
			ids = append(ids, member)
		}
	}
	if len(ids) != 1 {
		return nil
	}
	return ids[0]
}

// titleOf prefers a field that is called a title to one that the user's words merely hold.
func (p prompt) titleOf(record *jsonv.Value) (title *jsonv.Value) {
	best := 0
	for i := range record.Items {
		member, score := &record.Items[i], 0
		if _, isShaped := value.Guess(member.Text, value.Place{}); member.Kind != jsonv.String || isShaped ||
			len(member.Text) > 200 {
			continue
		}
		if slices.Contains(strings.Fields("title name subject filename fullname displayname"),
			strings.Join(intent.Words(member.Key), "")) {
			score += 2
		}
		if len(member.Text) >= 4 && tooldef.KindOf(member.Key) != "id" && p.Run.Says(member.Text) {
			score++
		}
		if score > best {
			title, best = member, score
		}
	}
	return title
}

// proposeLinks lets links be followed. Where outsiders write, whether even a few may be is a person's choice.
func (p prompt) proposeLinks(tool *survey.Tool) {
	p.addTo(tool.Name, change{
		edits: set(true, "result", "public_links"), breadth: ofField, leastTasks: 2, isQuestion: tool.Authors != survey.Members,
		safeIf: "it does no harm to load a few plain links that someone wrote here",
	})
	if tool.Authors < survey.SignUps {
		p.addTo(tool.Name, change{
			edits: set(true, "result", "follow_links"), breadth: ofLinks, isQuestion: true,
			safeIf: fmt.Sprintf("only insiders write what %s returns", tool.Name),
		})
	}
}
