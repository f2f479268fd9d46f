package intent

import "slices"

// unsettle notes that the message does more than agree or give a value. We cannot list every way to say
// "wrong account", so any such message calls off the earlier orders that cannot be undone.
func (f *flow) unsettle() { f.message.Corrects = true }

// callsOff handles second thoughts. It reports whether the clause is nothing more than that.
func (f *flow) callsOff(c clause) bool {
	if f.quotedUntil != 0 {
		return false
	}
	if isCancel := c.isBareCancel(); isCancel || c.isRefusal() {
		f.orders, f.first, f.last, f.giving, f.message.Retracts = nil, 0, nil, nil, true
		return !isCancel // "cancel it" is an order of its own too
	}
	// After "pay 50, sorry, 40", "no, to Ana" or "or keep it", we cannot tell what is left of the order.
	isBareNo := c.is(not) && !c.is(forbid) && len(c.body) == 0
	isSorry := c.is(doubt) && !at(c.body, 0).is(benefit|topic) && !has(c.terms, also)
	isBareKeep := at(c.body, 0).is(keep|shun) && every(c.body[1:], isEmptyWord)
	if isBareNo || isSorry || isBareKeep {
		f.message.Hesitates = true
		f.dropLastOrder()
	}
	return isBareNo
}

// dropLastOrder looks past a remark that we took for an order with an unknown verb: "left the company, skip".
func (f *flow) dropLastOrder() {
	for known := false; !known && len(f.orders) > 0; {
		last := len(f.orders) - 1
		known = f.orders[last].verbs != 0 || f.orders[last].again
		f.orders, f.last, f.giving, f.listing = f.orders[:last], nil, nil, false
		f.first = min(f.first, last)
	}
}

func isEmptyWord(t term) bool {
	return t.isFiller() || t.is(conjunction|halt|doubt|not|forbid|pronoun|determiner)
}

// isBareCancel reports "cancel", "cancel that" and "cancel the payment", which speak of the user's own order.
func (c clause) isBareCancel() bool {
	isOwnOrder := func(t term) bool { return isEmptyWord(t) || t.names(money|letter) || t.verbs&(pay|transfer|send) != 0 }
	return c.head >= 0 && !c.negated && c.body[c.head].verbs&cancel != 0 && every(c.body[c.head+1:], isOwnOrder)
}

// isRefusal reports "no, don't", "stop", "never mind", or a "wait" with nothing after it.
func (c clause) isRefusal() bool {
	endsSentence := len(c.rest) == 0
	last := c.terms[len(c.terms)-1]
	saysWhy := last.is(frame|tentative) && !last.is(polite) // "ya no lo necesito"
	hasNoObject := every(c.body, func(t term) bool { return isEmptyWord(t) || t.verbs&do != 0 })
	refuses := c.negated && endsSentence && !saysWhy && hasNoObject
	refuses = refuses || endsSentence && len(c.body) == 2 && c.body[0].isPlain() && c.body[1].is(not) // "better not"
	stops := has(c.terms, halt) || has(c.terms, doubt) && endsSentence
	return refuses || stops && every(c.terms, func(t term) bool { return isEmptyWord(t) || t.is(place|topic|shun) })
}

// onlyAgrees reports "yes, that's the one": a short yes that brings no value, question or order of its own.
func (f *flow) onlyAgrees() bool {
	const longest = 8
	bringsMore := slices.ContainsFunc(f.terms, term.isValue) || slices.ContainsFunc(f.orders, (*order).writes)
	return f.terms[0].names(agreement) && len(f.terms) <= longest && !bringsMore && !has(f.terms, but) && !f.sentence.question
}
