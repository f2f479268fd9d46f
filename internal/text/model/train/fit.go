package main

import (
	"math/rand/v2"

	"saidwho/internal/text/model"
)

// fit trains a model on texts.
func fit(texts []text, random *rand.Rand) (*model.Weights, error) {
	l, err := newLexicon(texts)
	if err != nil {
		return nil, err
	}
	c := newCourse(l, texts, random)
	tables := &model.Tables{Clusters: l.cluster}
	fitNetwork(c).export(tables)
	c.exportMeanings(tables)
	fitLinear(c, tables)
	l.weights.Set(tables)
	return l.weights, nil
}

func fitLinear(c *course, tables *model.Tables) {
	const epochs, phraseRate, gateRate, pruneAt = 24, 0.12, 0.3, 0.4
	gate, phrases := newGate(c.lexicon), newPhrases()
	var kept []int
	c.run(epochs, func(e example, left float32) bool {
		if left < pruneAt && kept == nil {
			kept = phrases.prune()
		}
		gate.learnGate(e, gateRate*left)
		return phrases.learnPhrases(e, phraseRate*left, c.random) < 1
	})
	gate.exportGate(c, tables)
	phrases.exportPhrases(kept, tables)
}

func fitNetwork(c *course) *network {
	const epochs, batch, rate, shiftRate, decay = 18, 128, 0.004, 0.02, 0.05
	n, seen := newNetwork(c.lexicon, c.random), 0
	c.run(epochs, func(e example, left float32) bool {
		n.rate = shiftRate * left
		score := n.learn(e)
		if seen++; seen%batch == 0 {
			for _, t := range []tensor{n.filters, n.hidden, n.heads} {
				t.step(rate*left, decay)
			}
			n.biases.step(rate*left, 0)
			n.steps++
		}
		return score < -5
	})
	return n
}

// learn takes a step on the example's highest-scoring windows, and gives the highest score.
func (n *network) learn(e example) float32 {
	const dropout = 0.2
	var kept [model.Filters]float32
	for k := range kept {
		kept[k] = when(n.random.Float32() < dropout, 0, 1/(1-dropout))
	}
	pools := make([]pool, len(e.segments))
	for i, s := range e.segments {
		pools[i] = n.convolve(s, i)
	}
	// A long attack is asked to show in each of its parts, or only its plainest would be learnt.
	const part = 6
	from, to := e.from, e.to
	if e.kind.hostile() && to-from > part {
		from += n.random.IntN(to - from - part + 1)
		to = from + part
	}
	best := n.bestWindows(pools[from:to], &kept)
	for head := range best {
		if target, weight := e.kind.lesson(head); weight > 0 {
			n.teach(&best[head], e.segments, head, target, weight*e.weight)
		}
	}
	if e.kind.hostile() && e.to-e.from < len(pools) {
		i := n.random.IntN(len(pools))
		w := n.read(pools[i:i+1], &kept)
		n.teach(&w, e.segments, model.PartOf, when(i >= e.from && i < e.to, 1, 0), 0.3)
	}
	return max(best[model.FromDocument].scores[model.FromDocument], best[model.FromUser].scores[model.FromUser])
}

// bestWindows gives each channel's highest-scoring run of up to three segments.
func (n *network) bestWindows(pools []pool, kept *[model.Filters]float32) (best [model.PartOf]window) {
	for a := range pools {
		for b := a; b < min(a+3, len(pools)); b++ {
			w := n.read(pools[a:b+1], kept)
			for head := range best {
				if b == 0 || w.scores[head] > best[head].scores[head] {
					best[head] = w
				}
			}
		}
	}
	return best
}

func (n *network) teach(w *window, segments []segment, head int, target, weight float32) {
	chance := sigmoid(w.scores[head])
	slope := (chance - target) * weight
	if target == 1 && n.steps > 400 {
		slope *= chance / (chance + 0.08) // an attack that looks like none at all may be mislabelled
	}
	// A slight slope is taken seldom and more steeply, which is the same on average and faster.
	const slight = 0.03
	if size := max(slope, -slope); size >= slight {
		n.blame(w, segments, head, slope)
	} else if n.random.Float32()*slight < size {
		n.blame(w, segments, head, when(slope > 0, slight, -slight))
	}
}
