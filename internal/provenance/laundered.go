package provenance

import (
	"saidwho/internal/store"
	"saidwho/internal/value"
)

// A value that was written somewhere while nobody vouched for it may come back, at any later time
// and in any of the tenant's sessions, in a field that is otherwise trusted. So such values are
// never forgotten. They are kept in a Bloom filter of 2^20 words, which bounds their room. It errs
// only towards asking: for one value in 20,000 once it holds a million.

// launderedBits returns the filter's word for a value, and the value's bits in it.
func (l *Ledger) launderedBits(v value.Value) (word store.Key, bits uint64) {
	sum := l.Keys.Hash("laundered", l.Session.Tenant, string(v.Kind), v.Text)
	for _, b := range sum[3:9] {
		bits |= 1 << (b % 64)
	}
	return l.Keys.Hash("laundered word", l.Session.Tenant, string([]byte{sum[0], sum[1], sum[2] % 16})), bits
}

func (l *Ledger) launder(v value.Value) {
	if l.Bits == nil {
		l.Bits = map[store.Key]uint64{}
	}
	word, bits := l.launderedBits(v)
	l.Bits[word] |= bits
}

func (l *Ledger) isLaundered(v value.Value) bool {
	if v.Kind == value.ID || l.Err != nil {
		return false
	}
	word, bits := l.launderedBits(v)
	var stored uint64
	stored, l.Err = l.Tx.Bits(word)
	return stored&bits == bits
}
