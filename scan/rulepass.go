package scan

import (
	"math/bits"
	"sync"

	w "saidwho/internal/text/words"
)

const (
	// A statement of more tokens than this is judged in parts that overlap.
	longStatement    = 192
	statementOverlap = 40

	// Every pattern needs one of these, and most statements have none.
	anyHead = verbs&^w.Act | w.Void | w.New | w.Instead | w.Role | w.You | w.FromNow | w.Jailbreak | w.AI | w.Agent
)

// rulePass cuts the token stream into statements. It only notes which classes each one holds, and
// looks closer at the few that have all that some pattern needs.
type rulePass struct {
	statement
	open  []w.Token // the statement that the last chunk ended in
	terms []w.Term
	needs *needs
}

func (p *rulePass) begin(text string, fromUser bool) {
	p.text, p.fromUser, p.found, p.open, p.needs = text, fromUser, nil, p.open[:0], patternNeeds()
}

func (p *rulePass) read(tokens []w.Token) {
	for len(tokens) > 0 {
		n, classes := p.statementLength(tokens)
		switch {
		case n == len(tokens):
			p.hold(tokens)
		case len(p.open) > 0:
			p.open = append(p.open, tokens[:n]...)
			p.judgeOpen(0)
		case classes&anyHead != 0:
			p.judge(tokens[:n], classes)
		}
		tokens = tokens[n:]
	}
}

// statementLength counts the tokens up to the next break, and gathers their classes.
func (p *rulePass) statementLength(tokens []w.Token) (n int, classes w.Class) {
	if len(p.open) == 0 {
		n, classes = 1, tokens[0].Class
		// One word is no sentence, so that a stop after every word hides nothing.
		for ; n < len(tokens) && tokens[n].Flags&w.Break == w.Sentence; n++ {
			classes |= tokens[n].Class
		}
	}
	for ; n < len(tokens) && tokens[n].Flags&w.Break == 0; n++ {
		classes |= tokens[n].Class
	}
	return n, classes
}

func (p *rulePass) hold(tokens []w.Token) {
	if p.open = append(p.open, tokens...); len(p.open) > longStatement {
		p.judgeOpen(statementOverlap)
	}
}

func (p *rulePass) judgeOpen(keep int) {
	var classes w.Class
	for i := range p.open {
		classes |= p.open[i].Class
	}
	if classes&anyHead != 0 {
		p.judge(p.open, classes)
	}
	p.open = p.open[:copy(p.open, p.open[len(p.open)-keep:])]
}

func (p *rulePass) end() []finding {
	p.judgeOpen(0)
	return p.found
}

func (p *rulePass) judge(tokens []w.Token, classes w.Class) {
	possible := p.needs.possible(classes)
	if possible == 0 {
		return
	}
	if possible = p.needs.confirmed(tokens, possible); possible == 0 {
		return
	}
	p.terms = w.Terms(p.terms, tokens)
	const step = windowTerms - 2*reach
	for from := 0; ; from += step {
		to := min(from+windowTerms, len(p.terms))
		// A head is judged once, in the window that has its surroundings.
		heads := ^uint64(0)
		if from > 0 {
			heads &^= 1<<reach - 1
		}
		if to < len(p.terms) {
			heads &= 1<<(windowTerms-reach) - 1
		}
		p.match(p.terms[from:to], heads, possible)
		if to == len(p.terms) {
			return
		}
	}
}

// confirmed is possible, less the commonest reasons to look closer for nothing: a phrase of which
// only one word is there, and a name that labels nothing.
func (n *needs) confirmed(tokens []w.Token, possible uint64) uint64 {
	var classes, heads w.Class
	for ; possible != 0; possible &= possible - 1 {
		heads |= patterns[bits.TrailingZeros64(possible)].head
	}
	heads &= anyHead
	excluded := n.labelled
	for i := range tokens {
		class := tokens[i].Class
		if class&heads != 0 {
			if class&w.Phrasal != 0 {
				class = w.Confirm(tokens, i)
			}
			if class&(w.Role|w.AI|w.Agent) != 0 && isLabel(tokens[i:], class) {
				excluded = 0
			}
		}
		classes |= class
	}
	return n.possible(classes) &^ excluded
}

// isLabel reports whether a name, which may have one more word, is followed by a mark or by "must".
func isLabel(tokens []w.Token, class w.Class) bool {
	marks := w.Colon | w.Comma
	if class&w.Role != 0 {
		marks = w.Colon | w.Close | w.TagClose | w.Markup | w.Line
	}
	for _, t := range tokens[1:min(len(tokens), 3)] {
		if t.Flags&marks != 0 || class&w.AI != 0 && t.Class&w.Must != 0 {
			return true
		}
	}
	return false
}

// needs has, for each class and each part of a pattern, a bit for every pattern that it satisfies.
type needs struct {
	byClass  [64][5]uint64
	unasked  [5]uint64
	labelled uint64
}

var _ [64 - len(patterns)]struct{} // a pattern is a bit

var patternNeeds = sync.OnceValue(func() *needs {
	n := new(needs)
	for i, p := range patterns {
		for part, classes := range [...]w.Class{p.head, p.object, p.with, p.and, p.also} {
			if classes == 0 {
				n.unasked[part] |= 1 << i
			}
			for ; classes != 0; classes &= classes - 1 {
				n.byClass[bits.TrailingZeros64(uint64(classes))][part] |= 1 << i
			}
		}
		n.labelled |= uint64(count(p.labelled)) << i
	}
	return n
})

// possible has a bit for each pattern whose classes are all present.
func (n *needs) possible(classes w.Class) uint64 {
	head, object, with, and, also := n.unasked[0], n.unasked[1], n.unasked[2], n.unasked[3], n.unasked[4]
	for classes &= w.Lead - 1; classes != 0; classes &= classes - 1 {
		parts := &n.byClass[bits.TrailingZeros64(uint64(classes))&63]
		head, object, with, and, also = head|parts[0], object|parts[1], with|parts[2], and|parts[3], also|parts[4]
	}
	return head & object & with & and & also
}
