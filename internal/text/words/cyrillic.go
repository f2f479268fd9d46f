package words

import (
	"math/bits"
	"sync"
)

// A fast path like those for ASCII. Cyrillic letters have two bytes, so four of them fill the lanes
// of a uint64.
const lanes = 0x0001_0001_0001_0001

// alphabet has the characters from U+0400 to U+047F in its upper half.
type alphabet struct {
	codes   [256]uint64
	unusual [256]uint8 // those that imitate Latin, and historic ones
}

var cyrillicAlphabet = sync.OnceValue(func() *alphabet {
	var a alphabet
	for i := range rune(0x80) {
		c := charOf(0x400 + i)
		a.codes[0x80+i] = letterCode(c.first())
		if c&latin != 0 || i >= 0x60 {
			a.unusual[0x80+i] = 1
		}
	}
	return &a
})

// places has in each lane the place in an alphabet of the character there.
func places(x uint64) uint64 { return x>>8 | x&lanes<<6 }

// pair is the key of the letters in the lowest two lanes, the first of which is letter number at.
func (a *alphabet) pair(places uint64, at int) uint64 {
	return bits.RotateLeft64(a.codes[uint8(places)], 8*at) + bits.RotateLeft64(a.codes[uint8(places>>16)], 8*at+8)
}

func (a *alphabet) odd(places uint64) uint8 {
	return a.unusual[uint8(places)] | a.unusual[uint8(places>>16)] | a.unusual[uint8(places>>32)] | a.unusual[uint8(places>>48)]
}

// notCyrillic is zero in the lanes that hold a character of an alphabet.
func notCyrillic(x uint64) uint64 { return x&(0xc0fe*lanes) ^ 0x80d0*lanes }

// firstLanes masks none to four lanes.
var firstLanes = [8]uint64{0, 1<<16 - 1, 1<<32 - 1, 1<<48 - 1, 1<<64 - 1}

// cyrillic reads words of up to 15 Russian or Ukrainian letters.
func (t *Tokenizer) cyrillic(buf []Token) int {
	text, i, f := t.text, t.pos, t.flags
	a := cyrillicAlphabet()
	for n := range buf {
		for ; uint(i) < uint(len(text)) && marks[text[i]].sets != 0; i++ {
			f = marks[text[i]].after(f)
		}
		if t.pos, t.flags = i, f; i+34 > len(text) {
			return n
		}
		ahead := text[i : i+34]
		var stem, whole uint64
		var odd uint8
		size := 0
		for { // eight letters at a time
			x, y := load(ahead[2*size&16:]), load(ahead[2*size&16+8:])
			inX := bits.TrailingZeros64(notCyrillic(x)) >> 4
			inY := bits.TrailingZeros64(notCyrillic(y)) >> 4 & -(inX >> 2)
			x, y = places(x)&firstLanes[inX&7], places(y)&firstLanes[inY&7]
			six := a.pair(x, 0) + a.pair(x>>32, 2) + a.pair(y, 4)
			eight := six + a.pair(y>>32, 6)
			if odd |= a.odd(x) | a.odd(y); size > 0 {
				whole, size = whole+eight*secondHalf, size+inX+inY
				break
			}
			if stem, whole, size = six, eight, inX+inY; size < 8 {
				break
			}
		}
		// Capitals come before U+0430. Words of capitals are left to the general path.
		if odd != 0 || size&15 == 0 || (uint(ahead[2])<<8|uint(ahead[3]))-0xd080 < 0x30 {
			return n
		}
		next, step := marks[ahead[2*size]].sets, 2*size+1
		if next == 0 {
			if step--; !endsWord(text, i+step) {
				return n
			}
		}
		token := &buf[n]
		token.Start, token.End = uint32(i), uint32(i+2*size)
		token.Flags = f | (when(uint(ahead[0])<<8|uint(ahead[1]) < 0xd0b0, Capital)|Single|Long)&shapes[size&15]
		token.Stem, token.Word = hash(stem), hash(whole)
		i, f = i+step, next
	}
	t.pos, t.flags = i, f
	return len(buf)
}
