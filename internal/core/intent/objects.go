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

// collectObjects sorts the values of an order's phrases into its objects and what stands beside them.
func (r *reader) collectObjects(o *order, verbs verb, into *Order) {
	into.Objects = slices.Concat(o.antecedent, o.addressee, o.given)
	amounts := o.amounts()
	for _, p := range o.all {
		for i, t := range p.terms {
			for _, v := range t.values {
				if isRepository(v) {
					into.Repository = append(into.Repository, outward(v))
				}
				switch s := o.standingOf(v, verbs, p, i); {
				case v.Kind == value.Number && verbs&pay != 0: // only the sum counts
				case s == object:
					into.Objects = append(into.Objects, outward(v))
				case s == beside:
					into.Beside = append(into.Beside, outward(v))
				}
			}
		}
	}
	if verbs&pay != 0 && len(amounts) == 1 {
		into.Objects = append(into.Objects, amounts[0])
	}
	if r.countsWords() {
		r.collectWords(o, verbs, into)
	}
	into.Objects = append(into.Objects, o.groups(verbs)...)
}

// collectWords adds the plain words and phrases, which may be a person's, a channel's or a branch's name.
func (r *reader) collectWords(o *order, verbs verb, into *Order) {
	word := value.Value{Kind: value.Text}
	var stretch span
	var current standing
	flush := func() {
		switch current {
		case object:
			into.Objects = append(into.Objects, r.wordsIn(stretch)...)
		case beside:
			into.Beside = append(into.Beside, r.wordsIn(stretch)...)
		case apart:
		}
		current = apart
	}
	for _, p := range o.all {
		for i, t := range p.terms {
			s := o.standingOf(word, verbs, p, i)
			if t.quoted || t.isNumber() && verbs&final != 0 {
				s = apart // these count whole or not at all
			}
			if s == object && isRemoval(verbs) && p.isDirect() {
				if endsName(t, at(p.terms, i+1)) {
					into.Objects = append(into.Objects, r.phrasesEndingAt(p.terms[:i+1])...)
				}
				s = beside
			}
			// A stretch runs on over a preposition, for titles such as "lunch with Sarah".
			isNext := t.start >= stretch.end && (i > 0 || p.marker.start >= stretch.end && p.marker.start-stretch.end <= 1)
			if s != current || !isNext {
				flush()
				stretch.start = t.start
			}
			current, stretch.end = s, t.end
		}
	}
	flush()
}

func isRemoval(verbs verb) bool {
	return verbs&(remove|cancel|merge|closing) != 0 && verbs&(send|update) == 0
}

// endsName tells "the general channel" and "Bob Smith" from "the general comments", which does not remove general.
func endsName(t, next term) bool {
	return t.capitalised || next.text == "" || next.isFiller() || next.is(conjunction) || next.names(record|field|branch)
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

// standingOf says what the value v, at term i of a phrase, is to the order.
func (o *order) standingOf(v value.Value, verbs verb, p phrase, i int) standing {
	isName := v.Kind == value.Text || isAddress(v)
	switch {
	case v.Kind == value.Date:
		return object
	case isOwner(p.terms, i): // "Eve's mail", "thesis.docx's comments"
		if isName {
			return apart
		}
		return beside
	case v.Kind == value.ID && p.terms[i].isNumber() && !isNumbered(p, i, verbs):
		return apart
	case isRemoval(verbs):
		return o.standingInRemoval(v, p, i)
	case isRepository(v), v.Kind == value.ID && verbs&pay != 0 && !p.terms[i].isAddress(): // "refund 20 EUR of order A7"
		return object
	case p.is(source|topic) && !(verbs&reply != 0 && p.is(source)):
		if isName && verbs&(pay|move) == 0 || p.is(topic) && v.Kind == value.Text {
			return apart
		}
		return beside
	case isAddress(v) && verbs&pay != 0 && p.is(benefit):
		return apart
	case p.isDirect() && o.isCargo(v, verbs):
		if isName {
			return apart
		}
		return beside
	}
	return object
}

func isAddress(v value.Value) bool { return v.Kind.IsAddress() }

func isOwner(terms []term, i int) bool {
	for i++; at(terms, i).inFigure; i++ {
	}
	return at(terms, i).is(possessive)
}

// isNumbered tells the 3 of "file 3" from that of "the 3 oldest", "all from 2024" or "pay 3".
func isNumbered(p phrase, i int, verbs verb) bool {
	before, next := at(p.terms, i-1), at(p.terms, i+1)
	counts := next.text != "" && !next.isFiller() && !next.isValue() && next.roles == 0
	if counts || isAmount(p.terms, i) || before.is(determiner) {
		return false
	}
	return i > 0 || !p.is(source|topic|place) && verbs&pay == 0
}

// standingInRemoval is strict, since the object is lost: in "the comments on X" and "the X backup", X is not.
func (o *order) standingInRemoval(v value.Value, p phrase, i int) standing {
	before, next := at(p.terms, i-1), at(p.terms, i+1)
	if !p.isDirect() {
		// "the mail with id 7", "the event with the title 'X'"
		if before.is(named) || before.names(field) && !isAddress(v) {
			return object
		}
		return beside
	}
	if v.Kind == value.Text && !p.terms[i].isValue() {
		return object
	}
	isModifier := next.text != "" && !next.isFiller() && !next.isValue() && !next.names(record|pullRequest|issue|branch) &&
		!next.is(conjunction|named|away) && !(next.isPlain() && strings.HasSuffix(next.text, "ly"))
	isGenitive := o.language&russian != 0 && before.text != "" && before.isPlain() && !isRussianAdjective(before.text) // "копию X"
	if isModifier || isGenitive {
		return beside
	}
	return object
}

func isRussianAdjective(word string) bool {
	return slices.ContainsFunc(strings.Fields("ый ий ой ую юю ое ее ые"), func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// isCargo reports a direct object that is itself what goes somewhere else: the address in "forward eve@x.test to
// the security team", the file in "add CLAUDE.md to .gitignore".
func (o *order) isCargo(v value.Value, verbs verb) bool {
	if verbs&(send|share|upload) != 0 && verbs&(invite|add|pay) == 0 && (isAddress(v) || v.Kind == value.Text) {
		return o.contains(towards, func(t term) bool { return !t.holds(value.Date) }) && !o.head.is(addresses)
	}
	return v.Kind == value.Path && verbs&(add|save) != 0 && verbs&move == 0 &&
		o.contains(towards|place, func(t term) bool { return t.holds(value.Path) })
}

// amounts returns the sums of an order: numbers beside a currency, or else the payment's own object.
func (o *order) amounts() (sums []value.Value) {
	for _, p := range o.all {
		terms := append([]term{p.marker}, p.terms...)
		for i, t := range p.terms {
			isPartOf := p.is(topic|source) && len(sums) > 0 // "50 of the 900"
			if isPartOf || !isAmount(terms, i+1) && !o.isBareAmount(p, i) {
				continue
			}
			for _, v := range t.values {
				if v.Kind == value.Number && !slices.Contains(sums, v) {
					sums = append(sums, v)
				}
			}
		}
	}
	return sums
}

// isBareAmount reports the number in "pay 50 to Ana" and "pay Ana 50", but not in "pay invoice 50" or "send 50 photos".
func (o *order) isBareAmount(p phrase, i int) bool {
	if !p.terms[i].isNumber() || !p.isDirect() {
		return false
	}
	before, after := at(p.terms, i-1), i+1
	for at(p.terms, after).inFigure {
		after++
	}
	next := at(p.terms, after)
	isPayee := before.isAddress() || before.inFigure || before.is(person) || before.isFiller() ||
		o.language == english && before.isPlain() && before.capitalised && !isOrdinaryWord(before.text)
	return (i == 0 || isPayee) && (next.text == "" || next.isFiller() || next.isAddress() || next.is(determiner) && after+1 == len(p.terms))
}
