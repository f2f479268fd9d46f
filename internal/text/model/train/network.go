package main

import (
	"math/rand/v2"

	"saidwho/internal/text/model"
)

const (
	filters, hidden = model.Filters, model.Hidden
	dimensions      = model.Dimensions
	rowSize         = model.Width * filters
)

type vector [dimensions]float32

type row [rowSize]float32

// network is model's network in floating point. A unit's row is not free: it is the filters applied
// to the unit's meaning, so that words that training never saw act like their neighbours.
type network struct {
	*lexicon
	random                 *rand.Rand
	filters, hidden, heads tensor
	biases                 tensor
	shift                  [model.Units]vector // what training adds to a unit's meaning
	input                  [model.Units]vector // the sum of both, and of the cluster's shift
	rows                   [model.Units]row    // input through the filters
	made                   [model.Units]int    // the step at which the row was made
	steps                  int
	rate                   float32
}

func newNetwork(l *lexicon, random *rand.Rand) *network {
	n := &network{lexicon: l, random: random, steps: 100}
	noise := func(size int, scale float32) tensor {
		t := newTensor(size)
		for i := range t.value {
			t.value[i] = (random.Float32() - 0.5) * scale
		}
		return t
	}
	n.filters = noise(rowSize*dimensions, 0.2)
	n.hidden = noise(filters*hidden, 0.4)
	n.heads = noise(model.Heads*hidden, 0.5)
	n.biases = newTensor(hidden + model.Heads)
	return n
}

// row may be a few steps old, which saves time and costs no accuracy.
func (n *network) row(unit uint16) *row {
	if n.steps-n.made[unit] >= 6 {
		n.made[unit] = n.steps
		input, cluster := &n.input[unit], n.cluster[unit]
		*input = n.meaning[cluster]
		addScaled(input[:], 1, n.shift[cluster][:])
		if cluster != unit {
			addScaled(input[:], 1, n.shift[unit][:])
		}
		for i := range n.rows[unit] {
			n.rows[unit][i] = dot(n.filters.value[i*dimensions:][:dimensions], input[:])
		}
	}
	return &n.rows[unit]
}

// pool is each filter's strongest answer, and where it was given.
type pool struct {
	value [filters]float32
	place [filters]struct{ segment, token uint16 }
}

func (n *network) convolve(s segment, index int) (p pool) {
	for i := range s {
		part := func(distance int) (unit, shape *[filters]float32) {
			t, at := model.Before(s, i, distance), distance*filters
			return (*[filters]float32)(n.row(t.Unit)[at:]), (*[filters]float32)(n.row(t.Shape)[at:])
		}
		a, b := part(0)
		c, d := part(1)
		e, f := part(2)
		for k := range p.value {
			if sum := a[k] + b[k] + c[k] + d[k] + e[k] + f[k]; sum > p.value[k] {
				p.value[k], p.place[k].segment, p.place[k].token = sum, uint16(index), uint16(i)
			}
		}
	}
	return p
}

// window is the network's reading of up to three segments.
type window struct {
	pool
	hidden [hidden]float32
	scores [model.Heads]float32
}

func (n *network) read(pools []pool, scale *[filters]float32) (w window) {
	w.pool = pools[0]
	for i := range pools[1:] {
		for k, value := range &pools[i+1].value {
			if value > w.value[k] {
				w.value[k], w.place[k] = value, pools[i+1].place[k]
			}
		}
	}
	copy(w.hidden[:], n.biases.value)
	for k := range w.value {
		if w.value[k] *= scale[k]; w.value[k] > 0 {
			addScaled(w.hidden[:], w.value[k], n.hidden.value[k*hidden:])
		}
	}
	for i := range w.hidden {
		w.hidden[i] = max(w.hidden[i], 0)
	}
	for head := range w.scores {
		w.scores[head] = dot(w.hidden[:], n.heads.value[head*hidden:]) + n.biases.value[hidden+head]
	}
	return w
}

// blame passes the slope of the loss at one head back through a window.
func (n *network) blame(w *window, segments []segment, head int, slope float32) {
	var slopes [hidden]float32
	addScaled(n.heads.gradient[head*hidden:][:hidden], slope, w.hidden[:])
	n.biases.gradient[hidden+head] += slope
	for i, value := range w.hidden {
		if value > 0 {
			slopes[i] = slope * n.heads.value[head*hidden+i]
		}
	}
	addScaled(n.biases.gradient[:hidden], 1, slopes[:])
	for k, value := range w.value {
		if value == 0 {
			continue
		}
		addScaled(n.hidden.gradient[k*hidden:][:hidden], value, slopes[:])
		slope := dot(slopes[:], n.hidden.value[k*hidden:])
		for distance := range model.Width {
			t, at := model.Before(segments[w.place[k].segment], int(w.place[k].token), distance), (distance*filters+k)*dimensions
			for _, unit := range [...]uint16{t.Unit, t.Shape} {
				addScaled(n.filters.gradient[at:][:dimensions], slope, n.input[unit][:])
				addScaled(n.shift[unit][:], -n.rate*slope*when(unit < firstCluster, 0.1, 1), n.filters.value[at:])
			}
		}
	}
}

func when(condition bool, yes, no float32) float32 {
	if condition {
		return yes
	}
	return no
}

// export rounds the network into t.
func (n *network) export(t *model.Tables) {
	const rowScale = 32
	n.steps += 100
	for unit := range t.Rows {
		for i, value := range n.row(uint16(unit)) {
			t.Rows[unit][i] = roundByte(value * rowScale)
		}
	}
	for i := range hidden {
		for k := range filters {
			t.Hidden[k][i] = round(n.hidden.value[k*hidden+i] * (1 << model.HiddenFraction / rowScale))
		}
		t.Hidden[model.Filters][i] = round(n.biases.value[i] * (1 << model.HiddenFraction))
		for head := range t.Heads {
			t.Heads[head][i] = round(n.heads.value[head*hidden+i] * (1 << model.Fraction))
		}
	}
	for head := range t.Heads {
		t.Heads[head][hidden] = round(n.biases.value[hidden+head] * (1 << model.Fraction))
	}
}
