package words

import (
	_ "embed"
	"encoding/binary"
	"math/bits"
	"slices"
)

//go:generate go test -run TestLexiconIsCurrent -update

// lexicon is the word lists compiled to a perfect hash table, so that nothing is built at run time.
// In order, little-endian:
//
//	shifts   a uint16 a bucket: how far its words are moved to reach free slots
//	slots    a uint32 a slot: 16 bits of the word's hash, then the number of its class set
//	sets     a uint64 a class set
//	openings a bit a hash: whether a listed word may open with those four letters
//	starts   a uint32 a slot, and one more: where its entries start
//	entries  class set (uint16), length in words, place of this word (a byte each), then the words' hashes
//
//go:embed lexicon.bin
var lexicon []byte

const (
	bucketCount = 1 << 13
	slotCount   = 1 << 15
	setCount    = 1 << 10

	slotsAt    = 2 * bucketCount
	setsAt     = slotsAt + 4*slotCount
	openingsAt = setsAt + 8*setCount
	startsAt   = openingsAt + 1<<16/8
	entriesAt  = startsAt + 4*(slotCount+1)
)

func bucketOf(word uint32) uint32      { return word % bucketCount }
func slotOf(word, shift uint32) uint32 { return (word ^ shift<<7) * 0x9e3779b1 >> 17 }
func checkOf(word uint32) uint32       { return (word>>16 ^ word) & 0xffff }

type table [entriesAt]byte

func (t *table) slot(word uint32) uint32 {
	at := 2 * bucketOf(word)
	return slotOf(word, uint32(binary.LittleEndian.Uint16(t[at:at+2])))
}

func (t *table) set(number uint32) Class {
	at := setsAt + 8*(number%setCount)
	return Class(binary.LittleEndian.Uint64(t[at : at+8]))
}

func (t *table) class(word uint32) Class {
	at := slotsAt + 4*t.slot(word)
	return t.classIn(binary.LittleEndian.Uint32(t[at:at+4]), word)
}

// mayOpen reports whether a listed word may open with the four letters of that hash.
func (t *table) mayOpen(four uint32) bool { return t[openingsAt+four>>19]>>(four&7)&1 != 0 }

// mayList is a test before class that is small enough to be inlined.
func (t *table) mayList(word uint32) bool {
	return binary.LittleEndian.Uint16(t[slotsAt+4*t.slot(word):]) == uint16(checkOf(word))
}

func (t *table) classIn(slot, word uint32) Class {
	// Arithmetic, because the compiler would branch, and whether a word is listed cannot be predicted.
	listed := ((slot^checkOf(word))&0xffff - 1) >> 16
	return t.set(slot >> 16 & listed)
}

// classes is class for many tokens, written out because class is too large to be inlined.
func classes(tokens []Token) {
	t := (*table)(lexicon)
	for i := range tokens {
		word := tokens[i].Word
		at := slotsAt + 4*t.slot(word)
		tokens[i].Class = t.classIn(binary.LittleEndian.Uint32(t[at:at+4]), word)
	}
}

// Term is a word, or a listed phrase, with its exact classes.
type Term struct {
	Start, End uint32
	// Flags are those of its first word.
	Flags Flags
	// Joined says that a phrase is written as one name, as in system_prompt.
	Joined bool
	Words  uint8
	Class  Class
}

// Terms reads tokens as terms, taking the longest phrase at each place. It reuses buf.
func Terms(buf []Term, tokens []Token) []Term {
	terms := slices.Grow(buf[:0], len(tokens))[:len(tokens)]
	for i := range tokens {
		term, token := &terms[i], &tokens[i]
		term.Start, term.End, term.Flags, term.Class = token.Start, token.End, token.Flags, token.Class
		term.Joined, term.Words = false, 1
		if token.Class&Phrasal != 0 {
			term.Class = 0
		}
	}
	for i := range tokens {
		if tokens[i].Class&Phrasal == 0 {
			continue
		}
		eachEntry(tokens, i, func(first, size int, class Class) {
			if term := &terms[first]; size > int(term.Words) {
				term.Words, term.Class = uint8(size), class
			} else if size == int(term.Words) {
				term.Class |= class
			}
		})
	}
	n := 0
	for i := 0; i < len(terms); n++ {
		term := terms[i]
		if i += int(term.Words); term.Words > 1 {
			last := &tokens[i-1]
			term.End, term.Joined = last.End, last.Flags&(Space|Unspaced|Quote|Dash) == 0 && last.Flags&(Under|Stop|Slash) != 0
		}
		terms[n] = term
	}
	return terms[:n]
}

// Confirm is the Class of tokens[at] without the phrases that do not stand there.
func Confirm(tokens []Token, at int) (confirmed Class) {
	eachEntry(tokens, at, func(_, _ int, class Class) { confirmed |= class })
	return confirmed
}

// eachEntry finds the words and phrases that are filed under tokens[at] and stand there.
func eachEntry(tokens []Token, at int, found func(first, size int, class Class)) {
	t := (*table)(lexicon)
	starts := t[startsAt+4*t.slot(tokens[at].Word):]
	entries := lexicon[binary.LittleEndian.Uint32(starts):binary.LittleEndian.Uint32(starts[4:])]
	for len(entries) >= 8 {
		size, first := int(entries[2]), at-int(entries[3])
		if first >= 0 && first+size <= len(tokens) && spells(tokens[first:first+size], entries[4:]) {
			found(first, size, t.set(uint32(binary.LittleEndian.Uint16(entries))))
		}
		entries = entries[4+4*size:]
	}
}

func spells(tokens []Token, hashes []byte) bool {
	last := len(tokens) - 1
	if tokens[0].Word^binary.LittleEndian.Uint32(hashes)|(tokens[last].Word^binary.LittleEndian.Uint32(hashes[4*last:])) != 0 {
		return false
	}
	for i := 1; i <= last; i++ {
		if tokens[i].Word != binary.LittleEndian.Uint32(hashes[4*i:]) || tokens[i].Flags&(Field|Colon|Open) != 0 {
			return false
		}
	}
	return true
}

// Lookup gives the Class of one word.
func Lookup(text string) Class {
	var padded [16]byte
	t := (*table)(lexicon)
	if n := copy(padded[:], text); n < 16 {
		first, second := binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])
		if others := nonLetters(first); bits.TrailingZeros64(others)>>3 == n && n < 8 {
			return t.class(hash((first | cases) & below(others)))
		} else if more := nonLetters(second); others == 0 && 8+bits.TrailingZeros64(more)>>3 == n {
			return t.class(hash(first | cases + (second|cases)&below(more)*secondHalf))
		}
	}
	var w word
	if w.read(text, 0) < len(text) {
		return 0
	}
	_, whole := w.hashes()
	return t.class(whole)
}
