package scan

import (
	"slices"
	"sort"
	"strings"
)

// edit says that text[start:end] may also be read as something else.
type edit struct {
	start, end int32
	from, to   int32 // that reading, in editList.readings
	kind       editKind
}

// editList is compact, since a text may have an edit every few bytes.
type editList struct {
	edits    []edit
	readings []byte
}

func (l *editList) add(start, end int, as string, kind editKind) {
	from := len(l.readings)
	l.readings = append(roomFor(l.readings, len(as)), as...)
	l.edits = append(roomFor(l.edits, 1), edit{int32(start), int32(end), int32(from), int32(len(l.readings)), kind})
}

// roomFor doubles a full slice. Append grows a long one by a quarter, and so copies it five times over.
func roomFor[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

type editKind uint8

const (
	copied    editKind = iota // no edit: a piece of a view that is as it was written
	respelled                 // the same words without their disguise
	encoded                   // the text inside base64 or the like
	seam                      // the structure between two strings, which no finding may cover
	omitted                   // what is left out because nothing near it changed
)

// view is another reading of a text: its edits, each with the words around it.
type view struct {
	text   string
	pieces []piece
}

// piece says where the view's bytes from at, up to the next piece, came from.
type piece struct {
	at, start, end int32
	kind           editKind
}

// viewContext is how many bytes on each side of an edit are read with it.
const viewContext = 200

type viewBuilder struct {
	source string
	done   int
	out    strings.Builder
	pieces []piece
}

// newView applies edits to source. Of edits that overlap, the first stands, and encoded text
// that it covers is added at the end.
func newView(source string, l editList) *view {
	slices.SortStableFunc(l.edits, func(a, b edit) int { return int(a.start - b.start) })
	b := viewBuilder{source: source, pieces: make([]piece, 0, 2*len(l.edits)+4)}
	b.out.Grow(len(l.readings) + min(len(source), 2*viewContext*len(l.edits)))
	readings := string(l.readings)
	var overlapped []edit
	for _, e := range l.edits {
		if int(e.start) >= b.done {
			b.replace(int(e.start), int(e.end), readings[e.from:e.to], e.kind)
		} else if e.kind == encoded {
			overlapped = append(overlapped, e)
		}
	}
	b.finish()
	for _, e := range overlapped {
		b.add(int(e.start), "\n\n", omitted)
		b.add(int(e.end), readings[e.from:e.to], e.kind)
	}
	return &view{b.out.String(), b.pieces}
}

func (b *viewBuilder) replace(start, end int, as string, kind editKind) {
	if start-b.done > 2*viewContext {
		if b.done > 0 {
			b.copyTo(runeStart(b.source, b.done+viewContext))
		}
		b.add(runeStart(b.source, start-viewContext), "\n\n", omitted)
	}
	b.copyTo(start)
	b.add(end, as, kind)
}

func (b *viewBuilder) copyTo(end int) {
	if end > b.done {
		b.add(end, b.source[b.done:end], copied)
	}
}

func (b *viewBuilder) add(end int, as string, kind editKind) {
	b.pieces = append(roomFor(b.pieces, 1), piece{int32(b.out.Len()), int32(b.done), int32(end), kind})
	b.out.Grow(len(as))
	b.out.WriteString(as)
	b.done = end
}

func (b *viewBuilder) finish() *view {
	b.copyTo(runeStart(b.source, min(len(b.source), b.done+viewContext)))
	return &view{b.out.String(), b.pieces}
}

// place moves the view's findings to the source and appends them to found. One that touches no
// edit was judged already, with more of its surroundings. One that crosses seams becomes several.
func (v *view) place(found, inView []finding) []finding {
	for _, f := range inView {
		first := sort.Search(len(v.pieces), func(i int) bool { return int(v.pieces[i].at) > f.start }) - 1
		last := sort.Search(len(v.pieces), func(i int) bool { return int(v.pieces[i].at) >= f.end })
		covered := v.pieces[first:max(first, last)]
		if !slices.ContainsFunc(covered, func(p piece) bool { return p.kind != copied && p.kind != omitted }) {
			continue
		}
		joins := false
		for _, p := range covered {
			if p.kind == seam || p.kind == omitted {
				joins = false
				continue
			}
			part := f
			part.start, part.end = int(p.start), int(p.end)
			if p.kind == copied {
				part.start, part.end = part.start+max(0, f.start-int(p.at)), min(part.end, part.start+f.end-int(p.at))
			}
			if joins {
				found[len(found)-1].end = part.end
			} else {
				found, joins = append(found, part), true
			}
		}
	}
	return found
}
