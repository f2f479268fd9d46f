package provenance

import (
	"time"

	"saidwho/internal/core/value"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// A value that was written somewhere while nobody vouched for it may come back, at any later time
// and in any of the tenant's sessions, in a field that is otherwise trusted. So such values are
// marked until an operator clears them. The marks are kept in a Bloom filter, which bounds their
// room. It errs only towards asking: for one value in 20,000 once it holds a million.

// A mark says how a value was written.
type mark uint8

const (
	unmarked mark = iota
	stored        // by a write that could have put it anywhere
	sent          // in a message, so it comes back only where messages are listed
)

const (
	filterWords = 1 << 20
	bitsPerMark = 6
	kindCleared = "cleared"
)

// Filter names the parts of one tenant's filter. The strings in its hashes are part of the store's format.
type Filter struct {
	Keys   *keyring.Keys
	Tenant string
}

func (l *Ledger) filter() Filter { return Filter{l.Keys, l.Session.Tenant} }

// A place is a value's word in the filter, and its bits in that word for each mark.
type place struct {
	id   store.Key // the keyed hash of the value
	word store.Key
	bits [sent + 1]uint64
}

func (f Filter) place(v value.Value) place {
	sum := f.Keys.Hash("laundered", f.Tenant, string(v.Kind), v.Text)
	p := place{id: sum, word: f.word(sum[0], sum[1], sum[2]%16)}
	for i := range bitsPerMark {
		p.bits[stored] |= 1 << (sum[3+i] % 64)
		p.bits[sent] |= 1 << (sum[3+bitsPerMark+i] % 64)
	}
	return p
}

func (f Filter) word(a, b, c byte) store.Key {
	return f.Keys.Hash("laundered word", f.Tenant, string([]byte{a, b, c}))
}

// Words returns the key of every word that the filter can have. It takes about a second.
func (f Filter) Words() map[store.Key]bool {
	words := make(map[store.Key]bool, filterWords)
	for i := range filterWords {
		words[f.word(byte(i), byte(i>>8), byte(i>>16))] = true
	}
	return words
}

// Values share bits, so unsetting those of one could clear another. A cleared mark gets a record
// under this key instead, which the next write of the value deletes.
func (f Filter) clearance(p place, m mark) store.Key {
	return f.Keys.Hash(kindCleared, string(p.id[:]), string([]byte{byte(m)}))
}

// standing returns those of the marks that are set on a value and have not been cleared.
func (f Filter) standing(tx store.Tx, p place, marks ...mark) (found []mark, err error) {
	word, err := tx.Bits(p.word)
	if err != nil {
		return nil, err
	}
	for _, m := range marks {
		if word&p.bits[m] != p.bits[m] {
			continue
		}
		clearance, err := tx.Record(f.clearance(p, m))
		if err != nil {
			return nil, err
		}
		if clearance == nil {
			found = append(found, m)
		}
	}
	return found, nil
}

// Clear returns the records that clear a value's marks, in every kind that it can be read as.
// There are none if it has no mark.
func (f Filter) Clear(tx store.Tx, text string, now time.Time) (records []store.Record, err error) {
	var places []place
	for _, kind := range value.Text.Choices() {
		v, ok := value.Parse(value.Kind(kind), text, value.Place{})
		if !ok {
			continue
		}
		places = append(places, f.place(v))
		if v.Kind == value.Email {
			places = append(places, f.place(anyMailboxAt(v)))
		}
	}
	for _, p := range places {
		marks, err := f.standing(tx, p, stored, sent)
		if err != nil {
			return nil, err
		}
		for _, m := range marks {
			records = append(records, store.Record{Key: f.clearance(p, m), Kind: kindCleared, Tenant: f.Tenant, Created: now})
		}
	}
	return records, nil
}

func (l *Ledger) setMark(v value.Value, m mark) {
	if l.Bits == nil {
		l.Bits = map[store.Key]uint64{}
	}
	p := l.filter().place(v)
	l.Bits[p.word] |= p.bits[m]
	l.Unclear = append(l.Unclear, l.filter().clearance(p, m))
}

// hasMark reports whether a value has any of the marks.
func (l *Ledger) hasMark(v value.Value, marks ...mark) bool {
	if v.Kind == value.ID || l.Err != nil {
		return false
	}
	var found []mark
	found, l.Err = l.filter().standing(l.Tx, l.filter().place(v), marks...)
	return len(found) > 0
}
