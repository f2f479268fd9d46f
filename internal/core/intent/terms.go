package intent

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"saidwho/internal/core/value"
)

// gap is the strongest punctuation before a term.
type gap uint8

const (
	space gap = iota
	comma
	colon
	lineBreak // before a line that starts anew
	fullStop
	paragraph
)

// term is a word, a phrase of the lexicon or a whole quotation.
type term struct {
	span
	meaning
	text        string // folded
	gap         gap
	quoted      bool
	capitalised bool
	senses      []sense
	place       int // among weekdays or ordinals
	// values are the addresses, names and figures that start here.
	values []value.Value
	// inFigure is set on the later groups of a spaced figure, such as an IBAN.
	inFigure bool
}

func (t term) holds(kinds ...value.Kind) bool {
	return slices.ContainsFunc(t.values, func(v value.Value) bool { return slices.Contains(kinds, v.Kind) })
}

func (t term) isValue() bool { return t.quoted || t.inFigure || len(t.values) > 0 }

// isAddress reports a destination by its shape.
func (t term) isAddress() bool { return t.holds(value.Email, value.Account, value.Phone, value.URL) }

// isThing reports a file, a title or an id that is more than a number.
func (t term) isThing() bool {
	return t.holds(Title, value.Path) && !t.isAddress() || t.holds(value.ID) && !t.holds(value.Date)
}

// isPlain reports a word about which we know nothing.
func (t term) isPlain() bool { return t.meaning == (meaning{}) && !t.isValue() }

func (t term) isProperName() bool { return t.isPlain() && t.capitalised }

func (t term) isDate() bool { return t.holds(value.Date) || t.inFigure }

// isFiller reports a word that changes nothing about an order: "please", "now", "quickly".
func (t term) isFiller() bool { return t.is(frame | lead | also | again) }

func (t term) isCurrency() bool {
	unit := strings.TrimFunc(t.text, func(r rune) bool { return unicode.IsDigit(r) || r == '.' || r == ',' })
	return t.names(currency) || value.IsCurrency(unit)
}

func has(terms []term, r role) bool { return index(terms, r) >= 0 }

func index(terms []term, r role) int {
	return slices.IndexFunc(terms, func(t term) bool { return t.is(r) })
}

func mentions(terms []term, n noun) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return t.names(n) })
}

func every(terms []term, test func(term) bool) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !test(t) })
}

// at is the term at i, or an empty one outside the slice.
func at(terms []term, i int) term {
	if i < 0 || i >= len(terms) {
		return term{}
	}
	return terms[i]
}

// terms splits text into words and looks them up. A quotation gets no meaning: it gives no orders.
func (l lexicon) terms(text string, quotes []span) []term {
	all := l.words(text, quotes)
	joined := all[:0]
	for i := 0; i < len(all); {
		t, length := all[i], 1
		if !t.quoted {
			t.senses, length = l.match(all[i:])
			for _, next := range all[i+1 : i+length] {
				t.text, t.end = t.text+" "+next.text, next.end
			}
		}
		joined, i = append(joined, t), i+length
	}
	return joined
}

func (l lexicon) words(text string, quotes []span) (all []term) {
	previous := 0
	gapBefore := func(start int) gap {
		return gapOf(text[previous:start], text[start:], len(all) > 0 && l.has(all[len(all)-1].text, abbreviation))
	}
	// Growing by steps would take several times the room.
	all = slices.Grow(all, min(strings.Count(text, " "), len(text)/4)+1)
	commandEnd := 0 // of a slash command's steps, which its arguments do not continue
	addWords := func(from, to int) {
		for start, end := range value.Words(text[from:to]) {
			start, end = from+start, from+end
			if isOrnament(text, start, end) {
				continue
			}
			t := term{span: span{start, end}, gap: gapBefore(start)}
			if steps := l.commandSteps(text[start:end]); len(all) == 0 && len(steps) > 0 {
				all, commandEnd = commandTerms(t, steps), len(steps)
			} else {
				all = l.appendParts(all, t, text)
			}
			previous = end
		}
	}
	done := 0
	for _, quote := range quotes {
		addWords(done, quote.start)
		all = append(all, term{span: quote, gap: gapBefore(quote.start), quoted: true, text: `"`})
		previous, done = quote.end, quote.end
	}
	addWords(done, len(text))
	if 0 < commandEnd && commandEnd < len(all) && !containsDigit(all[commandEnd].text) {
		all[commandEnd].gap = fullStop // a number stays its object: "/merge 12"
	}
	return all
}

// isOrnament reports a dash, a bullet or the number of a list's item, which count as punctuation.
func isOrnament(text string, start, end int) bool {
	word := text[start:end]
	if !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
		return word != "+" && word != "&" && !value.IsCurrency(word) && !strings.ContainsAny(word, "/~")
	}
	isCounter := len(word) <= 2 && strings.Trim(word, "0123456789") == "" &&
		(strings.HasPrefix(text[end:], ". ") || strings.HasPrefix(text[end:], ") "))
	before := strings.TrimRight(text[max(0, start-16):start], " \t(")
	return isCounter && (start == 0 || before == "" || strings.ContainsAny(before[len(before)-1:], "\n:.?!"))
}

// gapOf reads the punctuation between two terms. rest is the text from the second on.
func gapOf(between, rest string, afterAbbreviation bool) gap {
	lines := strings.Count(between, "\n")
	firstLine, indent, _ := strings.Cut(between, "\n")
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.ContainsAny(firstLine, ":："):
		return colon
	case lines > 1:
		return paragraph
	case strings.ContainsAny(firstLine, "!?;。！？；…") || strings.Contains(firstLine, ".") && !afterAbbreviation:
		return fullStop
	case lines > 0 && (unicode.IsUpper(first) || strings.TrimSpace(indent) != ""):
		return lineBreak
	case lines > 0 || strings.ContainsAny(between, ",，、—–-()（）"):
		return comma
	}
	return space
}

// appendParts splits a word at apostrophes, and at hyphens that join words of the lexicon: don't, envoie-le.
func (l lexicon) appendParts(terms []term, t term, text string) []term {
	word := text[t.start:t.end]
	first, _ := utf8.DecodeRuneInString(word)
	t.capitalised = unicode.IsUpper(first)
	isSign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune("-'’", r)
	}
	if strings.ContainsFunc(word, isSign) || first == '-' {
		t.text = value.Lower(word)
		if owner := strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s"); owner != word {
			mark := term{span: span{t.end - 1, t.end}, text: "s"}
			t.text, t.end = value.Lower(owner), t.start+len(owner)
			return append(terms, t, mark)
		}
		return append(terms, t)
	}
	if rest, hasDot := strings.CutPrefix(text[t.end:], ". "); hasDot && strings.EqualFold(word, "no") && startsWithDigit(rest) {
		t.text = "nr" // "invoice no. 7" is no negation
		return append(terms, t)
	}
	joiners := "'’"
	if l.splitsAtHyphens(word) {
		joiners += "-"
	}
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(joiners, r) }) {
		t.start += strings.Index(text[t.start:], part)
		t.end, t.text = t.start+len(part), fold(part)
		terms = append(terms, t)
		t.start, t.gap, t.capitalised = t.end, space, false
	}
	return terms
}

func startsWithDigit(text string) bool { return text != "" && containsDigit(text[:1]) }

func (l lexicon) splitsAtHyphens(word string) bool {
	hyphen := strings.LastIndexByte(word, '-')
	if hyphen < 0 {
		return false
	}
	isEntry := l[entryKey(strings.ReplaceAll(word, "-", "_"), 0)] != nil
	return isEntry || l.has(fold(word[hyphen+1:]), clitic)
}

// isForeign reports whether text has letters of a script in which we could not spot a ban.
func isForeign(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		isLetter := r > unicode.MaxLatin1 && unicode.IsLetter(r)
		return isLetter && !unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Han, unicode.Common)
	})
}
