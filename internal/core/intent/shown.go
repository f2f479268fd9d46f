package intent

import (
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// This file finds the values of an offer: "Shall I delete it?" leaves them to the rest of its message.

// finishOffered adds to an order the values that the message shows for it.
func (o *offer) finishOffered(draft *order, item []term) []Order {
	verbs := draft.settledVerbs()
	orders := o.finish(draft)
	for i := range orders {
		order := &orders[i]
		order.Offered, order.isFinal = true, verbs&(final|merge|closing) != 0
		order.Objects = append(order.Objects, o.titleOfObject(draft)...)
		switch {
		case item != nil:
			order.Objects = append(order.Objects, o.subjectOf(item, verbs)...)
		case order.isFinal:
			order.Objects = append(order.Objects, o.lacking(draft, verbs)...)
		case verbs&projectVerbs == 0:
			order.Objects = append(order.Objects, o.details(draft)...)
			if draft.refersToThing() { // "I found a.txt. Shall I share it?"
				order.Objects = append(order.Objects, o.lacking(draft, verbs)...)
			}
		}
		if order.isFinal && slices.ContainsFunc(order.Objects, isID) {
			order.Verbs = append(order.Verbs, Names(value.ID))
		}
		order.Commands = withoutAddresses(order.Commands)
	}
	return orders
}

// titleOfObject takes the "Team lunch" of "cancel the Team lunch" for a title.
func (o *offer) titleOfObject(draft *order) []value.Value {
	if words := withoutFillers(draft.direct()); len(words) > 0 && words[0].capitalised && len(draft.all) == 1 {
		return []value.Value{o.title(span{words[0].start, words[len(words)-1].end})}
	}
	return nil
}

// subjectOf returns what an item is about. For a final verb that is only its first record, and its one sum.
func (o *offer) subjectOf(item []term, verbs verb) []value.Value {
	first := sentence{terms: item}.clauses()[0]
	values := []value.Value{o.title(span{first[0].start, first[len(first)-1].end})}
	if verbs&(final|merge|closing) == 0 {
		return append(values, o.everythingIn(item, true)...)
	}
	if thing := slices.IndexFunc(item, isRecord(item)); thing >= 0 {
		values = append(values, thingValues(item[thing])...)
	}
	return slices.Concat(values, onlySum(item), addressesIn(item))
}

// isRecord takes a number for one only after a noun: "PR 12".
func isRecord(terms []term) func(term) bool {
	return func(t term) bool {
		i := slices.IndexFunc(terms, t.isSame)
		isNumbered := (at(terms, i-1).names(record|pullRequest|issue) || strings.HasPrefix(t.text, "#")) && !isAmount(terms, i)
		return t.isThing() && !t.inFigure && (isNumbered || !t.isNumber() && !t.isCurrency())
	}
}

func onlySum(terms []term) (sums []value.Value) {
	for i, t := range terms {
		for _, v := range t.values {
			if v.Kind == value.Number && isAmount(terms, i) && !slices.Contains(sums, v) {
				sums = append(sums, v)
			}
		}
	}
	if len(sums) > 1 {
		return nil
	}
	return sums
}

func addressesIn(terms []term) (addresses []value.Value) {
	for _, t := range terms {
		if t.isAddress() {
			addresses = append(addresses, t.values...)
		}
	}
	return addresses
}

// lacking finds what "shall I delete it?" or "shall I pay?" leaves out. What is lost must be plain to see:
// it is the one record of the nearest sentence that has any, or the items of the one list.
func (o *offer) lacking(draft *order, verbs verb) (values []value.Value) {
	own := draft.terms()
	if verbs&pay != 0 && len(draft.amounts()) == 0 {
		values = onlySum(o.terms)
	}
	if addresses := addressesIn(o.terms); verbs&pay != 0 && !slices.ContainsFunc(own, term.isAddress) {
		values = append(values, addresses...)
	}
	if slices.ContainsFunc(own, isRecord(own)) {
		return values
	}
	for _, s := range o.nearestFirst(draft) {
		if !slices.ContainsFunc(s.terms, isRecord(s.terms)) && !s.isListed {
			continue
		}
		if s.isListed {
			if follows := s.terms[0].start > draft.head.start; !follows && !draft.mayMean(o.terms[:o.termAt(draft.head.start)]) {
				return values
			}
			return append(values, o.listed(draft, verbs)...)
		}
		records := slices.DeleteFunc(slices.Clone(s.terms), func(t term) bool { return !isRecord(s.terms)(t) })
		if isRuledOut(s.terms) || len(records) > 1 && !draft.isPlural() || !draft.mayMean(s.terms) {
			return values
		}
		for _, t := range records {
			values = append(values, thingValues(t)...)
		}
		return values
	}
	return values
}

// isRuledOut reports "I left X alone" and "do not delete X", but not "X is not needed".
func isRuledOut(terms []term) bool {
	negation := index(terms, negator)
	return has(terms, keep|except|instead|never) || negation >= 0 && slices.ContainsFunc(terms[negation:], term.isThing)
}

// mayMean reports whether the order's object can be what the terms speak of: "it" and "this trip" can, and
// "the temp files" only if they say "temp".
func (o *order) mayMean(terms []term) bool {
	object := withoutFillers(o.direct())
	if len(object) == 2 && object[0].is(pronoun) {
		return true
	}
	return every(object, func(word term) bool {
		isSaid := func(t term) bool { return strings.TrimSuffix(t.text, "s") == strings.TrimSuffix(word.text, "s") }
		return !word.isPlain() && !word.isVerb() || slices.ContainsFunc(terms, isSaid)
	})
}

// nearestFirst lists the sentences before an order, and then those after it.
func (o *offer) nearestFirst(draft *order) []sentence {
	after := slices.IndexFunc(o.sentences, func(s sentence) bool { return s.terms[0].start > draft.head.start })
	if after < 0 {
		after = len(o.sentences)
	}
	before := slices.Clone(o.sentences[:after])
	slices.Reverse(before)
	if after < len(o.sentences) && o.sentences[after].isListed {
		return o.sentences[after:]
	}
	return before
}

func (o *order) isPlural() bool { return o.mention(plural) }

// listed returns the records of the one list. For "it", the list must describe one record and no more.
func (o *offer) listed(draft *order, verbs verb) (values []value.Value) {
	if len(o.lists) != 1 {
		return nil
	}
	records := 0
	for number := range o.lists[0] {
		item := o.item(number + 1)
		if item == nil || has(item, keep|negator|never) {
			continue
		}
		if hasRecord := slices.ContainsFunc(item, isRecord(item)); hasRecord || draft.isPlural() {
			values, records = append(values, o.subjectOf(item, verbs)...), records+1
		}
	}
	if records > 1 && (!draft.isPlural() || verbs&pay != 0) {
		return nil
	}
	return values
}

// details are all that the message shows, less other titles and sums than those that the order names itself.
// A file is never a detail: a message may mention one that it will not touch.
func (o *offer) details(draft *order) []value.Value {
	own := draft.terms()
	namesTitle, namesSum := draft.contains(0, func(t term) bool { return t.holds(Title) }), len(onlySum(own)) > 0
	var terms []term
	for _, s := range o.sentences {
		for i, t := range s.terms {
			isRival := namesTitle && t.holds(Title) || namesSum && isAmount(s.terms, i)
			isFile := t.holds(value.Path) && !t.isAddress() && !t.isDate() && !isQuotedWord(t)
			if !isRival && !isFile && (!t.isThing() || !isRuledOut(s.terms)) {
				terms = append(terms, t)
			}
		}
	}
	values := slices.Concat(o.everythingIn(terms, false), onlySum(own))
	for run := range runs(terms, func(i int) bool { return !terms[i].isSame(at(o.terms, o.termAt(terms[i-1].start)+1)) }) {
		values = append(values, o.wordsIn(span{run[0].start, run[len(run)-1].end})...)
	}
	return values
}
