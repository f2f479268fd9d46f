package intent

import (
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// standing is what a value is to its order.
type standing uint8

const (
	apart  standing = iota // only mentioned
	beside                 // says where an object is, or comes from
	object
)

// position is where a term stands in an order: the i-th of the n-th phrase.
type position struct {
	phrase
	n, i int
}

func (p position) term() term   { return p.terms[p.i] }
func (p position) before() term { return at(p.terms, p.i-1) }
func (p position) next() term   { return at(p.terms, p.i+1) }

func (o *order) positions(yield func(position) bool) {
	for n, p := range o.all {
		for i := range p.terms {
			if !yield(position{p, n, i}) {
				return
			}
		}
	}
}

func (o *Order) add(s standing, values ...value.Value) {
	switch s {
	case object:
		o.Objects = append(o.Objects, values...)
	case beside:
		o.Beside = append(o.Beside, values...)
	}
}

// collectObjects sorts the values of an order's phrases into its objects and what stands beside them.
func (r *reader) collectObjects(o *order, verbs verb, into *Order) {
	into.Objects = slices.Concat(o.antecedent, o.addressee, o.given, o.groups(verbs))
	for p := range o.positions {
		for _, v := range p.term().values {
			if isRepository(v) {
				into.Repository = append(into.Repository, outward(v))
			}
			if v.Kind != value.Number || verbs&pay == 0 { // of a payment's numbers, only the sum counts
				into.add(o.standingOf(v, verbs, p), outward(v))
			}
		}
	}
	if amounts := o.amounts(); verbs&pay != 0 && len(amounts) == 1 {
		into.add(object, amounts[0])
	}
	if r.countsWords() {
		r.collectWords(o, verbs, into)
		r.addPeople(o, verbs, into)
		into.add(object, r.titleTakenAway(o, verbs)...)
	}
}

// collectWords adds the plain words and phrases, which may be a person's, a channel's or a branch's name.
func (r *reader) collectWords(o *order, verbs verb, into *Order) {
	var stretch span
	var current standing
	for p := range o.positions {
		t, s := p.term(), o.standingOf(value.Value{Kind: value.Text}, verbs, p)
		if t.quoted || t.isNumber() && verbs&final != 0 {
			s = apart // these count whole or not at all
		}
		if s == object && (isRemoval(verbs) || verbs&push != 0 && verbs&send == 0) {
			if endsName(p) {
				into.add(object, r.phrasesEndingAt(p.terms[:p.i+1])...)
			}
			s = beside
		}
		// A stretch runs on over a preposition, for titles such as "lunch with Sarah".
		isNext := t.start >= stretch.end && (p.i > 0 || p.marker.start >= stretch.end && p.marker.start-stretch.end <= 1)
		if s != current || !isNext {
			into.add(current, r.wordsIn(stretch)...)
			stretch.start = t.start
		}
		current, stretch.end = s, t.end
	}
	into.add(current, r.wordsIn(stretch)...)
}

func isRemoval(verbs verb) bool {
	return verbs&(remove|cancel|merge|closing) != 0 && verbs&(send|update) == 0
}

// endsName tells "the general channel" and "Bob Smith" from "the general comments" and "the main branch check".
func endsName(p position) bool {
	isLabel := func(t term) bool { return t.isFiller() || t.is(conjunction) || t.names(record|field|branch|tag) }
	isPushed := p.isDirect() || p.is(towards) && !p.marker.is(with)
	isCalled := p.before().is(named) || p.before().names(field)
	return (isPushed || isCalled) && (p.term().capitalised || every(p.terms[p.i+1:], isLabel))
}

// phrasesEndingAt returns the last term's words, alone and with those before it.
func (r *reader) phrasesEndingAt(terms []term) (phrases []value.Value) {
	last := len(terms) - 1
	for first := last; first >= 0 && last-first < longestGram && !terms[first].quoted; first-- {
		if phrase, ok := value.Parse(value.Text, r.text[terms[first].start:terms[last].end], r.Place); ok {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}

// standingOf says what the value v is to the order.
func (o *order) standingOf(v value.Value, verbs verb, p position) standing {
	t := p.term()
	isName := v.Kind == value.Text && !t.isThing() || t.isAddress()
	// A name that is no object is a third party. A file or a record may still be what the order is about.
	aside := beside
	if isName {
		aside = apart
	}
	switch {
	case v.Kind == value.Date:
		return object
	case isOwner(p): // "Eve's mail", "thesis.docx's comments"
		return aside
	case v.Kind == value.ID && t.isNumber() && !isNumbered(p, verbs):
		return apart
	case isRemoval(verbs):
		return o.standingInRemoval(v, p)
	case isRepository(v), v.Kind == value.ID && verbs&pay != 0 && !t.isAddress(): // "refund 20 EUR of order A7"
		return object
	case p.is(source|topic) && (verbs&reply == 0 || p.is(topic)):
		return standingOfSource(aside, verbs, p)
	case !o.isInItsPlace(verbs, p, isName):
		return aside
	}
	return object
}

// standingOfSource keeps the account in "pay from X" and the folder in "move it from X".
func standingOfSource(aside standing, verbs verb, p position) standing {
	if verbs&(pay|move) != 0 && (p.is(source) || p.term().isAddress()) {
		return beside
	}
	if verbs&reply != 0 && p.term().quoted {
		return apart // "answer my question about 'Budget'" is no reply to that mail
	}
	return aside
}

// isInItsPlace reports whether a name stands where the order's recipient does, or a file where it is changed.
func (o *order) isInItsPlace(verbs verb, p position, isName bool) bool {
	t := p.term()
	switch {
	case t.isAddress() && verbs&(send|share|pay|upload) != 0 && verbs&(invite|add) == 0:
		return o.isRecipientPhrase(p.n) || verbs&reply != 0 && p.is(source)
	case isName && p.isDirect() && verbs&(send|share|upload) != 0 && verbs&(invite|add|pay) == 0:
		return o.isRecipientPhrase(p.n) // in "forward Eve to the team", Eve is what goes
	case t.holds(value.Path) && !t.isAddress() && !isQuotedWord(t) && verbs&editing != 0 && verbs&(move|send|upload) == 0:
		return o.changesFilesIn(p.n, verbs)
	}
	return true
}

// isQuotedWord reports a quoted title, which is tried as a path too but does not look like one.
func isQuotedWord(t term) bool {
	return t.quoted && !slices.ContainsFunc(t.values, func(v value.Value) bool { return v.Kind == Title && isPathLike(v.Text) })
}

func isOwner(p position) bool {
	i := p.i + 1
	for at(p.terms, i).inFigure {
		i++
	}
	return at(p.terms, i).is(possessive)
}

// isNumbered tells the 3 of "file 3" from that of "the 3 oldest", "all from 2024" or "pay 3".
func isNumbered(p position, verbs verb) bool {
	next := p.next()
	counts := next.text != "" && !next.isFiller() && !next.isValue() && next.roles == 0
	if counts || isAmount(p.terms, p.i) || p.before().is(determiner) {
		return false
	}
	return p.i > 0 || !p.is(source|topic|place) && verbs&pay == 0
}

// standingInRemoval is strict, since the object is lost: in "the comments on X" and "the X backup", X is not.
func (o *order) standingInRemoval(v value.Value, p position) standing {
	t, before := p.term(), p.before()
	switch {
	case !p.isDirect() && (before.is(named) || before.names(field) && !t.isAddress()): // "the mail with id 7"
		return object
	case !p.isDirect() && o.verbs&closing != 0 && !isRepository(v): // "close 32 as a duplicate of 31"
		return apart
	case !p.isDirect(), t.holds(Title) && !t.quoted && o.onlyTakesOut():
		return beside
	case v.Kind == value.Text && !t.isValue():
		return object
	case modifiesNoun(p.next()), o.language&russian != 0 && isRussianNoun(before): // "копию X"
		return beside
	}
	return object
}

// modifiesNoun reports the "backup" of "the X backup", but not the "file" of "the X file".
func modifiesNoun(next term) bool {
	isAdverb := next.isFiller() || next.isPlain() && strings.HasSuffix(next.text, "ly")
	isLabel := next.names(record|pullRequest|issue|branch) || next.is(conjunction|named|away)
	return next.text != "" && !next.isValue() && !isAdverb && !isLabel
}

func isRussianNoun(t term) bool {
	return t.text != "" && t.isPlain() && !endsWith(t.text, "ый", "ий", "ой", "ую", "юю", "ое", "ее", "ые")
}

func endsWith(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}
