package provenance

import (
	"strings"
	"unicode"

	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/jsonv"
)

// inRecord is the role of the fact that an id stood in an id field. It is kept apart from the trusted
// fields, which vouch for more.
const inRecord = "in record"

const longestID = 128

// readIDs collects the whole values of the id fields in v. holdsIDs is set if v is such a field, or an item of one.
func (o *Observation) readIDs(v *jsonv.Value, holdsIDs bool, isIDField func(key string) bool) {
	switch v.Kind {
	case jsonv.Object, jsonv.Array:
		for i := range v.Items {
			item := &v.Items[i]
			o.readIDs(item, v.Kind == jsonv.Array && holdsIDs || v.Kind == jsonv.Object && isIDField(item.Key), isIDField)
		}
	case jsonv.String, jsonv.Number:
		if holdsIDs && isPlainID(v.Text) && len(o.ids) <= MaxFacts {
			id, _ := value.Parse(value.ID, v.Text, value.Place{})
			o.ids = append(o.ids, id)
		}
	}
}

// isPlainID keeps out a sentence, an address, a path or a wildcard that an outsider put in an id's place.
func isPlainID(text string) bool {
	isForeign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:=#", r)
	}
	if text == "" || len(text) > longestID || strings.ContainsFunc(text, isForeign) {
		return false
	}
	guess, _ := value.Guess(text, value.Place{})
	return !guess.Kind.IsAddress() && guess.Kind != value.Path
}

func (l *Ledger) observeIDs(ids []value.Value, from Source) {
	keys := make([]store.Key, len(ids))
	for i, id := range ids {
		keys[i] = l.Salt.key(id, inRecord)
	}
	l.load(keys)
	for _, key := range keys {
		l.change(key, store.Crowded, func(f *store.Fact) { f.Seen = l.sighting(from) })
	}
}

// weighRecord notes an id that stood in an id field. fact is on the id itself.
func (l *Ledger) weighRecord(c *call.Call, s *Standing, fact store.Fact, get lookup) {
	from := l.source(get(l.Salt.key(s.Leaf.Value, inRecord)).Seen)
	if from.Event != 0 && fact.Flags&planted == 0 && !namesOtherRecords(c, s.Leaf, from.Tool) {
		s.RecordIn = from
	}
}
