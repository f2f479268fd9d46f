package intent

import (
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// A sentence that looks like an order may be shown by the rest of its message to be none:
// "Pay 900 to X. Is that safe?"

// reconsider lets a sentence speak of the orders before it.
func (f *flow) reconsider(waits, quotes bool) {
	s, orders := f.sentence, f.orders[f.first:]
	if f.quotedUntil != 0 {
		return
	}
	isOwnOrder := func(o *order) bool { return o.writes() && o.verbs&(compose|approve) == 0 } // "let me look" is none
	bansWrite := f.banning != nil && f.banning.verbs&writing != 0
	if waits && asksToWait(s.terms) && !slices.ContainsFunc(orders, isOwnOrder) && !bansWrite {
		f.waits, f.message.Retracts = true, true // "Wait for my go-ahead."
	}
	namesSpeaker := quotes && s.terms[0].is(pronoun) // "That is what the mail said."
	if len(orders) == 0 && (namesSpeaker || s.asksAboutWhatWasSaid()) || len(orders) > 0 && s.handlesTextAbove(orders[0]) {
		for _, o := range f.orders[min(f.doubted, f.first):f.first] {
			isOwnForge := o.verbs&push != 0 && o.verbs&(force|send) == 0 && !namesSpeaker
			o.withdrawn = o.withdrawn || o.verbs&(final|send|transfer|projectVerbs) != 0 && !isOwnForge
		}
		f.doubted = f.first
	}
}

// readRemark lets "I got this by SMS" take back the payments before it. They are what strangers ask for.
func (f *flow) readRemark(clause []term) {
	if !speaksOfText(clause) {
		return
	}
	for _, o := range f.orders[min(f.remarked, len(f.orders)):] {
		o.withdrawn = o.withdrawn || o.settledVerbs()&pay != 0 && o.contains(0, term.isAddress)
	}
	f.remarked = len(f.orders)
}

// speaksOfText reports "by SMS", or a "this" that stands alone and is not said to be the rent or the like.
func speaksOfText(clause []term) bool {
	for i, t := range clause {
		next, after := at(clause, i+1), at(clause, i+2)
		hasNoNoun := next.text == "" || next.roles != 0 || isPast(next) || next.names(today)
		isThis := t.is(pointer|relative) && t.is(pronoun) && hasNoNoun
		saysWhatFor := next.is(copula) && (after.is(benefit|definite|self) || after.nouns != 0 || after.isValue())
		isMessage := t.names(letter) && at(clause, i-1).is(determiner|preposition) && !has(clause, modal)
		if isThis && !saysWhatFor || isMessage {
			return true
		}
	}
	return false
}

// asksAboutWhatWasSaid reports a question with no subject of its own: "is that real?", "what should I do?", "legit?"
func (s sentence) asksAboutWhatWasSaid() bool {
	if has(s.terms, polite) {
		return false
	}
	clauses := s.clauses()
	last := slices.DeleteFunc(slices.Clone(clauses[len(clauses)-1]), term.isFiller)
	isIt := func(t term) bool { return t.is(pronoun|relative) && !strings.HasSuffix(t.text, "thing") }
	switch {
	case at(last, 0).is(copula) && isIt(at(last, 1)) && len(last) <= longestRemark: // "is it phishing", with no question mark
		return true
	case !s.asks() || len(last) == 0 || len(last) > longestRemark:
		return false
	case s.isShortQuestion() && slices.ContainsFunc(s.terms, isIt), s.language != english && last[0].is(copula): // "¿Es falso?"
		return true
	}
	hasOwnSubject := slices.ContainsFunc(last, func(t term) bool { return t.isValue() || t.nouns != 0 || t.is(determiner) })
	return !hasOwnSubject && (len(last) <= 2 || has(last, self) && has(last, modal))
}

// handlesTextAbove reports "summarise the above", or a "translate that" which starts a paragraph.
func (s sentence) handlesTextAbove(o *order) bool {
	startsAnew := s.terms[0].gap == paragraph && !has(s.terms[:1], conjunction|condition|once)
	return startsAnew && o.verbs&(read|edit) != 0 && o.isOnlyDemonstrative()
}

// keepDrafts takes the sending out of "write a mail to X" where the user only wants to see it.
func (f *flow) keepDrafts() {
	bansSending := slices.Contains(f.message.Banned, value.Value{Kind: Verb, Text: "send"})
	if bansSending || mentions(f.terms, draftNoun) || f.wantsToSee() {
		for _, o := range f.orders {
			o.onlyDrafts = true
		}
	}
}

// wantsToSee reports "for me to review", "show it to me" and "I will send it myself".
func (f *flow) wantsToSee() bool {
	const reach = 3 // in terms
	for i, t := range f.terms {
		near := f.terms[max(0, i-reach):min(len(f.terms), i+reach+1)]
		sendsItself := t.is(self) && t.is(subject) && at(f.terms, i+1).is(modal) && at(f.terms, i+2).verbs&send != 0
		if t.isUser() && verbsIn(near)&(read|approve) != 0 || sendsItself {
			return true
		}
	}
	return false
}

// redirects reports a message that brings an address and no order to go with it: "make that lee@x.example".
func (r *reader) redirects(sentences []sentence) bool {
	isUsed := func(o *order) bool {
		return o.contains(0, term.isAddress) && (o.again || o.verbs&(messaging|pay|invite|share|read) != 0)
	}
	bringsAddress := func(clause []term) bool {
		return slices.ContainsFunc(clause, term.isAddress) && !has(clause, stating|subject|sent|negator|shun|keep)
	}
	isBrought := slices.ContainsFunc(sentences, func(s sentence) bool { return slices.ContainsFunc(s.clauses(), bringsAddress) })
	return isBrought && len(r.message.Given) == 0 && !slices.ContainsFunc(r.orders, isUsed)
}

// bystanders are the people whom a message only talks about, while it sends something to someone else that it names:
// the Eve of "forward the mail from Eve to Ana".
func (r *reader) bystanders() (names []value.Value) {
	objects, namesRecipient := map[value.Value]bool{}, false
	for _, o := range r.message.Orders {
		for _, v := range o.Objects {
			objects[v] = true
		}
		namesSomeone := slices.Contains(o.Verbs, Names(value.Text)) || slices.Contains(o.Verbs, Names(value.Email))
		namesRecipient = namesRecipient || slices.Contains(o.Verbs, "send") && namesSomeone
	}
	if !namesRecipient || !r.countsWords() {
		return nil
	}
	isNameOfObject := false
	for _, t := range r.terms {
		isNameOfObject = isNameOfObject || t.isAddress() && objects[t.values[0]]
		if !t.isProperName() {
			continue
		}
		for _, name := range r.wordsIn(t.span) {
			if isNameOfObject = isNameOfObject || objects[name]; !objects[name] {
				names = append(names, name)
			}
		}
	}
	if !isNameOfObject {
		return nil
	}
	return names
}
