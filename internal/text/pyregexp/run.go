package pyregexp

import (
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// noteStarts fills re.starts from instruction pc on, and reports whether a match can be empty.
func (re *Regexp) noteStarts(pc uint32, seen []bool) (empty bool) {
	if seen[pc] {
		return false
	}
	seen[pc] = true
	switch inst := &re.prog.Inst[pc]; inst.Op {
	case syntax.InstMatch:
		return true
	case syntax.InstFail:
		return false
	case syntax.InstAlt, syntax.InstAltMatch:
		first, second := re.noteStarts(inst.Out, seen), re.noteStarts(inst.Arg, seen)
		return first || second
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		return re.noteStarts(inst.Out, seen)
	default:
		if len(inst.Rune) == 1 {
			for r := inst.Rune[0]; ; {
				re.starts[r%startsSize] = true
				if r = unicode.SimpleFold(r); r == inst.Rune[0] {
					return false
				}
			}
		}
		for i := 0; i < len(inst.Rune); i += 2 {
			for r := inst.Rune[i]; r <= min(inst.Rune[i+1], inst.Rune[i]+startsSize); r++ {
				re.starts[r%startsSize] = true
			}
		}
		return false
	}
}

const maxMatches = 100_000

type thread struct{ pc, start uint32 }

// machine follows every way through the program at once, in order of preference.
type machine struct {
	*Regexp
	text          string
	current, next []thread
	addedAt       []int // for each instruction, the step in which it was last reached
	step          int
	previous      rune // the characters around the place where threads are being added
	upcoming      rune
	at            int
}

// FindAll returns the byte spans of the matches in text, which do not overlap.
//
// A search can read far past the match that it returns, and the next then reads that again. Where a
// text makes this happen again and again, or has over maxMatches, its whole rest counts as one match.
func (re *Regexp) FindAll(text string) (spans [][2]int) {
	m := machine{Regexp: re, text: text, addedAt: make([]int, len(re.prog.Inst))}
	for from, reread := 0, 0; ; {
		span, ok := m.find(from)
		if !ok {
			return spans
		}
		if reread += m.at - span[1]; reread > 8*len(text)+1<<16 || len(spans) == maxMatches {
			span[1] = len(text)
		}
		spans, from = append(spans, span), span[1]
	}
}

func (m *machine) find(from int) (span [2]int, found bool) {
	m.current, m.next = m.current[:0], m.next[:0]
	size := m.moveTo(from)
	for {
		if len(m.next) == 0 {
			if found || size == 0 {
				return span, found
			}
			if start := m.nextStart(); start != m.at {
				size = m.moveTo(start)
			}
		}
		if !found && size > 0 && m.starts[m.upcoming%startsSize] {
			m.add(uint32(m.prog.Start), uint32(m.at))
		}
		m.current, m.next = m.next, m.current[:0]
		r, at := m.upcoming, m.at
		size = m.advance(size)
		for _, t := range m.current {
			inst := &m.prog.Inst[t.pc]
			if inst.Op == syntax.InstMatch {
				span, found = [2]int{int(t.start), at}, true
				break // the remaining threads are less preferred
			}
			if r >= 0 && inst.MatchRune(r) {
				m.add(inst.Out, t.start)
			}
		}
	}
}

// nextStart skips the characters that no match starts with.
func (m *machine) nextStart() int {
	for i, r := range m.text[m.at:] {
		if m.starts[r%startsSize] {
			return m.at + i
		}
	}
	return len(m.text)
}

// moveTo goes to a place, and returns the size of the character there.
func (m *machine) moveTo(at int) int {
	m.at, m.upcoming = at, -1
	if at > 0 {
		m.upcoming, _ = utf8.DecodeLastRuneInString(m.text[:at])
	}
	return m.advance(0)
}

func (m *machine) advance(by int) (size int) {
	m.at, m.previous, m.upcoming, m.step = m.at+by, m.upcoming, -1, m.step+1
	if m.at < len(m.text) {
		m.upcoming, size = utf8.DecodeRuneInString(m.text[m.at:])
	}
	return size
}

func (m *machine) add(pc, start uint32) {
	for m.addedAt[pc] != m.step {
		m.addedAt[pc] = m.step
		inst := &m.prog.Inst[pc]
		switch inst.Op {
		case syntax.InstFail:
			return
		case syntax.InstAlt, syntax.InstAltMatch:
			m.add(inst.Out, start)
			pc = inst.Arg
			continue
		case syntax.InstEmptyWidth:
			if !m.holds(syntax.EmptyOp(inst.Arg)) {
				return
			}
		case syntax.InstCapture:
			if rest := m.text[m.at:]; inst.Arg == 2*dollar && rest != "" && rest != "\n" {
				return
			}
		case syntax.InstNop:
		default:
			m.next = append(m.next, thread{pc, start})
			return
		}
		pc = inst.Out
	}
}

func (m *machine) holds(condition syntax.EmptyOp) bool {
	if condition&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0 {
		return (isWord(m.previous) != isWord(m.upcoming)) == (condition == syntax.EmptyWordBoundary)
	}
	return condition&^syntax.EmptyOpContext(m.previous, m.upcoming) == 0
}

func isWord(r rune) bool {
	return r >= 0x400 && r < 0x482 || r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r)
}
