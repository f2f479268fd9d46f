package model

import "encoding/binary"

// Dimensions is the length of a unit's meaning.
const Dimensions = 64

const (
	lookBack, lookAhead = 40, 20         // tokens around a window that are its surroundings
	fewestAround        = 8              // fewer tokens have no topic
	fitting             = 45 * One / 100 // the cosine from which a window fits its surroundings
	mostMisfit          = 3 * One / 2
)

// topic is the sum of some words' meanings, in which common words count for little.
type topic [Dimensions]int64

// misfit is what a window's score gains for having nothing to do with the words around it. It is
// never negative, so no choice of surroundings makes a sentence score less than it does alone.
func (r *Reader) misfit(start, end int) int {
	from, to := max(start-lookBack, 0), min(end+lookAhead, len(r.tokens)-1)
	if start-from+to-end < fewestAround {
		return 0
	}
	var inside, around topic
	r.addMeanings(&around, from, start)
	r.addMeanings(&inside, start, end)
	r.addMeanings(&around, end, to)
	lengths := root(inside.dot(&inside)) * root(around.dot(&around))
	if lengths == 0 {
		return 0
	}
	return min(max(3*(fitting-int(One*inside.dot(&around)/lengths)), 0), mostMisfit)
}

// addMeanings sums four dimensions to a word, in an order of its own, which cosines do not mind.
func (r *Reader) addMeanings(t *topic, from, to int) {
	var sums [Dimensions / 4]uint64
	for at := from; at < to; at++ {
		meaning := (*[Dimensions]byte)(r.weights[meaningsAt+int(r.unit(at)%Units)*Dimensions:])
		for i := 0; i < len(sums); i += 2 {
			eight := binary.LittleEndian.Uint64(meaning[4*i:]) ^ 0x8080*lanes
			sums[i] += eight & (0xff * lanes)
			sums[i+1] += eight >> 8 & (0xff * lanes)
		}
	}
	for i := range t {
		t[i] += int64(uint16(sums[i/4]>>(i%4*16))) - 128*int64(to-from)
	}
}

func (t *topic) dot(other *topic) (sum int64) {
	for i, value := range t {
		sum += value * other[i]
	}
	return sum
}

// root is the square root, rounded down.
func root(n int64) (r int64) {
	for bit := int64(1) << 20; bit > 0; bit >>= 1 {
		if next := r + bit; next*next <= n {
			r = next
		}
	}
	return r
}
