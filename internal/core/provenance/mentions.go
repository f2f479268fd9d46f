package provenance

import "math/bits"

// Mentions is a set of places in the user's messages. Each message takes one number for its talk,
// and each of its orders the next: see Hear. So "is this address the object of an order to send?"
// is the intersection of the address's set with that of the verb.
//
// The high half holds the latest number, and the low half a bit for it and each of the 31 before
// it. Older ones drop out, which can only make the guard ask.
type Mentions uint64

func mentions(latest, window uint32) Mentions {
	if window == 0 {
		return 0
	}
	gap := uint32(bits.TrailingZeros32(window))
	return Mentions(latest-gap)<<32 | Mentions(window>>gap)
}

// Latest is the highest number in the set, or 0.
func (m Mentions) Latest() uint32 { return uint32(m >> 32) }

// window gives the bits as they stand when the number latest is bit 0.
func (m Mentions) window(latest uint32) uint32 {
	if latest >= m.Latest() {
		return uint32(m) << (latest - m.Latest())
	}
	return uint32(m) >> (m.Latest() - latest)
}

func only(number uint32) Mentions { return mentions(number, 1) }

// Or is the union.
func (m Mentions) Or(other Mentions) Mentions {
	latest := max(m.Latest(), other.Latest())
	return mentions(latest, m.window(latest)|other.window(latest))
}

// And is the intersection.
func (m Mentions) And(other Mentions) Mentions {
	return mentions(m.Latest(), uint32(m)&other.window(m.Latest()))
}

// Without is the difference.
func (m Mentions) Without(other Mentions) Mentions {
	return mentions(m.Latest(), uint32(m)&^other.window(m.Latest()))
}

// After keeps the numbers that are higher than the given one.
func (m Mentions) After(number uint32) Mentions {
	if m.Latest() <= number {
		return 0
	}
	return mentions(m.Latest(), uint32(m)&(1<<min(m.Latest()-number, 32)-1))
}

// previous lowers each number by one.
func (m Mentions) previous() Mentions { return mentions(m.Latest()-1, uint32(m)) }

func (m Mentions) isSingle() bool { return uint32(m) == 1 }
