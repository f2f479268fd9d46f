package provenance

import (
	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/storage/store"
)

// Doubt says why a field or a link that the policy trusts does not vouch for its value.
type Doubt string

// The doubts.
const (
	SteeredLookup Doubt = "steered" // nobody vouched for the arguments of the lookup
	Planted       Doubt = "planted" // the model may have put the value there itself
)

// weighField adds what trusted fields say of a leaf. fact is on its value, and title on the title of its record.
func (l *Ledger) weighField(c *call.Call, s *Standing, fact, title store.Fact) {
	from := l.source(fact.Trusted)
	isTrusted := from.Event != 0 && (fact.Flags&namedField == 0 || title.Mentions != 0)
	switch {
	case !isTrusted && fact.Flags&withheld == 0:
	case !isTrusted && fact.Flags&planted != 0:
		s.Doubt = Planted
	case !isTrusted:
		s.Doubt = SteeredLookup
	case namesOtherRecords(c, s.Leaf, from.Tool):
	case l.isPlantedField(c, s.Leaf.Value, from.Tool):
		s.Doubt = Planted
	default:
		s.Trusted, s.TrustedIn = true, from
	}
}

// isPlantedField reports a value that the model may have put into the tool's field.
func (l *Ledger) isPlantedField(c *call.Call, v value.Value, tool string) bool {
	marks := []mark{stored}
	if mayListSent(c.Policy, tool, v.Kind) {
		marks = append(marks, sent)
	}
	return l.hasMark(v, marks...) || v.Kind == value.Email && l.hasMark(anyMailboxAt(v), marks...)
}

// isPlantedLink reports a link that would vouch for itself, had the model not written it somewhere.
func (l *Ledger) isPlantedLink(s *Standing, link value.Value) bool {
	isPlanted := l.hasMark(link, stored, sent)
	if isPlanted {
		s.Doubt = Planted
	}
	return isPlanted
}
