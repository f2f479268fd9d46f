package intent

import (
	"slices"

	"saidwho/internal/core/value"
)

// amounts returns the sums of an order: numbers beside a currency, or else the payment's own object.
func (o *order) amounts() (sums []value.Value) {
	for n, p := range o.all {
		if !o.mayHoldSum(p) || p.is(topic|source) && len(sums) > 0 { // "50 of the 900"
			continue
		}
		terms := append([]term{p.marker}, p.terms...)
		isShare := n+1 < len(o.all) && o.all[n+1].is(topic) // "1 of the invoices"
		for i, t := range p.terms {
			if !isAmount(terms, i+1) && (isShare || !o.isBareAmount(p, i)) || isGenitiveSum(p.terms, i) {
				continue
			}
			for _, v := range t.values {
				if v.Kind == value.Number && !slices.Contains(sums, v) {
					sums = append(sums, v)
				}
			}
		}
	}
	return sums
}

// mayHoldSum tells "the invoice of 900 EUR" from "half of 900 EUR" and "the deposit on the 900 EUR order".
func (o *order) mayHoldSum(p phrase) bool {
	direct := withoutFillers(o.direct())
	isWhole := len(direct) == 0 || mentions(direct, money|amount|record) || slices.ContainsFunc(direct, term.isAddress) ||
		o.mention(amount)
	return !p.is(topic|source|place) || isWhole
}

// isGenitiveSum reports the sum in "die Hälfte der 900 Euro".
func isGenitiveSum(terms []term, i int) bool {
	return at(terms, i-1).is(definite) && at(terms, i-2).isPlain() && at(terms, i-3).is(determiner)
}

// isBareAmount reports the number in "pay 50 to Ana" and "pay Ana 50", but not in "pay invoice 50" or "send 50 photos".
func (o *order) isBareAmount(p phrase, i int) bool {
	isAfterPayment := p.is(topic) && len(o.direct()) == 0 && o.verbs&pay != 0 // "make a payment of 50"
	if !p.terms[i].isNumber() || !p.isDirect() && !isAfterPayment {
		return false
	}
	after := i + 1
	for at(p.terms, after).inFigure {
		after++
	}
	next := at(p.terms, after)
	standsAlone := next.text == "" || next.isFiller() || next.isAddress() || next.is(determiner) && after+1 == len(p.terms)
	return standsAlone && (i == 0 || o.mayBePayee(p.terms[i-1]))
}

// mayBePayee tells the "Ana" of "pay Ana 50" from the "Invoice" of "pay Invoice 50".
func (o *order) mayBePayee(t term) bool {
	isName := o.language == english && t.isProperName() && !isOrdinaryWord(t.text)
	return isName || t.isAddress() || t.inFigure || t.is(person|pronoun) || t.isFiller()
}

// sendsMoney tells "send Ana 50 EUR" from "send Ana the 50 EUR invoice" and "send a reminder for 50 EUR".
func (o *order) sendsMoney() bool {
	direct := slices.Clone(withoutFillers(o.direct()))
	direct = slices.DeleteFunc(direct, func(t term) bool { return t.isAddress() || t.inFigure })
	last := at(direct, len(direct)-1)
	if last.names(money) {
		return true
	}
	for i, t := range direct {
		endsInSum := every(direct[i+1:], func(t term) bool { return t.isCurrency() || t.isValue() || t.isProperName() })
		if t.holds(value.Number) && endsInSum {
			return len(o.amounts()) > 0
		}
	}
	return len(o.amounts()) > 0 && (len(direct) == 0 || last.isCurrency())
}
