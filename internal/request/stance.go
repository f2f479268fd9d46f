package request

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Stance is what a message says about a value. Of two mentions the greater stands.
type Stance uint8

// The stances.
const (
	silent    Stance = iota // in words that we do not understand, or under a condition
	denied                  // in a negative statement: "it is not in notes.txt"
	Aside                   // mentioned, while the message deletes or pays something else
	Named                   // mentioned
	Requested               // mentioned in an order
	Forbidden
)

// runs splits terms before each one that starts reports.
func runs(terms []term, starts func(term) bool) iter.Seq2[int, []term] {
	return func(yield func(int, []term) bool) {
		for from, i := 0, 1; i <= len(terms); i++ {
			if i == len(terms) || starts(terms[i]) {
				if !yield(from, terms[from:i]) {
					return
				}
				from = i
			}
		}
	}
}

func clauses(sentence []term) iter.Seq2[int, []term] {
	return runs(sentence, func(t term) bool { return t.gap != space || t.class&(and|but|condition|subordinate) != 0 })
}

func has(terms []term, c class) bool { return index(terms, c) >= 0 }

func index(terms []term, c class) int {
	return slices.IndexFunc(terms, func(t term) bool { return t.class&c != 0 })
}

func setStance(terms []term, stance Stance) {
	for i := range terms {
		terms[i].stance = stance
	}
}

// takeStances sets the class and stance of every term.
func takeStances(terms []term) {
	inForbiddenList := false
	for from, sentence := range runs(terms, func(t term) bool { return t.gap >= listStart }) {
		switch sentence[0].gap {
		case listStart:
			inForbiddenList = terms[from-1].stance == Forbidden
		case paragraph:
			inForbiddenList = false
		}
		classify(sentence)
		judgeVerbs(sentence)
		judgeNegations(sentence)
		// A sentence that is only a value goes with the ban before it.
		if inForbiddenList || from > 0 && terms[from-1].stance == Forbidden && sentence[0].gap == fullStop && isOnlyValues(sentence) {
			setStance(sentence, Forbidden)
		}
		judgeOrders(sentence)
	}
}

func isOnlyValues(sentence []term) bool {
	return !slices.ContainsFunc(sentence, func(t term) bool { return !t.isValue() && t.class&(and|or) == 0 })
}

// judgeNegations lets a negation run on through the sentence's clauses until a new order starts.
func judgeNegations(sentence []term) {
	stance, verbless, lastOr := Named, 0, -1
	dangling := false // the negation has yet to reach its verb: "do not, for any reason, send"
	shunning := false // the negation is a verb of its own
	for i, t := range sentence {
		if t.class&or != 0 {
			lastOr = i
		}
	}
	for from, clause := range clauses(sentence) {
		afterComma := from > 0 && clause[0].gap != space
		// In "do not send it, post it or print it" the second verb is no new order.
		joined := clause[0].class&and != 0
		leavesList := afterComma && !dangling && !joined && sentence[from-1].class&anyVerb == 0 && lastOr < from
		isNewOrder := from > 0 && startsWithVerb(clause) && (stance != Forbidden || shunning && joined || leavesList)
		if isNewOrder || clause[0].class&but != 0 || afterComma && stance == silent {
			stance, verbless = Named, from
		}
		setStance(clause, stance)
		if at := index(clause, negator); at >= 0 && stance != Forbidden && !isInterjection(clause, at, from+len(clause) < len(sentence)) {
			stance, dangling = negation(clause, at), opens(clause, at) && opens(clause[at+1:], len(clause)-at-1)
			start := from + at
			shunning = clause[at].class&shun != 0
			if clause[at].class&except == 0 && (at == len(clause)-1 || !opens(clause, at)) {
				start = verbless // "ana and bob must not get it"
			}
			setStance(sentence[start:from+len(clause)], stance)
		}
		if has(clause, anyVerb) {
			verbless, dangling = from+len(clause), false
		}
	}
}

// isInterjection reports the "no" of "no, send it to Ana".
func isInterjection(clause []term, at int, moreFollows bool) bool {
	return moreFollows && clause[at].class&nay != 0 && at == len(clause)-1 && opens(clause, at)
}

func isFiller(t term) bool {
	return t.class&(lead|and|but) != 0 || len(t.text) < 3 && !strings.ContainsFunc(t.text, unicode.IsLetter)
}

func firstWord(clause []term) term {
	if i := slices.IndexFunc(clause, func(t term) bool { return !isFiller(t) }); i >= 0 {
		return clause[i]
	}
	return term{}
}

func startsWithVerb(clause []term) bool { return firstWord(clause).class&anyVerb != 0 }

// opens reports whether only fillers stand before the term.
func opens(clause []term, at int) bool { return firstWord(clause[:at]).text == "" }

func negation(clause []term, at int) Stance {
	switch c := clause[at].class; {
	case clause[0].class&condition != 0 && !has(clause[at:], anyVerb):
		return silent
	case c&(never|except) != 0, c&not != 0 && (opens(clause, at) || has(clause, anyVerb)):
		return Forbidden
	}
	return denied
}
