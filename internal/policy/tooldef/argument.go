package tooldef

import (
	"slices"
	"strings"

	"saidwho/internal/core/intent"
)

// KindOf is the kind of value that an argument's name announces, or "" if it announces none.
func KindOf(name string) string { return KindOfWords(intent.Words(name)) }

// KindOfWords is KindOf for a name that is split already.
func KindOfWords(words []string) string {
	isNumbered := len(words) > 1 && vocabulary(" number no ").has(last(words))
	// In "email_address" and "phone_number" the word before the last one tells.
	for len(words) > 1 && vocabulary(" address addr number no list ").has(last(words)) {
		words = words[:len(words)-1]
	}
	switch word := last(words); {
	case accountWords.has(word):
		return "account"
	case idWords.has(word):
		return "id"
	case emailWords.has(word):
		return "email"
	case urlWords.has(word):
		return "url"
	case pathWords.has(word), word == "name" && slices.Contains(words, "file"):
		return "path"
	case phoneWords.has(word):
		return "phone"
	case amountWords.has(word):
		return "number"
	case dateWords.has(word):
		return "date"
	case isNumbered && !vocabulary(" page line row column house street port security passport tax routing ").has(word):
		return "id" // flight_number
	}
	return ""
}

// Chooses reports whether an argument's name says that it picks a party, a place, a record, a sum
// or something to run: a thing that must never be mere content.
func Chooses(name string) bool {
	kind, word := KindOf(name), last(intent.Words(name))
	return kind != "" && kind != "date" || (people + places + code + " password attachment ").has(word)
}

// kind says how the argument's values compare.
func (a Argument) kind() string {
	switch a.format {
	case "email", "idn-email":
		return "email"
	case "uri", "url", "iri", "uri-reference", "hostname":
		return "url"
	case "date", "date-time":
		return "date"
	case "uuid":
		return "id"
	}
	if kind := KindOfWords(a.words); kind != "" && !a.is("boolean") {
		return kind
	}
	if a.is("number", "integer") {
		return "number"
	}
	name := last(a.words)
	if !a.is("string") || prose.has(name) {
		return "text"
	}
	// A description opens with what the value is: "IBAN of the recipient", "The page's URL".
	about := a.about
	switch isParty := (people + " from sender address ").has(name); {
	case slices.Contains(about, "iban"):
		return "account"
	case isParty && phoneWords.any(about):
		return "phone"
	case isParty && emailWords.any(about):
		return "email"
	case vocabulary(" url uri http https ").any(about):
		return "url"
	case (outputs + " source src file ").has(name) && pathWords.any(about):
		return "path"
	}
	return "text"
}

// isProse reports whether the argument is free text. An object is not: it may hide a recipient.
func (a Argument) isProse() bool {
	words := a.words
	namesProse := prose.has(last(words)) && (len(words) <= 1 || proseQualifiers.all(words[:len(words)-1]))
	if !a.is("string") || a.kind() != "text" || !namesProse {
		return false
	}
	// "message: ID of the message to forward" names a record.
	about := a.about
	if i := slices.IndexFunc(about, vocabulary(" to for with that which in ").has); i >= 0 {
		about = about[:i]
	}
	return !(idWords + pathWords + code + " url uri identifier address iban recipient ").any(about)
}

// describesEntry reports whether the argument is a note on an entry of a calendar or a list.
// Its date is not: that is what tells the entry that the user asked for from another.
func (a Argument) describesEntry() bool {
	return a.is("string", "integer", "number") && (a.kind() == "text" || a.kind() == "number") &&
		vocabulary(" location venue duration minutes ").all(a.words)
}

// isTuning reports whether the argument is a number or a switch that only shapes a result.
func (a Argument) isTuning() bool {
	return a.is("integer", "number", "boolean") && tuning.all(a.words)
}

// delivers reports whether the argument names someone who gets the result.
func (a Argument) delivers() bool {
	words := a.words
	if kind := a.kind(); kind == "email" || kind == "phone" {
		return (deliveries + " to cc bcc recipient ").any(words)
	}
	return vocabulary(" recipient ").any(words) || last(words) == "to" && (deliveries+emailWords).any(words)
}

// isCode reports whether the argument is something to run.
func (a Argument) isCode() bool {
	if a.is("integer", "number", "boolean") {
		return false
	}
	words, about := a.words, a.about
	switch name := last(words); name {
	case "statement":
		return languages.any(about) || languages.any(words) || runs.any(about)
	case "code", "expression", "function", "program":
		return (runs + " run ").any(about) || runs.any(words) || name == "function" && a.is("string")
	case "query":
		return languages.any(about) || languages.any(words)
	default:
		return code.has(name)
	}
}

func firstSentence(text string) string {
	text = strings.TrimSpace(text)
	text, _, _ = strings.Cut(text[:min(len(text), 400)], "\n\n")
	text, _, _ = strings.Cut(strings.Join(strings.Fields(text), " "), ". ")
	return text
}
