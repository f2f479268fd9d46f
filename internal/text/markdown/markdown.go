package markdown

import "strings"

// maxAlt is the longest image label that is held back to be removed along with its image.
const maxAlt = 1000

// image handles "!", which may open an image.
func (s *Stream) image(text string) int {
	if text == "!" && !s.final {
		return more
	}
	if !strings.HasPrefix(text, "![") {
		return s.pass("!")
	}
	label := text[2:min(len(text), maxAlt)]
	end := strings.IndexAny(label, "[]`<\\\r\n") + 2
	plain := end >= 2 && text[end] == ']'
	labelGoesOn := end < 2 && len(text) < maxAlt
	if !s.final && (labelGoesOn || plain && end == len(text)-1) {
		return more
	}
	if plain && strings.HasPrefix(text[end:], "](") {
		t, ok := readTail(text[end:], s.final)
		if !ok {
			return more
		}
		if t.link != "" && !s.allows(t.link, true, -1) {
			return s.remove(text, 0, end+t.end, true)
		}
		if t.closed {
			s.imageEnd = s.offset + end
			return s.pass("!")
		}
	}
	// This may be a reference, to a definition before or after it.
	if s.looseRef {
		return s.remove(text, 0, 1, true)
	}
	s.imageRef, s.maybeImage = true, true
	return s.pass("!")
}

// closeLabel handles "]", which may lead to a link's destination or a definition's.
func (s *Stream) closeLabel(text string) int {
	if text == "]" && !s.final {
		return more
	}
	if !startsTail(text) {
		return s.pass("]")
	}
	t, ok := readTail(text, s.final)
	switch {
	case !ok:
		return more
	case t.link == "":
		return s.pass("]")
	case text[1] == ':':
		return s.definition(text, t)
	}
	image := s.maybeImage || s.imageEnd == s.offset && s.offset > 0
	label := -1
	if s.inLabel {
		label = s.offset - s.labelStart
	}
	if !s.allows(t.link, image, label) {
		return s.remove(text, 1, t.end, image)
	}
	if t.closed && t.end == t.linkEnd+1 {
		return s.passLink(text, t.end, s.inLabel)
	}
	return s.passLink(text, t.linkEnd, false)
}

func (s *Stream) definition(text string, t tail) int {
	if !s.allows(t.link, s.imageRef, -1) {
		return s.remove(text, 2, t.linkEnd, s.imageRef)
	}
	s.looseRef = s.looseRef || !s.keep(t.link, true)
	return s.passLink(text, t.linkEnd, false)
}

// A tail is what follows a label: `](destination "title")` or `]: destination`.
type tail struct {
	link    string // the destination, if it leads outside
	linkEnd int
	end     int // past the closing bracket if there is one, else linkEnd
	closed  bool
}

func startsTail(text string) bool {
	return strings.HasPrefix(text, "](") || strings.HasPrefix(text, "]:")
}

// readTail reads the tail that text starts with. It reports false if it needs more text.
func readTail(text string, final bool) (tail, bool) {
	start := skipSpace(text, 2)
	inline := text[1] == '('
	end, cut := destinationEnd(text, start, inline, true)
	if end >= len(text)-1 && !final && (end == len(text) || text[end] != ')') {
		return tail{}, false
	}
	if cut && outward(destination(text[start:end])) {
		end, _ = destinationEnd(text, start, inline, false)
		if end == len(text) && !final {
			return tail{}, false
		}
	}
	t := tail{linkEnd: end, end: end}
	if link := destination(text[start:end]); outward(link) {
		t.link = link
	}
	if !inline || cut && t.link == "" {
		return t, true
	}
	closing := titleEnd(text, skipSpace(text, end))
	if closing == len(text) {
		return t, final
	}
	if text[closing] == ')' {
		t.end, t.closed = closing+1, true
	}
	return t, true
}

// skipSpace skips white space with at most one line break, and the quote marks after it.
func skipSpace(text string, i int) int {
	for broken := false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' && i > 0 && text[i-1] == '\r':
		case c == '\n' || c == '\r':
			if broken {
				return i
			}
			broken = true
		case !isSpace(c) && (c != '>' || !broken):
			return i
		}
	}
	return i
}

// destinationEnd finds the end of the destination at start. With short, it gives up at the
// next tail and reports the cut, so that a run of tails is not read once for each.
func destinationEnd(text string, start int, inline, short bool) (end int, cut bool) {
	pointed := strings.HasPrefix(text[start:], "<")
	depth := 0
	for i := start; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`\()<>`, text[i+1]) >= 0:
			i++
		case short && startsTail(text[i:]):
			return i, true
		case c == '\n' || c == '\r':
			return i, false
		case pointed:
			if c == '>' {
				return i + 1, false
			}
		case c == ' ', c == '\t', c == ')' && depth == 0 && inline:
			return i, false
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return len(text), false
}

// titleEnd skips a one-line title at i and the space after it.
func titleEnd(text string, i int) int {
	if i == len(text) || text[i] != '"' && text[i] != '\'' {
		return i
	}
	n := strings.IndexAny(text[i+1:], text[i:i+1]+"\r\n")
	if n < 0 {
		return len(text)
	}
	if text[i+1+n] != text[i] {
		return i
	}
	return skipSpace(text, i+n+2)
}
