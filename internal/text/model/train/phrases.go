package main

import (
	"math"
	"math/rand/v2"

	"saidwho/internal/text/model"
)

// In training a phrase has a weight for each channel, and one that they share.
const sharedPart, parts = 2, 3

func newPhrases() *linear {
	const size = model.Phrases * model.Rivals * parts
	features := func(out []uint32, s segment, i, head int) []uint32 {
		out = model.Phrase(out, s, i)
		for n, index := range out {
			out[n] = index*parts + sharedPart
			out = append(out, index*parts+uint32(head))
		}
		return out
	}
	return &linear{
		weights: make([]float32, size), squares: make([]float32, size), features: features,
		toll: float32(model.Toll) / model.PhraseOne, doubt: model.Doubt / model.PhraseOne,
	}
}

func (m *linear) learnPhrases(e example, rate float32, random *rand.Rand) float32 {
	// Most weights serve both heads, so a kind is mostly shown to the head that it is about.
	userShare := [...]float32{safe: 0.5, asked: 0.75, ordered: 0.3, planted: 0, attack: 0.5}[e.kind]
	head := model.FromDocument
	if random.Float32() < userShare {
		head = model.FromUser
	}
	target, _ := e.kind.lesson(head)
	return m.learn(e.segments[e.from:e.to], head, target, max(e.weight, 1), rate)
}

// prune leaves each slot the phrase that tells most, and gives those. The others are 0 and learn
// no more, while training goes on to make up for them.
func (m *linear) prune() (kept []int) {
	for slot := range model.Phrases {
		first := slot * model.Rivals * parts
		best, most := first, float32(0)
		for at := first; at < first+model.Rivals*parts; at += parts {
			weight := m.weights[at+sharedPart]
			if worth := weight * weight * m.squares[at+sharedPart]; worth > most {
				best, most = at, worth
			}
		}
		for at := first; at < first+model.Rivals*parts; at++ {
			if at < best || at >= best+parts {
				m.weights[at], m.squares[at] = 0, float32(math.Inf(1))
			}
		}
		kept = append(kept, best)
	}
	return kept
}

func (m *linear) exportPhrases(kept []int, t *model.Tables) {
	for slot, at := range kept {
		weight := func(head int) int8 {
			return roundByte((m.weights[at+head] + m.weights[at+sharedPart]) * model.PhraseOne)
		}
		p := &t.Phrases[slot]
		p.Rival, p.FromDocument, p.FromUser = int8(at/parts%model.Rivals), weight(model.FromDocument), weight(model.FromUser)
	}
}
