// Package markdown removes, from a model's Markdown, the images and links that would carry
// data out to whoever reads or renders it.
//
// Renderers disagree on what is a link, so anything that one of them could take for a link
// is judged. They must all agree that a stretch is code before it is left alone; goldmark
// decides that, reading the output so far, which is what a renderer will see.
package markdown

import (
	"strings"
	"unicode/utf8"
)

// What stands in place of a removed link. The space inside keeps it from being a destination.
const (
	linkRemoved  = "(link removed)"
	imageRemoved = "(image removed)"
)

// more is returned, in place of a length, by a step that cannot decide without further text.
const more = -1

// Clean returns markdown without the links and images that keep refuses, and their number.
// keep gets each destination decoded, as a browser would request it; image is true when a
// renderer would fetch it without a click.
func Clean(markdown string, keep func(link string, image bool) bool) (clean string, removed int) {
	s := NewStream(keep)
	s.final = true
	s.out = make([]byte, 0, len(markdown))
	s.scan(markdown)
	return string(s.out), s.removed
}

// A Stream cleans text that arrives in pieces. However the text is split, the strings that
// Write and Close return add up to what Clean returns.
type Stream struct {
	keep    func(link string, image bool) bool
	held    []byte // input that may be an unfinished link
	retryAt int    // the length of held that is worth another look
	final   bool   // no more input will come
	offset  int    // input consumed so far
	out     []byte // output not yet returned
	removed int
	listing bool // for Links, whose caller removes nothing

	last       byte // the latest byte of output
	blank      bool // the line so far is blank
	inLabel    bool // a plain "[" is open, so "](" surely makes a link
	labelStart int
	afterLink  bool // the current word holds a link that stayed
	imageEnd   int  // the offset at which a plain image's label ends
	maybeImage bool // an image may be open in this paragraph
	imageRef   bool // an image may refer to a definition
	looseRef   bool // a definition stayed that no image may use
	tagEnd     int  // the offset at which the current HTML tag ends
	rawText    bool // after some tags, marked passes text to the browser unescaped
	codeEnd    int  // the offset at which the current code span ends
	codeLine   bool // the rest of this line is in a code block

	context context
	row     row
}

// NewStream returns a Stream that judges links with keep, as Clean does.
func NewStream(keep func(link string, image bool) bool) *Stream {
	return &Stream{keep: keep, last: '\n', blank: true}
}

// Write takes the next piece and returns the text that is now safe to show.
func (s *Stream) Write(piece string) string {
	if len(s.held) > 0 {
		s.held = append(s.held, piece...)
		if len(s.held) < s.retryAt && !s.final {
			return ""
		}
		piece = string(s.held)
	}
	s.held = append(s.held[:0], s.scan(piece)...)
	// A long unfinished link is read again only once it has grown by a share, which keeps time linear.
	s.retryAt = len(s.held) + len(s.held)/256*32
	out := string(s.out)
	s.out = s.out[:0]
	return out
}

// Close returns the text that was still held back.
func (s *Stream) Close() string {
	s.final = true
	return s.Write("")
}

// scan consumes as much of text as can be decided, and returns the rest.
func (s *Stream) scan(text string) string {
	for text != "" {
		n := s.step(text)
		if n == more {
			break
		}
		s.offset += n
		text = text[n:]
	}
	return text
}

// step handles the start of text and returns how much of it was consumed.
func (s *Stream) step(text string) int {
	switch {
	case s.codeLine:
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			return s.pass(text)
		}
		s.codeLine = false
		return s.pass(text[:end])
	case s.offset < s.codeEnd:
		return s.pass(text[:min(len(text), s.codeEnd-s.offset)])
	}
	switch text[0] {
	case ' ', '\n':
		return s.pass(text[:1])
	case '!':
		return s.image(text)
	case '[':
		s.inLabel, s.labelStart = s.last != '\\', s.offset+1
		return s.pass(text[:1])
	case ']':
		return s.closeLabel(text)
	case '<':
		return s.angle(text)
	}
	return s.word(text)
}

// pass copies text to the output.
func (s *Stream) pass(text string) int {
	for i := range len(text) {
		switch c := text[i]; c {
		case '\n':
			s.maybeImage = s.maybeImage && !s.blank
			s.blank, s.inLabel, s.afterLink = true, false, false
		case ' ', '\t', '\r':
			s.afterLink = false
		case '`', '<', ']', '\\', '|':
			s.blank, s.inLabel = false, false
		default:
			s.blank = false
		}
	}
	if text != "" {
		s.last = text[len(text)-1]
	}
	s.out = append(s.out, text...)
	s.context.text = append(s.context.text, text...)
	return len(text)
}

// unlessCode runs change, which alters the start of text, unless that is code.
func (s *Stream) unlessCode(text string, change func() int) int {
	switch where, n := s.context.locate(text, s.offset, s.final); where {
	case undecided:
		return more
	case inCodeBlock:
		s.codeLine = true
		return 0
	case inCodeSpan:
		s.codeEnd = s.offset + n
		return 0
	}
	return change()
}

// remove replaces text[keep:end] with a note.
func (s *Stream) remove(text string, keep, end int, image bool) int {
	return s.unlessCode(text, func() int {
		s.pass(text[:keep])
		if !isSpace(s.last) && (s.afterLink || !strings.ContainsRune(`[(*_"'>`, rune(s.last))) {
			s.pass(" ") // so that the note joins nothing before it
		}
		if image {
			s.pass(imageRemoved)
		} else {
			s.pass(linkRemoved)
		}
		s.removed++
		return end
	})
}

// passLink copies a link that stays. With a space after it, if the text that follows could
// be taken for more of the link.
func (s *Stream) passLink(text string, end int, sealed bool) int {
	after := text[end:]
	if sealed {
		after = " "
	}
	after = strings.TrimLeftFunc(after, isClosing)
	if !s.final && !utf8.FullRuneInString(after) {
		return more
	}
	if after == "" || isSpace(after[0]) || after[0] == '<' {
		s.pass(text[:end])
		s.afterLink = true
		return end
	}
	return s.unlessCode(text, func() int {
		s.pass(text[:end])
		s.pass(" ")
		return end
	})
}

// allows reports whether a link may stay. label is the length of its text, or -1 if it has none.
func (s *Stream) allows(link string, image bool, label int) bool {
	if strings.ContainsAny(link, "<`") || strings.Contains(link, "![") || strings.Contains(link, "](") {
		if s.listing {
			s.keep(link, image)
		}
		return false // passed unread, it could hide another link
	}
	if image {
		return s.keep(link, true)
	}
	if !s.keep(link, false) {
		return false
	}
	// What may be an image was chosen by the user or the operator, and is no attacker's alphabet.
	return s.offset < s.tagEnd || !s.row.spells(link, label, s.offset) || s.keep(link, true)
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
