package main

// linear scores tokens by their best run's sum of weights. The gate and the phrase judge are both
// of this kind, and learn by AdaGrad.
type linear struct {
	weights, squares []float32
	features         func(out []uint32, s segment, i, head int) []uint32
	toll, doubt      float32
	buffer           []uint32
}

// place is a run of tokens in a segment.
type place struct {
	segment, from, to int
}

// bestRun finds the run with the highest sum, which may go on from one segment into the next.
func (m *linear) bestRun(segments []segment, head int) (best []place, score float32) {
	var run []place
	var sum float32
	score = -99
	for n, s := range segments {
		for i := range s {
			if sum <= 0 {
				run, sum = run[:0], 0
			}
			if len(run) == 0 || i == 0 {
				run = append(run, place{segment: n, from: i})
			}
			run[len(run)-1].to = i + 1
			sum -= m.toll
			m.buffer = m.features(m.buffer[:0], s, i, head)
			for _, index := range m.buffer {
				sum += m.weights[index]
			}
			if sum > score {
				best, score = append(best[:0], run...), sum
			}
		}
	}
	return best, score
}

// learn takes a step on the best run, and gives its sum.
func (m *linear) learn(segments []segment, head int, target, weight, rate float32) float32 {
	run, sum := m.bestRun(segments, head)
	slope := (sigmoid(sum-m.doubt) - target) * weight
	// While nothing in an attack stands out, any of it may be what matters.
	if target == 1 && sum < 1.5 {
		run, slope = run[:0], slope/2
		for n, s := range segments {
			run = append(run, place{segment: n, to: len(s)})
		}
	}
	if max(slope, -slope) < 0.01 {
		return sum
	}
	for _, p := range run {
		for i := p.from; i < p.to; i++ {
			m.buffer = m.features(m.buffer[:0], segments[p.segment], i, head)
			for _, index := range m.buffer {
				m.squares[index] += float32(slope * slope)
				m.weights[index] -= rate * slope / sqrt(m.squares[index]+1)
			}
		}
	}
	return sum
}
