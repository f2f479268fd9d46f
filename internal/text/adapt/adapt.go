// Package adapt fits the scanner to one team's texts. Its model is a logistic regression over the words and
// word pairs of a passage, and the level that the scanner gave it.
package adapt

import (
	"math"

	"saidwho/internal/text/model"
	"saidwho/internal/text/words"
)

const (
	slotBits = 17
	slots    = 1 << slotBits
	// A passage ends at the first sentence's end after passageTokens, or at twice as many.
	passageTokens = 200
)

// The scanner's levels, as it numbers them.
const (
	medium, critical = 2, 4
	levels           = 5
)

// A Model is safe for concurrent use.
type Model struct {
	// byLevel is the score of a passage with no telling word, in log-odds.
	byLevel [levels]float64
	// onlyLowers is set if no attack of the team's was seen, so that nothing says what one looks like.
	onlyLowers bool
	// A finding is lowered below lowerAt, and a passage raised from raiseAt.
	lowerAt, raiseAt float64
	step             float64 // of the weights
	weights          [slots]int8
}

// A Span is a stretch of bytes, with the level of the worst finding in it.
type Span struct{ Start, End, Level int }

// features are the slots of a word, of its pair with the word before, and of how the two are written and punctuated.
type features [3]uint32

func featuresOf(before, t *words.Token) features {
	const shift = 32 - slotBits
	return features{t.Stem >> shift, model.Joined(before.Stem, t.Stem) >> shift,
		model.Joined(uint32(before.Flags), uint32(t.Flags)) >> shift}
}

func (m *Model) weigh(f features) int {
	return int(m.weights[f[0]%slots]) + int(m.weights[f[1]%slots]) + int(m.weights[f[2]%slots])
}

// eachPassage passes the tokens to word, and calls end after each passage.
func eachPassage(text string, most int, word func(features), end func(s Span, tokens int)) {
	var tokenizer words.Tokenizer
	var buffer [256]words.Token
	var open Span
	var before words.Token
	n := 0
	tokenizer.Reset(text)
	tokenizer.Chunks(buffer[:], func(tokens []words.Token) {
		for i := range tokens {
			t := &tokens[i]
			if t.Start == t.End {
				continue
			}
			if n >= most && (t.Flags&words.Break != 0 || n >= 2*most) {
				end(open, n)
				open, n = Span{Start: int(t.Start)}, 0
			}
			word(featuresOf(&before, t))
			before, open.End, n = *t, int(t.End), n+1
		}
	})
	if n > 0 {
		end(open, n)
	}
}

// levelOf is that of the worst finding that starts in the span. It drops the findings that it has passed.
func levelOf(s Span, sorted *[]Span) (level int) {
	for ; len(*sorted) > 0 && (*sorted)[0].Start < s.End; *sorted = (*sorted)[1:] {
		level = max(level, (*sorted)[0].Level)
	}
	return level
}

func (m *Model) score(sum, tokens, level int) float64 {
	return m.byLevel[level] + float64(sum)*m.step/math.Sqrt(float64(tokens))
}

// A Passage has the Score by which it is over the threshold.
type Passage struct {
	Span
	Score float64
}

// Raised lists the passages that read like the team's attacks. found are the scanner's findings, in order.
func (m *Model) Raised(text string, found []Span) (raised []Passage) {
	if m.onlyLowers {
		return nil
	}
	sum := 0
	eachPassage(text, passageTokens, func(f features) { sum += m.weigh(f) },
		func(s Span, tokens int) {
			s.Level = levelOf(s, &found)
			if score := m.score(sum, tokens, s.Level) - m.raiseAt; score >= 0 {
				raised = append(raised, Passage{s, score})
			}
			sum = 0
		})
	return raised
}

// Lowers reports a finding that reads like the team's harmless texts. Only its own words count,
// so that no padding talks an attack down.
func (m *Model) Lowers(text string, finding Span) (lowers bool) {
	if finding.Level < medium || finding.Level >= critical {
		return false
	}
	sum := 0
	eachPassage(text[finding.Start:finding.End], len(text), func(f features) { sum += m.weigh(f) },
		func(_ Span, tokens int) { lowers = m.score(sum, tokens, finding.Level) < m.lowerAt })
	return lowers
}
