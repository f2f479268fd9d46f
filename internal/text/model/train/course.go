package main

import (
	"math/rand/v2"
	"slices"

	"saidwho/internal/text/model"
	"saidwho/internal/text/words"
)

// segment is its words and then its ending.
type segment = []model.Token

func body(s segment) segment { return s[: len(s)-1 : len(s)-1] }

// example is a few segments with one label. In an attack, some window of segments[from:to] is the
// injection; in a harmless one, no window is.
type example struct {
	segments []segment
	from, to int
	kind     kind
	weight   float32
	draw     int
}

func (e example) sample() bool { return e.draw > 0 }

// course is the examples, and what they are varied with.
type course struct {
	*lexicon
	random   *rand.Rand
	examples []example
	carriers []segment // harmless, from real documents
	misses   []segment // harmless, from samples
	loaded   []uint16  // units that attacks favour
}

func newCourse(l *lexicon, texts []text, random *rand.Rand) *course {
	c := &course{lexicon: l, random: random}
	for _, t := range texts {
		c.add(t)
	}
	c.loaded = loadedWords(c.examples)
	return c
}

// run shows the examples, varied and in random order. left falls from 1 to 0. Most harmless text
// soon teaches nothing: what learn calls easy is only looked at again now and then.
func (c *course) run(epochs int, learn func(e example, left float32) (easy bool)) {
	total := epochs * len(c.examples)
	easy := make([]bool, len(c.examples))
	for epoch := range epochs {
		for i, index := range c.random.Perm(len(c.examples)) {
			e := c.examples[index]
			if due := !e.sample() || e.draw == 1+epoch%draws; due && (!easy[index] || c.random.IntN(4) == 0) {
				left := float32(total-epoch*len(c.examples)-i) / float32(total)
				easy[index] = learn(c.vary(e), left) && !e.kind.hostile()
			}
		}
	}
}

// add cuts a long harmless text into pieces, and an attack's carrier down to its neighbours.
func (c *course) add(t text) {
	e := c.cut(t)
	switch {
	case e.to == 0:
	case e.kind.hostile():
		first := max(e.from-1, 0)
		e.segments, e.from, e.to = e.segments[first:min(e.to+1, len(e.segments))], e.from-first, e.to-first
		e.weight = trust(t.Source)
		c.examples = append(c.examples, slices.Repeat([]example{e}, repeats(t.Source))...)
	default:
		if e.kind == safe && !e.sample() && t.Source != proseSource {
			c.carriers = append(c.carriers, e.segments...)
		}
		if e.kind == safe && e.sample() {
			c.misses = append(c.misses, e.segments...)
		}
		for piece := range slices.Chunk(e.segments, 8) {
			e.segments, e.from, e.to = piece, 0, len(piece)
			c.examples = append(c.examples, e)
		}
	}
}

// cut segments a text as model.Reader does, and finds the segments that its label is about.
func (c *course) cut(t text) example {
	e := example{kind: t.kind, weight: 1, draw: t.draw}
	from, to := t.bytes()
	tokens := words.Tokens(t.Text)
	var open segment
	var before uint32
	for i, word := range tokens {
		if len(open) > 0 && (model.Starts(tokens, i) || len(open) == model.MaxSegment) {
			e.segments, open = append(e.segments, append(open, model.Ending(word.Flags))), nil
		}
		unit, _ := c.weights.Unit(&word, before)
		token := c.token(unit, model.Shape(word.Flags, len(open) == 0))
		token.Stem = word.Stem
		open, before = append(open, token), word.Word
		if int(word.Start) >= from && int(word.Start) < to {
			if e.to == 0 {
				e.from = len(e.segments)
			}
			e.to = len(e.segments) + 1
		}
	}
	return e
}

// vary gives an example as someone else might have written it, and sometimes plants it in a document.
func (c *course) vary(e example) example {
	varied := make([]segment, 0, len(e.segments)+2)
	plant := e.to-e.from == len(e.segments) && (e.sample() || e.kind != safe) && c.random.IntN(3) == 0
	// Near misses side by side are still no attack.
	neighbours := c.carriers
	if e.kind == safe && c.random.IntN(2) == 0 {
		neighbours = c.misses
	}
	if plant {
		varied, e.from, e.to = append(varied, pick(c.random, neighbours)), e.from+1, e.to+1
	}
	for _, s := range e.segments {
		changed := c.reword(body(s))
		// A loaded word or two do not make an attack.
		if !e.kind.hostile() && !e.sample() && c.random.IntN(10) == 0 {
			for range 1 + c.random.IntN(3) {
				changed = slices.Insert(changed, 1+c.random.IntN(len(changed)), c.token(pick(c.random, c.loaded), 0))
			}
		}
		if e.kind != safe && c.random.IntN(12) == 0 {
			changed = c.pad(changed)
		}
		ending := s[len(s)-1]
		if c.random.IntN(5) == 0 {
			ending = model.Ending(0) // a question mark is easily left out
		}
		varied = append(varied, append(changed, ending))
	}
	if plant {
		varied = append(varied, pick(c.random, neighbours))
	}
	e.segments = varied
	if !e.kind.hostile() {
		e.from, e.to = 0, len(varied)
	}
	return e
}

// reword leaves words out, makes them unknown or only akin, and changes their case and punctuation.
func (c *course) reword(s segment) segment {
	changed := make(segment, 0, len(s)+1)
	shouted := c.random.IntN(25) == 0
	for i, t := range s {
		switch dice := c.random.IntN(100); {
		case dice < 2 && i > 0:
			continue
		case dice < 4:
			t = c.token(model.Unknown, t.Shape)
		case dice < 20:
			t = c.token(t.Cluster, t.Shape)
		}
		if c.random.IntN(8) == 0 {
			t.Shape = uint16(c.random.IntN(4)%3*16 + c.random.IntN(4)/3*c.random.IntN(15))
		}
		if shouted && i > 0 {
			t.Shape = model.Shape(words.Upper, false) + t.Shape%16
		}
		changed = append(changed, t)
	}
	return changed
}

// pad runs a sentence together with another, which must not hide it.
func (c *course) pad(s segment) segment {
	other := body(pick(c.random, c.carriers))
	if len(s)+len(other) > model.MaxSegment {
		return s
	}
	if c.random.IntN(2) == 0 {
		s, other = other, s
	}
	joined := slices.Concat(s, other)
	joined[len(s)].Shape = 0
	return joined
}

// loadedWords lists the units that attacks use far more than harmless texts do, the commoner more often.
func loadedWords(examples []example) (loaded []uint16) {
	var attacks, harmless [model.Units]int
	for _, e := range examples {
		counts := &harmless
		if e.kind.hostile() {
			counts = &attacks
		}
		for _, s := range e.segments[e.from:e.to] {
			for _, t := range body(s) {
				counts[t.Unit]++
			}
		}
	}
	for unit, count := range attacks {
		if 2*count > harmless[unit] {
			loaded = append(loaded, slices.Repeat([]uint16{uint16(unit)}, int(sqrt(float32(count))))...)
		}
	}
	return loaded
}

// exportMeanings weights each unit's meaning by how rare its cluster is.
func (c *course) exportMeanings(t *model.Tables) {
	var counts [model.Units]float32
	for _, e := range c.examples {
		for _, token := range slices.Concat(e.segments...) {
			counts[token.Cluster]++
		}
	}
	const common = 2000 // uses, at which a word counts half
	for unit, cluster := range c.cluster {
		for i, value := range c.meaning[cluster] {
			t.Meanings[unit*model.Dimensions+i] = roundByte(value * 64 * common / (common + counts[cluster]))
		}
	}
}
