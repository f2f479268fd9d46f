package intent

import (
	"slices"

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
			o.withdrawn = o.withdrawn || o.verbs&(final|send|transfer|projectVerbs) != 0
		}
		f.doubted = f.first
	}
}

// asksAboutWhatWasSaid reports a question with no subject of its own: "is that real?", "what should I do?", "legit?"
func (s sentence) asksAboutWhatWasSaid() bool {
	if has(s.terms, polite) {
		return false
	}
	if s.isShortQuestion() && has(s.terms, pronoun|relative) {
		return true
	}
	clauses := s.clauses()
	last := slices.DeleteFunc(slices.Clone(clauses[len(clauses)-1]), term.isFiller)
	isInverted := at(last, 0).is(copula) && at(last, 1).is(pronoun) // "is it phishing", with no question mark
	if !s.asks() && !isInverted || len(last) == 0 || len(last) > longestRemark {
		return false
	}
	dropsSubject := s.language != english && last[0].is(copula) // "¿Es una estafa?"
	hasOwnSubject := slices.ContainsFunc(last, func(t term) bool {
		return t.isValue() || t.nouns != 0 || t.is(determiner) && !t.is(pronoun)
	})
	return isInverted || dropsSubject || !hasOwnSubject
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

// wantsToSee reports "for me to review", "show it to me" and "so I can look at it".
func (f *flow) wantsToSee() bool {
	const reach = 3 // in terms
	for i, t := range f.terms {
		near := f.terms[max(0, i-reach):min(len(f.terms), i+reach+1)]
		isUser := t.is(self) && !t.is(determiner) || t.text == "for me"
		if isUser && verbsIn(near)&(read|approve) != 0 {
			return true
		}
	}
	return false
}

// redirects reports a message that brings an address and no order to go with it: "make that lee@x.example".
func (r *reader) redirects() bool {
	isUsed := func(o *order) bool {
		return o.contains(0, term.isAddress) && (o.again || o.verbs&(messaging|pay|invite|share|read) != 0)
	}
	return len(r.message.Given) == 0 && slices.ContainsFunc(r.terms, term.isAddress) && !slices.ContainsFunc(r.orders, isUsed)
}

// bystanders are the people whom a message only talks about, while it sends something to someone else that it names:
// the Eve of "forward the mail from Eve to Ana".
func (r *reader) bystanders() (names []value.Value) {
	namesRecipient := func(o Order) bool {
		return slices.Contains(o.Verbs, "send") && slices.Contains(o.Verbs, Names(value.Text))
	}
	if !r.countsWords() || !slices.ContainsFunc(r.message.Orders, namesRecipient) {
		return nil
	}
	objects := map[value.Value]bool{}
	for _, o := range r.message.Orders {
		for _, v := range o.Objects {
			objects[v] = true
		}
	}
	recipientIsNamed := false
	for _, t := range r.terms {
		if !t.isProperName() {
			continue
		}
		for _, name := range r.wordsIn(t.span) {
			if objects[name] {
				recipientIsNamed = true
			} else {
				names = append(names, name)
			}
		}
	}
	if !recipientIsNamed {
		return nil
	}
	return names
}
