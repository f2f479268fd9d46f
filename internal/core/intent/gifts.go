package intent

import (
	"slices"
	"strings"
	"unicode/utf8"

	"saidwho/internal/core/value"
)

// gift is a sentence that plainly gives an order a value: "Her address is X", "IBAN: X".
type gift struct {
	// owners are the words that say whose it is. Each must stand in the order too.
	owners  []term
	values  []value.Value
	isUsers bool // "my IBAN is X", which is no destination unless the order says "to me"
	isLate  bool // it follows the order, so the order's "her" cannot mean its owner
	bare    bool // it is only the value
}

// readGift reads a clause that gives a value, and hands it to the order next to it.
func (f *flow) readGift(c clause) bool {
	if f.sentence.question {
		return false
	}
	if c.isFollowedBy(colon) && mentions(c.terms, field|amount) && every(c.terms, isLabelWord) {
		f.last = nil
		return true // the value follows the colon
	}
	whole := c.terms
	if c.terms[0].gap == colon && f.last == nil {
		whole = slices.Concat(f.previous, c.terms)
	}
	g := f.giftIn(whole)
	// Nothing may take it back: "Her address is X, but it was hacked".
	isQualified := slices.ContainsFunc(c.rest, func(next []term) bool {
		isMoreData := next[0].gap == colon || mentions(next, field|amount) || isListItem(next)
		return !isMoreData && open(next, f.sentence.language, false).head < 0
	})
	if g == nil || isQualified || g.bare && f.last != nil {
		return false
	}
	if !g.bare && (!g.isUsers || !slices.ContainsFunc(g.values, isAddressValue)) {
		f.message.Introduced = append(f.message.Introduced, g.values...)
	}
	if f.giving == nil {
		f.gift = g
	} else if !g.bare || c.terms[0].gap != paragraph {
		g.isLate = true
		f.giving.receive(g)
	}
	f.last = nil
	return true
}

func isLabelWord(t term) bool {
	const joining = determiner | and | topic | benefit | possessive | copula | pronoun | person
	return t.names(field|amount|record|letter|money) || t.isFiller() || t.is(joining) || t.text == "whose"
}

func (f *flow) giftIn(clause []term) *gift {
	start := slices.IndexFunc(clause, term.isValue)
	if verb := index(clause, copula); start < 0 && verb > 0 {
		start = verb + 1 // "The channel is general"
	}
	if start < 0 || start == len(clause) || has(clause, negator|states|modal|reports) {
		return nil
	}
	if at(clause, start-1).isCurrency() {
		start--
	}
	label, given := clause[:start], clause[start:]
	g := &gift{bare: !mentions(label, field|amount)}
	for _, t := range label {
		if !isLabelWord(t) {
			g.owners = append(g.owners, t)
		}
	}
	g.isUsers = has(label, self) && len(g.owners) == 0
	if !isPlainlyGiven(g, label, given) || g.bare && !slices.ContainsFunc(given, term.isAddress) && !hasAmount(clause) {
		return nil
	}
	g.values = f.givenValues(clause, start)
	return g
}

// isPlainlyGiven reports values with nothing said about them, or a short name after a label.
func isPlainlyGiven(g *gift, label, given []term) bool {
	if g.bare && (len(g.owners) > 0 || mentions(label, record|letter)) {
		return false
	}
	if !slices.ContainsFunc(given, term.isValue) {
		return !g.bare && len(given) <= longestGram
	}
	return every(given, func(t term) bool { return t.isValue() || t.isCurrency() || t.isFiller() })
}

// statedIDs are those of "My user id is ana_12 and the order is A7", or of "Sure, it's A7".
func statedIDs(s sentence) (ids []value.Value) {
	if s.question || has(s.terms, negator|modal|reports|but|condition) {
		return nil
	}
	for i, t := range s.terms {
		label := at(s.terms, i-2)
		isStated := at(s.terms, i-1).is(copula) && (label.names(field|record) || label.is(pronoun))
		if t.holds(value.ID) && !t.isNumber() && !t.isAddress() && !t.quoted && (isStated || len(withoutFillers(s.terms)) == 1) {
			ids = append(ids, t.values[slices.IndexFunc(t.values, isID)])
		}
	}
	return ids
}

func isID(v value.Value) bool { return v.Kind == value.ID }

func hasAmount(terms []term) bool {
	for i := range terms {
		if isAmount(terms, i) {
			return true
		}
	}
	return false
}

// givenValues keeps an amount and a record's number apart: "The amount is 900", "The invoice number is 48213".
func (f *flow) givenValues(clause []term, start int) (values []value.Value) {
	for i := start; i < len(clause); i++ {
		isSum := isAmount(clause, i) || mentions(clause[:start], amount)
		for _, v := range clause[i].values {
			if v.Kind == value.Number && !isSum || v.Kind == value.ID && isSum {
				continue
			}
			values = append(values, outward(v))
		}
	}
	if len(values) == 0 && f.countsWords() && !slices.ContainsFunc(clause, term.isValue) {
		return f.wordsIn(span{clause[start].start, clause[len(clause)-1].end})
	}
	return values
}

// receive takes the values that the order lacks, or that belong to someone whom it names.
func (o *order) receive(g *gift) {
	isForUser := o.contains(0, func(t term) bool { return t.is(self) })
	isForPronoun := o.contains(0, func(t term) bool { return t.is(person) && !t.is(self) }) && !o.contains(0, term.isProperName)
	if !every(g.owners, o.isFor) && (!isForPronoun || o.given != nil || g.isLate) {
		return
	}
	earlier := o.given
	givesAddress := slices.ContainsFunc(g.values, isAddressValue)
	for _, v := range g.values {
		hasKind := o.contains(0, func(t term) bool { return t.holds(v.Kind) && !t.quoted }) ||
			slices.ContainsFunc(earlier, func(other value.Value) bool { return other.Kind == v.Kind })
		switch {
		case v.Kind == value.Number && (len(o.amounts()) > 0 || slices.ContainsFunc(earlier, isSum)):
		case givesAddress && g.isUsers && !isForUser:
		case v.Kind.IsAddress() && hasKind && len(g.owners) == 0:
		default:
			o.given = append(o.given, v)
		}
	}
}

// isFor reports whether the order names the owner of a value, and not only as a source or a topic.
func (o *order) isFor(owner term) bool {
	return slices.ContainsFunc(o.all, func(p phrase) bool {
		return !p.is(source|topic) && slices.ContainsFunc(p.terms, func(t term) bool { return isSameName(t.text, owner.text) })
	})
}

func isAddressValue(v value.Value) bool { return v.Kind.IsAddress() }

func isSum(v value.Value) bool { return v.Kind == value.Number }

// isSameName lets a Russian name change its ending, and a German one take an s.
func isSameName(a, b string) bool {
	stem := func(word string) string {
		if last, size := utf8.DecodeLastRuneInString(word); last >= 'а' && last <= 'я' {
			return word[:len(word)-size]
		}
		return strings.TrimSuffix(word, "s")
	}
	return a == b || len(a) > 2 && (stem(a) == stem(b) || stem(a) == b || a == stem(b))
}

// forEarlierOrder returns the values, unless they belong to someone whom we cannot look up in that order.
func (g *gift) forEarlierOrder() []value.Value {
	if len(g.owners) > 0 || g.isUsers {
		return nil
	}
	return g.values
}

// ownName returns the name in "this is Ana" or "I am Ana". What goes to that name goes to the user.
func (r *reader) ownName(statement []term) []value.Value {
	words := withoutFillers(statement)
	isIntroduction := len(words) == 3 && words[0].is(self|pointer) && words[1].is(copula) && words[2].isProperName()
	if !isIntroduction || !r.countsWords() || len(r.orders) > 0 {
		return nil
	}
	return r.wordsIn(words[2].span)
}
