package markdown

import (
	"maps"
	"slices"
	"strings"
)

// Parts cleans an answer that comes in parts, which one client shows apart and another joins.
// So each part is cleaned alone, and what comes of that is cleaned again as one text.
type Parts struct {
	keep         func(link string, image bool) bool
	part, joined *Stream
	first        strings.Builder // its output, until a second part begins
	ahead        string          // what joined still holds back of the parts that have ended
}

// NewParts returns a Parts that judges links with keep, as Clean does.
func NewParts(keep func(link string, image bool) bool) *Parts {
	return &Parts{keep: keep, part: NewStream(keep)}
}

// Write takes the next piece of a part and returns the text that is now safe to show.
func (p *Parts) Write(piece string) string {
	if p.part.final {
		spent := p.part.context.spent - budgetPerByte*p.part.offset // all parts have one budget
		p.part = NewStream(p.keep)
		p.part.context.spent = max(spent, 0)
		if p.joined == nil {
			p.joined = NewStream(p.keep)
			p.joined.Write(p.first.String())
			p.ahead = p.joined.pending()
		}
	}
	return p.join(p.part.Write(piece))
}

// End ends a part, and returns what was still held back of it.
func (p *Parts) End() string {
	out := p.join(p.part.Close())
	if p.joined == nil {
		return out
	}
	rest := p.joined.pending()
	unsent, agrees := strings.CutPrefix(rest, p.ahead)
	p.ahead = rest
	switch {
	case !agrees:
		return out + p.partWays(rest) + p.End()
	case len(p.joined.held) > maxSpan: // or it would be read again for every part
		return out + unsent + p.partWays("")
	}
	return out + unsent
}

func (p *Parts) join(text string) string {
	if p.joined == nil {
		p.first.WriteString(text)
		return text
	}
	text = p.joined.Write(text)
	if n := min(len(text), len(p.ahead)); text[:n] == p.ahead[:n] {
		p.ahead = p.ahead[n:]
		return text[n:]
	}
	return p.partWays(text + string(p.joined.held))
}

// partWays goes on where the joined text loses a link whose start has been shown. A blank line
// cuts that start off, and from here nothing is code and any reference may be an image.
func (p *Parts) partWays(text string) string {
	p.ahead, p.joined = "", NewStream(p.keep)
	p.joined.context.disputed, p.joined.rawText = true, true
	p.joined.maybeImage, p.joined.imageRef, p.joined.looseRef = true, true, true
	return p.joined.Write("\n\n" + text)
}

// pending returns what Close would, and leaves the stream open.
func (s *Stream) pending() string {
	if len(s.held) == 0 {
		return ""
	}
	c := *s // it only appends to the context's text, so the two can share that
	c.held, c.out, c.row.sites = slices.Clone(s.held), nil, maps.Clone(s.row.sites)
	rest := c.Close()
	s.context.spent = c.context.spent
	return rest
}
