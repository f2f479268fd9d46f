package scan

import (
	"slices"
	"sync"

	w "saidwho/internal/text/words"
)

// A text of halvedBytes or more is read in two halves at once, on any number of cores, so that every
// machine finds the same. They meet at a line break, and each reads on into the other for context.
const (
	halvedBytes = 64 << 10
	overlap     = 1 << 10
)

// task is how to judge the parts of one text.
type task struct {
	fromUser  bool
	userRules []userRule
}

// part is what was found in a part of a text.
type part struct {
	found   []finding
	flooded bool
	joined  *view // what was read, if that is the strings of the text
}

func (t task) findAll(text string) []finding {
	var direct, inStrings part
	if from, cut, to, ok := halves(text); ok {
		parts := together(
			func() part { return t.readPart(text[:to], 0) },
			func() part { return t.readPart(text[from:], 0) },
			func() part { return t.readStrings(text) })
		direct, inStrings = bothHalves(parts[0], parts[1], from, cut), parts[2]
	} else if direct = t.readPart(text, 0); !direct.flooded {
		inStrings = t.readStrings(text)
	}
	found := matchUserRules(direct.found, t.userRules, text)
	if joined := inStrings.joined; joined != nil {
		found = joined.place(found, notFoundAlready(inStrings.found, joined, found))
	}
	if direct.flooded || inStrings.flooded {
		return append(found, flood(text))
	}
	return found
}

func (t task) readPart(text string, depth int) (p part) {
	r := readers.Get().(*reader)
	r.task, r.flooded = t, false
	p.found = r.read(text, depth)
	p.flooded = r.flooded
	r.release()
	return p
}

func (t task) readStrings(text string) (p part) {
	if joined := joinStrings(text); joined != nil {
		p = t.readPart(joined.text, 1)
		p.joined = joined
	}
	return p
}

// halves finds three line breaks near the middle of text, at least overlap apart.
func halves(text string) (from, cut, to int, ok bool) {
	if len(text) < halvedBytes {
		return 0, 0, 0, false
	}
	from = indexFrom(text, len(text)/2-2*overlap, '\n')
	cut = indexFrom(text, min(from+overlap, len(text)), '\n')
	to = indexFrom(text, min(cut+overlap, len(text)), '\n')
	return from, cut, to, to-len(text)/2 < len(text)/8 && isWordy(text[from:cut]) && isWordy(text[cut:to])
}

// isWordy reports text that no phrase or encoded passage reaches across, as one can across padding.
func isWordy(text string) bool {
	var tokenizer w.Tokenizer
	var buf [128]w.Token
	tokenizer.Reset(text)
	words := 0
	for _, t := range tokenizer.Next(buf[:]) {
		apart := t.Flags&(w.Space|w.Line) == w.Space || t.Flags&(w.Quote|w.Unspaced) != 0
		words += count(apart && t.End-t.Start > 2 && t.Flags&(w.Digit|w.Single) == 0)
	}
	return words > 2*reach
}

// bothHalves keeps the findings that reach into a half's own side of the cut.
func bothHalves(first, second part, from, cut int) part {
	found := slices.DeleteFunc(first.found, func(f finding) bool { return f.start >= cut })
	for _, f := range second.found {
		if f.start, f.end = f.start+from, f.end+from; f.end > cut {
			found = append(found, f)
		}
	}
	return part{found: found, flooded: first.flooded || second.flooded}
}

// together runs the readings at once. A panic in one goes on in the caller, which makes the text Invalid.
func together(readings ...func() part) []part {
	parts, failures := make([]part, len(readings)), make([]any, len(readings))
	var running sync.WaitGroup
	for i, read := range readings {
		running.Go(func() {
			defer func() { failures[i] = recover() }()
			parts[i] = read()
		})
	}
	running.Wait()
	for _, failure := range failures {
		if failure != nil {
			panic(failure)
		}
	}
	return parts
}
