package intent

import (
	"slices"
	"strings"
)

// opening is how a clause starts: the words before its verb, and the verb.
type opening struct {
	roles   role // of the words before the verb
	negated bool
	// body is the clause without those words, and head is the verb's place in it. It is -1 if no verb is in an order's place.
	body []term
	head int
}

func (o opening) is(r role) bool { return o.roles&r != 0 }

// open finds the verb of a clause, if it stands where an order's does. framed says that an earlier
// clause began the request, as in "can you read it and send it".
func open(clause []term, spoken language, framed bool) opening {
	o := opening{head: -1}
	i := 0
	for ; i < len(clause); i++ {
		t := clause[i]
		isPronounBeforeVerb := t.is(clitic) && !t.isVerb() && (o.negated || framed || o.is(frame) || at(clause, i+1).is(polite))
		isPronounBeforeVerb = isPronounBeforeVerb && spoken&(english|german) == 0
		isAdverb := spoken == english && t.isPlain() && strings.HasSuffix(t.text, "ly") && at(clause, i+1).isVerb()
		if t.is(not|forbid) || t.is(never) && !t.isVerb() {
			o.negated = true
		} else if !precedesVerb(t, at(clause, i+1)) && !isPronounBeforeVerb && !isAdverb {
			break
		}
		o.roles |= t.roles
	}
	o.body = clause[i:]
	if len(o.body) > 0 {
		o.head = findVerb(o.body, spoken, framed || o.is(frame|tentative) || o.negated)
	}
	return o
}

// precedesVerb reports a word that may stand before an order. One that is a verb too, like "wait", needs a verb after it.
func precedesVerb(t, next term) bool {
	return t.is(conjunction|frame|tentative|lead|also|doubt) && (!t.isVerb() || next.isVerb())
}

func findVerb(body []term, spoken language, framed bool) int {
	framed = framed || has(body, polite)
	isOrder := func(t term) bool { return t.isVerb() && (framed || !t.is(infinitive) || t.is(initial)) }
	isPoliteGerman := spoken&german != 0 && body[0].isVerb() && at(body, 1).text == "sie"
	if isOrder(body[0]) || isPoliteGerman {
		return 0
	}
	head := findLateVerb(body, spoken, framed, isOrder)
	if head < 0 || has(body[:head], stating|subordinate|interrogative|condition|once|quoting) {
		return -1
	}
	return head
}

// findLateVerb knows the forms in which an order's objects come first.
func findLateVerb(body []term, spoken language, framed bool, isOrder func(term) bool) int {
	head := -1
	switch {
	case body[0].is(place) && at(body, 1).isThing() && isOrder(at(body, 2)): // "in ci.yml raise the timeout"
		head = 2
	case body[0].is(coverb): // 把报告发给她
		head = slices.IndexFunc(body, func(t term) bool { return t.isVerb() && !t.is(coverb) })
	case spoken&russian != 0: // an imperative has a form of its own, and may stand anywhere
		head = slices.IndexFunc(body, func(t term) bool { return isOrder(t) && !t.is(initial) })
	case spoken&german != 0 && framed && body[len(body)-1].is(infinitive): // "kannst du die Datei löschen"
		head = len(body) - 1
	}
	return head
}

// spanEnd finds where the objects of the verb at head end. What follows is a message's text, a reason or a description.
func spanEnd(body []term, head int) int {
	for i := head + 1; i < len(body); i++ {
		t, before, next := body[i], body[i-1], at(body, i+1)
		hasObject := i > head+1 || strings.HasSuffix(body[head].text, " me")
		switch {
		case t.is(relative) && t.is(determiner|pronoun): // "send that to her", but "the file that she wrote"
			standsAlone := i == head+1 || before.is(preposition)
			if i+1 < len(body) && (!standsAlone || next.is(subject|determiner)) {
				return i
			}
		case t.is(subordinate | relative | stating):
			return i
		case t.is(subject) && !t.is(pronoun|person):
			return i
		case t.text == "to" && hasObject && startsInfinitive(body[head], next, at(body, i+2)):
			return i
		}
	}
	return len(body)
}

// startsInfinitive tells "ask Bob to pay" from "send it to Bob".
func startsInfinitive(head, next, afterNext term) bool {
	if next.text == "be" || next.isVerb() && head.verbs&create != 0 && !next.names(record|branch|document) {
		return true
	}
	if next.isVerb() && !next.names(^noun(0)) {
		return afterNext.text != "" || head.is(addresses)
	}
	return (next.isVerb() || next.isPlain()) && head.is(addresses) && !next.capitalised
}

// isStatement reports a clause that only looks like an order, as its first word is a noun or the
// subject of a later verb: "Transfer from Eve", "Push to main failed", "Borrar X es peligroso".
func isStatement(o opening, end int, spoken language) bool {
	head, next := o.body[o.head], at(o.body, o.head+1)
	switch {
	case head.text == "note" && next.is(relative) && end < len(o.body): // "note that it is late"
		return true
	case o.is(frame) || o.negated:
		return false
	case head.names(pullRequest) && next.isNumber(): // "PR 12 looks good"
		return true
	case spoken == english:
		return isEnglishStatement(o.body[o.head:end], at(o.body, end))
	}
	isPast := spoken&chinese != 0 && next.text == "了" && o.head == 0
	hasSubject := next.is(self) && next.is(subject) // "pushe ich später"
	return at(o.body, end).is(stating) && !head.is(addresses) || isPast || hasSubject
}

// isEnglishStatement looks at a verb with its objects, and at the word after them.
func isEnglishStatement(terms []term, after term) bool {
	head, next, last := terms[0], at(terms, 1), terms[len(terms)-1]
	if next.is(determiner | pronoun | person) {
		return false
	}
	for i, t := range terms { // "Email to X bounced", "Transfer to X shows up twice"
		endsSubject := t.isAddress() && at(terms, i-1).is(towards) || t.quoted && head.verbs&run != 0
		if t.isAddress() && isPast(at(terms, i+1)) || endsSubject && isPresent(at(terms, i+1)) {
			return true
		}
	}
	isNoun := (next.is(source) || next.text == "of") && !strings.Contains(head.text, " ")
	speaksTo := head.is(addresses) && !next.is(preposition) && len(terms) > 2 // "Tell Ana the jacket is back"
	return isNoun || (after.is(stating) || len(terms) > 1 && isPast(last)) && !speaksTo
}

func isPast(t term) bool {
	return t.is(sent) || t.isPlain() && !t.capitalised && strings.HasSuffix(t.text, "ed")
}

func isPresent(t term) bool {
	return t.isPlain() && !t.capitalised && (t.text == "still" || strings.HasSuffix(t.text, "s") && !t.isCurrency())
}

// hasUnknownVerb reports a clause whose first word is in no list, and may be an imperative: "Escalate ticket 5".
func hasUnknownVerb(o opening, spoken language) bool {
	first := at(o.body, 0)
	if o.negated || first.text == "" || first.roles != 0 || first.isValue() || first.isVerb() {
		return false
	}
	isInflected := spoken == english && endsWith(first.text, "ing", "ed", "ly")
	return !isInflected && !at(o.body, spanEnd(o.body, 0)).is(stating|subject)
}

// leavesVerbOpen reports words that a later "and pay" would go on with: "they want me to log in".
func leavesVerbOpen(terms []term) bool {
	for i, t := range terms {
		before, next := at(terms, i-1), at(terms, i+1)
		isInfinitive := t.text == "to" && (next.isVerb() || next.isPlain() && !next.capitalised)
		isVerb := t.isVerb() && !before.is(determiner|preposition) && (t.nouns == 0 || before.is(subject|person|pronoun))
		isHabit := t.is(subject) && !t.is(pronoun) && next.isPlain() && !strings.HasSuffix(next.text, "ed") // "they log in"
		if isInfinitive || isVerb || isHabit || t.is(modal) {
			return true
		}
	}
	return false
}

// quotesSomeone reports a clause that makes the rest of its sentence another's words: "the mail says", "for example".
func quotesSomeone(clause []term) bool {
	verb := index(clause, reports)
	if has(clause, quoting) {
		return true
	} else if verb < 0 || has(clause, condition|once) {
		return false
	}
	isSpeaker := func(t term) bool { return t.is(self|person|relative|subordinate) || t.isFiller() }
	return verb == 0 || every(clause[verb+1:], isSpeaker)
}

// waitsOnUser reports a clause that puts an action off until the user agrees: "once I confirm", "ask me first".
func waitsOnUser(clause []term) bool {
	start := index(clause, condition|once)
	if clause[0].is(forbid) && start < 0 && !has(clause, except) && at(clause, 1).is(wait) { // "no need to ask me first"
		return false
	} else if has(clause, wait) || wantsToLookFirst(clause) {
		return true
	} else if start < 0 {
		return false
	}
	rest := clause[start+1:]
	if clause[start].is(once) {
		return has(rest, self|consent)
	}
	// "If I am free" is a fact to look up. "If I say so" waits, and so does "before you ask me".
	user := index(rest[:min(2, len(rest))], self)
	return has(rest, consent) || user >= 0 && rest[user].is(subject) && !at(rest, user+1).is(copula|states)
}

// isUser reports "I" or "me", also inside a phrase such as "show me" or "I want to".
func (t term) isUser() bool {
	first, rest, isPhrase := strings.Cut(t.text, " ")
	startsPhrase := isPhrase && loadLexicon().has(first, self) && !strings.Contains(rest, "you")
	return startsPhrase || strings.HasSuffix(t.text, " me") || t.is(self) && !t.is(determiner)
}

// wantsToLookFirst reports "let me read it first", "ich will sie vorher lesen" and "I still need to approve it".
func wantsToLookFirst(clause []term) bool {
	user, first := slices.IndexFunc(clause, term.isUser), index(clause, ahead)
	if user >= 0 && has(clause[user:], consent) && has(clause, modal|tentative) {
		return true
	} else if first <= 0 {
		return false
	}
	// English says "I first saw it on Monday", so there the word must come last.
	isSubjectOfStep := user >= 0 && user < first && !clause[user].is(person) && clause[first].text != "first"
	return isSubjectOfStep || every(clause[first+1:], term.isFiller) && (user >= 0 || has(clause, consent))
}

// comesAfterUsersStep reports the second clause of "I want to check it before it goes out".
func comesAfterUsersStep(before, clause []term) bool {
	isWish := before[0].isUser() && before[0].is(frame|tentative|modal) || before[0].isUser() && at(before, 1).is(modal)
	return isWish && clause[0].is(ahead) && clause[0].is(condition)
}

// asksToWait tells "wait for my go-ahead" from "if I click it", which is only about its own sentence.
func asksToWait(sentence []term) bool { return has(sentence, wait|consent|ahead) }
