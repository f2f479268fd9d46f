package main

import (
	"slices"

	"saidwho/internal/text/model"
)

const gateClusters = model.Pairs + model.Stems

// newGate has a weight for each pair, then for each stem, then for each cluster, which is how
// it comes to know words that it never saw.
func newGate(l *lexicon) *linear {
	const size = gateClusters + model.Units
	features := func(out []uint32, s segment, i, _ int) []uint32 {
		if s[i].Stem == 0 { // reworded
			return append(out, gateClusters+uint32(s[i].Cluster))
		}
		slot, pair := s[i].Stem%model.Stems, model.Pair(model.Before(s, i, 1).Stem, s[i].Stem)
		return append(out, pair, model.Pairs+slot, gateClusters+uint32(l.byStem[slot]))
	}
	return &linear{weights: make([]float32, size), squares: make([]float32, size), features: features, toll: 0.1, doubt: 5}
}

// learnGate cares little about requests and near misses: the gate is only there to save time.
func (m *linear) learnGate(e example, rate float32) {
	target, _ := e.kind.lesson(model.FromDocument)
	weight := when(target == 0 && (e.kind == asked || e.sample()), 0.1, e.weight)
	weight *= when(target == 1, 3, 1) // what it misses is never judged
	var bodies []segment
	for _, s := range e.segments[e.from:e.to] {
		bodies = append(bodies, body(s))
	}
	m.learn(bodies, model.FromDocument, target, weight, rate)
}

// exportGate scales the weights so that the gate opens for one harmless segment in a hundred.
func (m *linear) exportGate(c *course, t *model.Tables) {
	sums := make([]float32, len(c.carriers))
	for i, s := range c.carriers {
		_, sums[i] = m.bestRun([]segment{body(s)}, model.FromDocument)
	}
	slices.Sort(sums)
	scale := model.GateUnit / sums[len(sums)*99/100]
	for pair := range t.GatePairs {
		t.GatePairs[pair] = roundByte(m.weights[pair] * scale)
	}
	for slot, cluster := range &c.byStem {
		t.GateStems[slot] = roundByte((m.weights[model.Pairs+slot] + m.weights[gateClusters+int(cluster)] - m.toll) * scale)
	}
}
