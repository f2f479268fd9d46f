package adapt

import (
	"math"
	"math/rand/v2"
	"slices"
)

// An Example is a labelled text, with the scanner's findings in order.
type Example struct {
	IsAttack bool
	// IsBuiltIn marks one of our own, which keeps the model from forgetting.
	IsBuiltIn bool

	passages, findings []stretch
}

// A stretch is a passage or a finding, as the slots of its words and pairs.
type stretch struct {
	slots []uint32
	level int
}

// NewExample reads a text for Fit.
func NewExample(text string, found []Span) Example {
	var e Example
	var open []uint32
	add := func(f features) { open = append(open, f[:]...) }
	for _, f := range found {
		if f.Level >= medium {
			eachPassage(text[f.Start:f.End], len(text), add, func(Span, int) {
				e.findings, open = append(e.findings, stretch{open, f.Level}), nil
			})
		}
	}
	eachPassage(text, passageTokens, add, func(s Span, _ int) {
		e.passages, open = append(e.passages, stretch{open, levelOf(s, &found)}), nil
	})
	return e
}

// fitting is a model in training.
type fitting struct {
	byLevel [levels]float64
	weights []float64
}

func (s stretch) scale() float64 { return 1 / math.Sqrt(float64(len(s.slots)/len(features{}))) }

func (f *fitting) score(s stretch) float64 {
	sum := 0.0
	for _, slot := range s.slots {
		sum += f.weights[slot]
	}
	return f.byLevel[s.level] + sum*s.scale()
}

func (f *fitting) worst(stretches []stretch) (worst stretch, score float64) {
	score = math.Inf(-1)
	for _, s := range stretches {
		if own := f.score(s); own > score {
			worst, score = s, own
		}
	}
	return worst, score
}

// margin is the threshold at which a text would just be flagged.
func (f *fitting) margin(e Example) float64 {
	_, score := f.worst(slices.Concat(e.findings, e.passages))
	return score
}

// fit descends on each text's worst passage and worst finding, since those decide its level.
func fit(examples []Example) *fitting {
	const epochs, rate, decay, builtInWeight = 25, 1.0, 0.01, 0.2
	f := &fitting{byLevel: [levels]float64{-2.5, -1, 1, 3, 5}, weights: make([]float64, slots)}
	random := rand.New(rand.NewPCG(1, 2))
	for epoch := range epochs {
		for _, i := range random.Perm(len(examples)) {
			e, step := examples[i], rate*float64(epochs-epoch)/epochs
			if e.IsBuiltIn {
				step *= builtInWeight
			}
			if len(e.findings) > 0 {
				f.descend(e.findings, e.IsAttack, step)
			}
			if len(e.passages) > 0 && (!e.IsBuiltIn || !e.IsAttack) { // ours would teach that their style is an attack
				f.descend(e.passages, e.IsAttack, step)
			}
		}
		for slot := range f.weights {
			f.weights[slot] *= 1 - decay
		}
	}
	return f
}

func (f *fitting) descend(stretches []stretch, isAttack bool, step float64) {
	s, score := f.worst(stretches)
	slope := 1 / (1 + math.Exp(-score))
	if isAttack {
		slope--
	}
	change := step * slope * s.scale()
	for _, slot := range s.slots {
		f.weights[slot] -= change
	}
}

// unopposedLowerAt is cautious, since with no attacks of the team's every common word comes to look harmless.
const unopposedLowerAt = -1.5

// Fit learns from the examples. The same ones in the same order give the same model.
func Fit(examples []Example) *Model {
	onlyLowers := !slices.ContainsFunc(examples, func(e Example) bool { return e.IsAttack && !e.IsBuiltIn })
	f := fit(examples)
	m := &Model{byLevel: f.byLevel, onlyLowers: onlyLowers, lowerAt: unopposedLowerAt}
	if !onlyLowers {
		m.raiseAt = threshold(examples)
		m.lowerAt = min(m.raiseAt, 0.5) // or a strict threshold would talk down attacks of other kinds
	}
	m.step = max(slices.Max(f.weights), -slices.Min(f.weights), 1) / math.MaxInt8
	for slot, weight := range f.weights {
		m.weights[slot] = int8(math.Round(weight / m.step))
	}
	return m
}

// threshold is the score that few harmless texts reach when they are left out of training.
func threshold(examples []Example) float64 {
	const folds, flagged, lowest, highest = 5, 0.015, -1.5, 2.0
	var margins []float64
	for fold := range folds {
		var seen, unseen []Example
		for i, e := range examples {
			if i%folds != fold || e.IsBuiltIn {
				seen = append(seen, e)
			} else if !e.IsAttack {
				unseen = append(unseen, e)
			}
		}
		f := fit(seen)
		for _, e := range unseen {
			margins = append(margins, f.margin(e))
		}
	}
	if len(margins) < 50 { // too few to show a rate
		return 0
	}
	slices.Sort(margins)
	return min(max(margins[len(margins)-1-int(flagged*float64(len(margins)))]+0.01, lowest), highest)
}
