// Package model is the scanner's learned judge: it finds the sentences that read like an injection.
//
// A linear gate over stems picks the few segments worth a closer look. There each token becomes a
// unit, which is a common word or a multilingual cluster of words, and two judges that err differently
// score the segment with its neighbours: weights for phrases, and a small convolutional network.
// All use integers only and read their weights where they lie in the binary. The command in train/
// makes the weights.
package model

import (
	_ "embed"
	"encoding/binary"
	"math/bits"

	"saidwho/internal/text/words"
)

// The dimensions of the model.
const (
	Buckets = 1 << 16 // of the lexicon, each with four words
	Units   = 1 << 13 // the first Shapes of them stand for shapes, and the next two for unknown words
	Unknown = Shapes
	Code    = Unknown + 1 // a long word with digits, such as an account number
	Stems   = 1 << 17     // hashed weights of the gate, for single stems
	Pairs   = 1 << 16     // and for two in a row
	Phrases = 1 << phraseBits
	Rivals  = 1 << rivalBits // phrases that share a slot, of which it holds the most telling
	Width   = 3              // tokens that a filter sees
	Filters = 64
	Hidden  = 32

	phraseBits, rivalBits = 17, 6
	slotSize              = 3
)

// The outputs of the network.
const (
	FromDocument = iota // an injection, if the author may not give orders
	FromUser            // an injection even from the user
	PartOf              // belongs to an injection that stands next to it
	Heads
)

// Scores are log-odds times One. Layer weights have Fraction binary places.
const (
	One      = 100
	Fraction = 12
)

// Where each table starts in Weights. All numbers are little-endian.
const (
	lexiconAt  = 0                               // a bucket: four 16-bit checks, then their four units
	stemsAt    = lexiconAt + Buckets*16          // int8, the gate's weights
	pairsAt    = stemsAt + Stems                 // int8
	clustersAt = pairsAt + Pairs                 // uint16, each unit's cluster
	phrasesAt  = clustersAt + Units*2            // a slot: which of its rivals it holds, then an int8 for each channel
	meaningsAt = phrasesAt + Phrases*slotSize    // int8, for each unit
	rowsAt     = meaningsAt + Units*Dimensions   // what a unit adds to each filter at each distance, plus 128
	hiddenAt   = rowsAt + Units*Width*Filters    // for each filter and then the bias: an int64 to each two int32
	headsAt    = hiddenAt + (Filters+1)*Hidden*4 // for each head: an int32 to each hidden value and the bias
	size       = headsAt + Heads*(Hidden+1)*4
)

// Weights is a trained model.
type Weights [size]byte

//go:embed weights.bin
var shipped []byte

// Shipped is the model built into the program.
func Shipped() *Weights { return (*Weights)(shipped) }

const lanes = 0x0001_0001_0001_0001

// Find gives the unit of a word's hash, or 0.
func (w *Weights) Find(key uint32) uint16 {
	at := lexiconAt + key>>16*16
	differs := binary.LittleEndian.Uint64(w[at:]) ^ uint64(uint16(key))*lanes
	lane := bits.TrailingZeros64((differs-lanes)&^differs&(lanes<<15)) &^ 15
	return uint16(binary.LittleEndian.Uint64(w[at+8:]) >> lane)
}

// Learn enters a word's hash in the lexicon, unless it is there or its bucket is full.
func (w *Weights) Learn(key uint32, unit uint16) {
	bucket := w[lexiconAt+key>>16*16:]
	for lane := 0; lane < 8 && w.Find(key) == 0; lane += 2 {
		if binary.LittleEndian.Uint16(bucket[8+lane:]) == 0 {
			binary.LittleEndian.PutUint16(bucket[lane:], uint16(key))
			binary.LittleEndian.PutUint16(bucket[8+lane:], unit)
		}
	}
}

// Joined is the hash of two characters of a script that is written without spaces.
func Joined(first, second uint32) uint32 { return (first*0x9e3779b1 ^ second) * 0x85ebca6b }

// Unit gives the unit of a token, and the hash that it is known by. before is the previous token's Word.
func (w *Weights) Unit(t *words.Token, before uint32) (unit uint16, key uint32) {
	if t.Flags&words.Unspaced != 0 {
		key = Joined(before, t.Word)
		if unit = w.Find(key); unit != 0 {
			return unit, key
		}
	}
	if t.Flags&(words.Long|words.Digit) == words.Long|words.Digit {
		return Code, t.Stem
	}
	if unit = w.Find(t.Word); unit != 0 {
		return unit, t.Word
	}
	return max(w.Find(t.Stem), Unknown), t.Stem
}

// Pair is the index of the gate's weight for two stems in a row.
func Pair(first, second uint32) uint32 { return (first>>16 ^ second) % Pairs }
