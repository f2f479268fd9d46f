package intent

import (
	"slices"

	"saidwho/internal/core/value"
)

// continuesOrder reads a clause that only adds objects: "and the draft too", "and 70 EUR to Bob".
func (f *flow) continuesOrder(c clause) bool {
	// "To Ana or Bob" leaves the choice open.
	isChoice := c.is(or) && !every(c.body, func(t term) bool { return t.holds(value.Date) })
	if f.last == nil || len(f.last.all) > longestList || isChoice || c.is(so|but) || !isListItem(c.body) {
		return false
	}
	more := f.phrasesOf(c.body, term{})
	if more.exception != nil {
		f.banning = f.ban(more.exception, 0)
	}
	if next := f.last.extend(more, f.listing); next != f.last {
		f.orders, f.last, f.giving = append(f.orders, next), next, next
	}
	if more.exception != nil {
		f.last = nil
	}
	return true
}

// isListItem reports words that name things and say nothing about them. "eve@x.test stole it" is no item.
func isListItem(body []term) bool {
	if len(body) == 0 || has(body, stating|subordinate|interrogative|condition|once|quoting|keep|shun) {
		return false
	}
	for i, t := range body {
		if isSubject(t, i) && mayBeVerb(at(body, i+1)) || t.is(subject|relative) && !t.is(pronoun|person|determiner) {
			return false
		}
	}
	first := body[0]
	return first.nouns != 0 || !first.isVerb() && (len(body) == 1 || !mayBeVerb(first))
}

// isSubject reports a term, at place i of its clause, that a statement could be about.
func isSubject(t term, i int) bool {
	return t.isAddress() || t.isThing() && !t.isNumber() || i == 0 && (t.isProperName() || t.is(subject))
}

func mayBeVerb(t term) bool {
	return t.text != "" && t.isPlain() && !t.capitalised && !t.isCurrency() || t.isWritingVerb() && t.nouns == 0
}

// takesList reports whether what follows a colon lists the order's objects, and is not the text of a message.
func (o *order) takesList() bool {
	if o.verbs&messaging != 0 {
		namesRecipient := o.contains(0, func(t term) bool { return t.isAddress() || t.isProperName() })
		last := at(o.lastPhrase().terms, len(o.lastPhrase().terms)-1)
		lacksAddressee := o.head.is(addresses) && !last.names(letter) && !last.is(pronoun)
		return !namesRecipient && (o.lastPhrase().is(towards) || lacksAddressee)
	}
	// "Delete these files:" lists them, and "delete all comments:" says where they are.
	direct := o.direct()
	pointsAhead := has(direct, pronoun|inline) && !mentions(direct, remark)
	announcesList := len(direct) == 0 || pointsAhead || mentions(direct, record) || o.verbs&remove == 0
	const listing = final | invite | share | install | run | merge | closing | archive | add
	return announcesList && o.verbs&listing != 0 && o.verbs&(edit|do) == 0 && !o.contains(0, term.isThing) &&
		!o.mention(document|anyGroup|heading) // "Add to the README:" brings the text to add
}

// extend adds a list's next item. One that brings a sum or a destination of its own starts an order of its own,
// so that in "50 to A and 9000 to B" each sum belongs to its payee.
func (o *order) extend(more phrases, isListed bool) *order {
	if len(more.all) == 0 {
		return o
	}
	item := &order{phrases: phrases{all: more.all}, head: o.head, verbs: o.verbs, language: o.language, tentative: o.tentative}
	startsDirect, hasDestination := more.all[0].isDirect(), len(more.all) > 1 && more.all[1].is(towards)
	hasSum := o.verbs&(pay|transfer|send) != 0 && len(item.amounts()) > 0
	isSecondSum := hasSum && len(o.amounts()) > 0
	switch {
	case isSecondSum && item.namesPayee(), hasSum && isListed:
		return item
	case isSecondSum: // "50 EUR and 70 EUR": we cannot tell whose it is
		return &order{}
	case startsDirect && hasDestination && o.lastPhrase().is(source|topic|towards):
		return item // "the mail from Bob, and the draft to Ana"
	case startsDirect && !hasSum:
		more.all[0].marker, more.all[0].isListed = o.lastPhrase().marker, true // "to Ana and Bob"
	}
	o.all = slices.Concat(o.all, more.all)
	return o
}

func (o *order) namesPayee() bool {
	return o.contains(0, func(t term) bool { return t.isAddress() || t.isPlain() || t.isThing() && !t.isNumber() })
}
