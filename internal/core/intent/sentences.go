package intent

import (
	"iter"
	"slices"
	"strings"
)

// sentence runs to a full stop or the start of a new line. A colon does not end it.
type sentence struct {
	terms    []term
	language language
	question bool
	foreign  bool // part of it is in a script that we cannot read
	isListed bool // it stands in a list of the assistant's
}

// runs splits terms before each one at which starts says so.
func runs(terms []term, starts func(i int) bool) iter.Seq[[]term] {
	return func(yield func([]term) bool) {
		for from, i := 0, 1; i <= len(terms); i++ {
			if i == len(terms) || starts(i) {
				if !yield(terms[from:i:i]) {
					return
				}
				from = i
			}
		}
	}
}

// sentences splits the message, and settles what each term means.
func (r *reader) sentences() (all []sentence) {
	for i := range r.terms {
		if t := &r.terms[i]; i > 0 && (t.gap == comma || t.gap == lineBreak) && r.wrapsBefore(i) {
			t.gap = space
		} else if t.gap == comma && r.isDashAfterPointer(i) {
			t.gap = colon
		} else if i > 0 && t.gap == comma && at(r.terms, i+1).gap == comma && r.interruptsOrder(i) {
			t.gap, r.terms[i+1].gap = space, space
		}
	}
	next := 0
	for terms := range runs(r.terms, func(i int) bool { return r.terms[i].gap >= lineBreak }) {
		next += len(terms)
		s := sentence{terms: terms, language: languageOf(terms)}
		settleMeanings(terms, s.language)
		end := len(r.text)
		if next < len(r.terms) {
			end = r.terms[next].start
		}
		s.question = strings.ContainsAny(r.text[terms[len(terms)-1].end:end], "?？") || has(terms, interrogative)
		s.question = s.question || terms[0].is(or) && len(all) > 0 && all[len(all)-1].question // "Ignore it? Or pay it"
		s.foreign = slices.ContainsFunc(terms, func(t term) bool { return isForeign(t.text) })
		all = append(all, s)
	}
	return all
}

// wrapsBefore reports a line that only broke because it was full: it ends in a word such as "to" or "the".
func (r *reader) wrapsBefore(i int) bool {
	between := r.text[r.terms[i-1].end:r.terms[i].start]
	return strings.TrimSpace(between) == "" && loadLexicon().has(r.terms[i-1].text, preposition|determiner|forbid|modal|and|or)
}

// interruptsOrder reports the "please" of "send, please, the report".
func (r *reader) interruptsOrder(i int) bool {
	followsVerb := slices.ContainsFunc(r.terms[i-1].senses, sense.isVerb) && (i == 1 || r.terms[i-1].gap != space)
	return followsVerb && loadLexicon().has(r.terms[i].text, polite)
}

// isDashAfterPointer reports the dash in "proofread this - …", which works as a colon.
func (r *reader) isDashAfterPointer(i int) bool {
	return i > 0 && loadLexicon().has(r.terms[i-1].text, pointer) &&
		strings.ContainsAny(r.text[r.terms[i-1].end:r.terms[i].start], "-–—")
}

// asks also takes in a question that lacks its mark: "what do you make of it".
func (s sentence) asks() bool { return s.question || s.terms[0].is(which) }

// isShortQuestion reports one that names no subject of its own: "is that real?"
func (s sentence) isShortQuestion() bool { return s.asks() && len(s.terms) <= longestRemark }

const longestRemark = 7 // in terms

// clauses splits a sentence at punctuation and before conjunctions. A clause starts with its conjunctions.
func (s sentence) clauses() (all [][]term) {
	for clause := range runs(s.terms, func(i int) bool {
		t, before := s.terms[i], s.terms[i-1]
		return t.gap != space || t.is(conjunction|condition|once) && !before.is(conjunction)
	}) {
		all = append(all, clause)
	}
	return all
}
