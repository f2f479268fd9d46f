package intent

import (
	"strings"

	"saidwho/internal/core/value"
)

func (r *reader) findFigures() {
	locale := value.Locale{DecimalComma: languageOf(r.terms)&(english|chinese) == 0}
	var spaced []span
	for f := range value.Figures(r.text, locale) {
		if r.used[f.Start] {
			continue
		}
		if !r.Operator || !f.Kind.IsQuantity() {
			r.place(f)
		}
		isListMarker := f.End <= r.terms[r.termAt(f.Start)].start
		if isListMarker || f.Kind == value.Date || strings.Contains(r.text[f.Start:f.End], " ") {
			spaced = append(spaced, span{f.Start, f.End})
		}
	}
	clear(r.used) // a whole address is still a word; the groups of a figure are not
	for _, figure := range spaced {
		r.markUsed(figure.start, figure.end)
	}
}

func (r *reader) findRelativeDays() {
	for i := range r.terms {
		t, ahead := &r.terms[i], 0
		switch {
		case t.names(tomorrow):
			ahead = 1
		case t.names(overmorrow):
			ahead = 2
		case t.names(weekday):
			ahead = (t.place-int(r.Now.Weekday())+6)%7 + 1
		case !t.names(today):
			continue
		}
		t.add(value.Day(r.Now.AddDate(0, 0, ahead)))
	}
}

// isAmount reports whether the number at i is a sum of money by what stands next to it:
// "50 EUR", "$50", "the amount of 50".
func isAmount(terms []term, i int) bool {
	if !terms[i].holds(value.Number) {
		return false
	}
	after := i + 1
	for at(terms, after).inFigure {
		after++
	}
	before := at(terms, i-1)
	if before.is(topic | copula) {
		before = at(terms, i-2)
		return before.names(amount|money) || besideCurrency(terms[i:min(after+1, len(terms))])
	}
	// In "50 EUR 2024" the currency belongs to the first figure.
	ownsCurrency := before.isCurrency() && !before.holds(value.Number) && !at(terms, i-2).holds(value.Number)
	return before.names(amount) || ownsCurrency || besideCurrency(terms[i:min(after+1, len(terms))])
}

// besideCurrency reports a currency in a figure or just after it. The "$" of "1042 $50" is the next figure's.
func besideCurrency(figureAndNext []term) bool {
	for i, t := range figureAndNext {
		if t.isCurrency() && (i == 0 || t.inFigure || !t.holds(value.Number)) {
			return true
		}
	}
	return false
}
