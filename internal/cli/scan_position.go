package cli

import (
	"strings"

	"saidwho/internal/text/words"
	"saidwho/scan"
)

// position is a place in a text. Lines and columns count from 1, columns in code points.
type position struct {
	offset, line, column int
	lineEnd              string
}

// startOf takes carriage returns for the line ends of a text that has no line feed.
func startOf(text string) position {
	if !strings.Contains(text, "\n") {
		return position{line: 1, column: 1, lineEnd: "\r"}
	}
	return position{line: 1, column: 1, lineEnd: "\n"}
}

// advanceTo moves to a finding. In a document, lines count from the start of its page or part.
func (p position) advanceTo(text string, m scan.Match) position {
	if m.Part != "" && m.PartStart > p.offset {
		p.offset, p.line, p.column = m.PartStart, 1, 1
	}
	return p.advance(text, m.Span[0])
}

// advance moves forward to offset, so that many findings in one text cost one pass.
func (p position) advance(text string, offset int) position {
	passed := text[p.offset:offset]
	if last := strings.LastIndex(passed, p.lineEnd); last >= 0 {
		p.line += strings.Count(passed, p.lineEnd)
		p.column, passed = 1, passed[last+1:]
	}
	p.offset, p.column = offset, p.column+words.Count(passed)
	return p
}
