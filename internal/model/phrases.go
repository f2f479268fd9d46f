package model

// Token is a word as the second stage sees it.
type Token struct {
	Unit, Cluster, Shape uint16
	Stem                 uint32 // tells apart the words that share a unit
}

// Before gives the token that stands distance places before segment[i].
func Before(segment []Token, i, distance int) Token {
	if i < distance {
		return Token{Unit: Nothing, Cluster: Nothing, Shape: Nothing}
	}
	return segment[i-distance]
}

// reach is the farthest apart that two words count as a pair.
const reach = 6

// Phrase appends the indexes of the phrases that end at segment[i]. A word that was just said has
// none, or a list of paths or addresses would add up to a finding. Nor does it tell much that a word
// is unknown, or so would a table.
func Phrase(out []uint32, segment []Token, i int) []uint32 {
	index := func(kind int, a, b uint16) uint32 {
		return uint32((uint64(kind)<<32 | uint64(a)<<16 | uint64(b)) * 0x9e3779b97f4a7c15 >> (64 - phraseBits - rivalBits))
	}
	t, last, given := segment[i], Before(segment, i, 1), len(out)
	for at := max(i-reach, 0); at < i; at++ {
		if segment[at].Stem == t.Stem && segment[at].Unit == t.Unit {
			return out[:given]
		}
		if at < i-1 && segment[at].Cluster != Unknown && t.Cluster != Unknown {
			out = append(out, index(5, segment[at].Cluster, t.Cluster))
		}
	}
	out = append(out, index(0, t.Unit, uint16(t.Stem)), index(2, last.Unit^uint16(last.Stem), t.Unit^uint16(t.Stem)))
	if t.Cluster == Unknown && last.Cluster == Unknown {
		return out
	}
	return append(out, index(1, t.Cluster, 0), index(3, last.Cluster, t.Cluster), index(4, t.Cluster, t.Shape))
}

// The phrase score of some tokens is their best run's sum of weights, less Toll a token and Doubt
// once. All are in steps of 1/PhraseOne. Taking the best run keeps padding from diluting it.
const (
	PhraseOne = 64
	Toll      = PhraseOne * 3 / 16
	Doubt     = PhraseOne * 4
)

// runs are the best sums of a stretch: of all of it, from its start, up to its end, and anywhere.
type runs struct{ whole, opening, closing, best int }

func (a runs) then(b runs) runs {
	return runs{a.whole + b.whole, max(a.opening, a.whole+b.opening), max(b.closing, a.closing+b.whole), max(a.best, b.best, a.closing+b.opening)}
}

func (w *Weights) phrases(segment []Token, head int) (r runs) {
	var buffer [4 + reach]uint32
	for i := range segment {
		sum := -Toll
		for _, index := range Phrase(buffer[:0], segment, i) {
			sum += w.phrase(index, head)
		}
		r.whole, r.closing = r.whole+sum, max(r.closing+sum, 0)
		r.opening, r.best = max(r.opening, r.whole), max(r.best, r.closing)
	}
	return r
}

// phrase is 0 for a phrase that its slot does not hold. Borrowed weights would add up to false alarms.
func (w *Weights) phrase(index uint32, head int) int {
	slot := w[phrasesAt+index/Rivals%Phrases*slotSize:][:slotSize]
	weight := int(int8(slot[1+head&1]))
	if uint32(slot[0]) != index%Rivals {
		weight = 0
	}
	return weight
}
