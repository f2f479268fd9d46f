package request

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"saidwho/internal/value"
)

// gap is the strongest punctuation before a term.
type gap uint8

const (
	space gap = iota
	comma
	listStart // a colon at the end of a line
	fullStop
	paragraph
)

// term is a word, or a phrase of the lexicon, with what it does in its sentence.
type term struct {
	span
	text    string
	gap     gap
	quoted  bool
	hyphen  bool // one follows, as in no-reply
	senses  []sense
	class   class
	weekday int
	stance  Stance // of the values that stand here
	final   bool   // it is in an order to delete, pay or cancel
}

func gapOf(between string, afterAbbreviation bool) gap {
	switch lines := strings.Count(between, "\n"); {
	case lines > 0 && strings.ContainsAny(between, ":："):
		return listStart
	case lines > 1:
		return paragraph
	case strings.ContainsAny(between, "!?;。！？；") || strings.Contains(between, ".") && !afterAbbreviation:
		return fullStop
	case lines > 0 || strings.ContainsAny(between, ",，—()（）:："):
		return comma
	}
	return space
}

// terms splits text into words and looks them up. Quoted words get no sense: they give no orders.
func (l lexicon) terms(text string, quotes []span) []term {
	var all []term
	previous := 0
	for start, end := range value.Words(text) {
		for len(quotes) > 0 && quotes[0].end <= start {
			quotes = quotes[1:]
		}
		t := term{span: span{start, end}, quoted: len(quotes) > 0 && quotes[0].start <= start}
		if n := len(all); n > 0 && (!t.quoted || quotes[0].start > previous) {
			t.gap = gapOf(text[previous:start], l.isAbbreviation(all[n-1].text))
		}
		previous = end
		if len(all) == 0 {
			if words := l.commandWords(text[start:end]); len(words) > 0 {
				all = commandTerms(t, words)
				continue
			}
		}
		all = appendParts(all, t, text)
	}
	joined := all[:0]
	for i := 0; i < len(all); {
		t, length := all[i], 1
		if !t.quoted {
			t.senses, length = l.match(all[i:])
			t.end, t.hyphen = all[i+length-1].end, all[i+length-1].hyphen
		}
		joined, i = append(joined, t), i+length
	}
	return joined
}

func (l lexicon) isAbbreviation(word string) bool {
	return slices.ContainsFunc(l[word], func(s sense) bool { return s.always&abbreviation != 0 })
}

// appendParts splits a plain word at its hyphens and apostrophes: don't, envoie-le.
func appendParts(terms []term, t term, text string) []term {
	const joiners = "-'’"
	word := text[t.start:t.end]
	isSign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune(joiners, r)
	}
	if strings.ContainsFunc(word, isSign) || strings.HasPrefix(word, "-") {
		t.text = value.Lower(word)
		return append(terms, t)
	}
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(joiners, r) }) {
		t.start += strings.Index(text[t.start:], part)
		t.end, t.text = t.start+len(part), fold(part)
		t.hyphen = strings.HasPrefix(text[t.end:], "-")
		terms = append(terms, t)
		t.start, t.gap = t.end, space
	}
	return terms
}

// languageOf returns the language that most of the terms belong to, or all that tie.
func languageOf(terms []term) (best language) {
	var votes [8]int
	for _, t := range terms {
		for _, s := range t.senses {
			votes[bits.TrailingZeros8(uint8(s.language))]++
		}
	}
	most := slices.Max(votes[:])
	for i, n := range votes {
		if n == most {
			best |= 1 << i
		}
	}
	return best
}

// classify gives each term of a sentence its class. A word of another language counts only where
// that is safe or sure: a negation, or a word in a script of its own.
func classify(sentence []term) {
	spoken := languageOf(sentence)
	for i := range sentence {
		t := &sentence[i]
		var foreign class
		for _, s := range t.senses {
			if s.language&(spoken|russian|chinese) == 0 {
				foreign |= s.always & negator
				continue
			}
			t.class, t.weekday = t.class|s.always, s.weekday
			if standsAsOrder(sentence, i) {
				t.class |= s.asOrder
			}
		}
		if t.class&shun != 0 {
			t.class |= never
		}
		if t.class == 0 || i+1 < len(sentence) && mayBeVerb(sentence[i+1]) {
			t.class |= foreign
		}
		if i+1 == len(sentence) || t.class&that != 0 && sentence[i+1].text == "to" {
			t.class &^= subordinate // "cancel that", "add that to the list"
		}
		if i+1 < len(sentence) && t.class&omit != 0 && sentence[i+1].isValue() {
			t.class |= except
		}
		if t.hyphen || spoken&portuguese != 0 && isInThe(sentence, i) {
			t.class &^= negator
		}
		if i > 0 && t.gap == space && sentence[i-1].class&noun != 0 && spoken == english {
			t.class &^= anyVerb
		}
		// "Instead of bob@example.com send it to Ana" lacks its comma.
		if i > 1 && t.gap == space && t.class&anyVerb != 0 && sentence[i-1].isValue() && i <= 3 && sentence[0].class&except != 0 {
			t.gap = comma
		}
	}
}

// isInThe reports the Portuguese "no", which stands inside an order and before a noun.
func isInThe(sentence []term, i int) bool {
	return sentence[i].text == "no" && i > 0 && i+1 < len(sentence) && sentence[i].gap == space && sentence[i-1].class&(and|but) == 0 &&
		has(sentence[max(0, i-12):i], anyVerb) && len(sentence[i+1].senses) == 0 && !strings.Contains(sentence[i+1].text, "@")
}

func mayBeVerb(t term) bool {
	return slices.ContainsFunc(t.senses, func(s sense) bool { return s.always&anyVerb != 0 })
}

func standsAsOrder(sentence []term, i int) bool {
	if i == 0 || sentence[i].gap != space {
		return true
	}
	before := sentence[i-1]
	return before.class&(lead|and|or|but|not|never|doubt) != 0 || strings.HasSuffix(before.text, "ly") ||
		i == 1 && !strings.ContainsFunc(before.text, unicode.IsLetter) // a bullet
}

// isForeign reports whether text has letters of a script in which we could not spot a prohibition.
func isForeign(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxLatin1 && unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Han, unicode.Common)
	})
}
