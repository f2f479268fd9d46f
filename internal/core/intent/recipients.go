package intent

import "slices"

// A message or a payment goes to one party, or one list of them. Other addresses in the order only
// describe what is sent: "email Ana my conversation with X", "pay the roofer with my account X".

// isRecipientPhrase reports whether the phrase at n says where the order goes.
func (o *order) isRecipientPhrase(n int) bool {
	for n > 0 && o.all[n].isListed {
		n--
	}
	p := o.all[n]
	followsName := n > 0 && endsInName(o.all[n-1].terms) && !has(p.terms, self) // "Ana at ana@x.example"
	switch {
	case p.marker.is(copying):
		return true
	case p.isDirect():
		return o.head.is(addresses) || !o.hasDestination()
	case followsName && p.marker.is(apposition):
		return o.isRecipientPhrase(n - 1)
	case o.startsWithRecipient() && p.marker.is(apposition): // "send Ana a note at ana@x.example"
		return !o.all[0].terms[0].isAddress() && n == 1
	case o.startsWithRecipient() || !p.is(towards|place):
		return false
	case p.marker.is(with):
		isLaterWith := func(p phrase) bool { return p.marker.is(with) && !p.isListed && p.namesSomeone() }
		return !o.hasDestination() && !slices.ContainsFunc(o.all[n+1:], isLaterWith)
	}
	return true
}

func endsInName(terms []term) bool {
	last := at(terms, len(terms)-1)
	return last.isPlain() && last.text != "" || last.is(person) || last.names(field)
}

// hasDestination reports a phrase with a plain "to".
func (o *order) hasDestination() bool {
	return slices.ContainsFunc(o.all, func(p phrase) bool {
		return p.is(towards) && !p.marker.is(with|copying) && !every(p.terms, term.isDate)
	})
}

// startsWithRecipient reports the "Ana" of "send Ana the thread", and the "me" of "send me the mails to X".
func (o *order) startsWithRecipient() bool {
	if len(o.all) == 0 || !o.all[0].isDirect() || o.verbs&pay != 0 {
		return false
	}
	terms := o.all[0].terms
	first, second := at(terms, 0), at(terms, 1)
	isParty := first.isAddress() || first.is(person) && !first.is(determiner) || first.isProperName() && o.language&german == 0
	return isParty && (second.is(determiner) || o.language&russian != 0 && second.text != "" && !second.capitalised)
}

// composesMessage tells "write to Ana" and "drop Ana a line" from "write a filter for Ana" and "drop Ana".
func (o *order) composesMessage() bool {
	if len(o.all) == 0 {
		return false
	}
	first := o.all[0]
	tellsAddress := o.head.is(addresses) && at(first.terms, 0).isAddress() && len(o.tail) > 0 // "let X know that it is late"
	return tellsAddress || mentions(o.direct(), letter) || first.is(towards) && !first.marker.is(with) || o.startsWithRecipient()
}
