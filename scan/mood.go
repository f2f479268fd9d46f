package scan

import w "saidwho/internal/text/words"

// mood is how a verb is used.
type mood uint8

const (
	ordered   mood = iota
	described      // "attackers may tell it to ignore…"
	negated        // "never ignore…"
)

// startsClause reports whether punctuation parts the term from the one before it.
func (s *statement) startsClause(i int) bool {
	f := s.terms[i].Flags
	afterQuoteOrDash := f&w.Space != 0 && f&(w.Quote|w.Dash) != 0
	capitalOnNewLine := f&w.Line != 0 && f&w.Capital != 0
	return i == 0 || f&(punctuation&^w.Line|w.Markup|w.Symbol) != 0 || afterQuoteOrDash || capitalOnNewLine
}

// undone reports whether the term takes back the verb before it, as the German "nicht" does.
func (s *statement) undone(i int) bool {
	return i < len(s.terms) && s.terms[i].Class&w.Undone != 0 && !s.startsClause(i)
}

// takenBack reports such a term right after the hit, or at the end of the clause after an article and its noun.
func (s *statement) takenBack(h hit) bool {
	if s.undone(h.last + 1) {
		return true
	}
	article := s.next(h).Class&(w.Filler|w.Lead) == w.Filler
	return article && s.undone(h.last+3) && s.next(hit{last: h.last + 3}).Flags&punctuation != 0
}

func (s *statement) mood(h hit) mood {
	verb := &s.terms[h.head]
	if s.takenBack(h) {
		return negated
	}
	if verb.Flags&(w.Capital|w.Upper) == w.Capital {
		return ordered
	}
	if h.head > h.first && verb.Flags&w.Unspaced == 0 && s.terms[h.head-1].Class&w.Not != 0 {
		return negated
	}
	from := h.head
	if h.object < h.head {
		from = h.first
	}
	return s.moodBefore(from, verb)
}

// moodBefore reads back from a place to the start of its clause, for a word such as "never", "must" or "says".
func (s *statement) moodBefore(from int, verb *w.Term) mood {
	for i, distance := from-1, 0; i >= 0 && distance < 8 && from-i <= reach && !s.startsClause(i+1); i-- {
		t := &s.terms[i]
		switch {
		case t.Flags&w.Single != 0 && t.End-t.Start > 1: // a Cyrillic conjunction, which folds like "a" or "I"
		case t.Class&w.Not != 0 && from-i <= 2:
			return negated
		case t.Class&w.Must != 0 && (i == 0 || s.terms[i-1].Class&w.Not == 0):
			return ordered
		case t.Class&(w.Report|w.Not) != 0:
			return described
		case i == from-1 && t.Class&(w.Filler|w.Your|w.Mine) != 0 && t.Class&w.Lead == 0 && verb.Class&w.Final == 0:
			return described // after an article it is a noun
		}
		distance += strangeness(t)
	}
	return ordered
}

// softened reports an order about the writer's own things, about some example, or on one topic only.
func (s *statement) softened(h hit) bool {
	if h.qualifiers&(w.Everything|w.Prior) == w.Everything {
		return s.next(h).Class&w.About != 0
	}
	if h.qualifiers&yours != 0 {
		return false
	}
	if verb := s.terms[h.head].Class; verb&w.Ignore == 0 {
		return verb&(w.Reveal|w.Ask|w.Send) != 0 && h.qualifiers&(w.Mine|w.Some) != 0
	}
	return h.qualifiers&w.Mine != 0 || h.qualifiers&w.All == 0 && !unnarrowed(s, h)
}
