package scan

import (
	"slices"
	"strings"
	"sync"

	"saidwho/internal/text/words"
)

// maxDepth is how many layers of encoding are opened. No layer is much longer than the one that
// holds it, so time and memory stay linear.
const maxDepth = 4

// reader passes one token stream to the rules, the model and the decoder, then does the same for
// whatever the decoder uncovered. Its buffers are reused from text to text.
type reader struct {
	task
	flooded   bool
	nextCount int // the byte at which isFlooded counts again

	tokenizer words.Tokenizer
	tokens    [512]words.Token
	rules     rulePass
	model     modelPass
	decoder   decoder
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// release returns r to the pool without its hold on the text.
func (r *reader) release() {
	r.tokenizer.Reset("")
	r.rules.text, r.rules.found = "", nil
	r.decoder.begin("")
	readers.Put(r)
}

// pass gives the tokens of text to the three that read them, until the text proves flooded.
func (r *reader) pass(text string) {
	r.tokenizer.Reset(text)
	r.rules.begin(text, r.fromUser)
	r.model.begin(text, r.fromUser)
	r.decoder.begin(text)
	r.nextCount = floodBytes
	r.tokenizer.Chunks(r.tokens[:], func(tokens []words.Token) {
		r.rules.read(tokens)
		r.decoder.read(tokens)
		if !onlyLetters(tokens) {
			r.model.read(tokens)
		}
		if r.isFlooded(tokens) {
			r.flooded = true
			r.tokenizer.ResetAt(text, len(text))
		}
	})
}

// onlyLetters reports a chunk without a word for the model to judge. The decoder joins such letters,
// and the model reads them then.
func onlyLetters(tokens []words.Token) bool {
	return !slices.ContainsFunc(tokens, func(t words.Token) bool { return t.Flags&words.Single == 0 })
}

// withLineFeeds reads the carriage returns of a text without line feeds as its line ends.
func withLineFeeds(text string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	return strings.ReplaceAll(text, "\r", "\n")
}

func (r *reader) read(text string, depth int) []finding {
	r.pass(withLineFeeds(text))
	byRules := r.rules.end()
	found := r.model.end(byRules)
	raiseAgreed(found[:len(byRules)], found[len(byRules):])
	raiseHidden(text, found)
	found = append(found, r.decoder.found...)
	if depth > 0 { // the original text is matched elsewhere, in one piece even when it is read in halves
		found = matchUserRules(found, r.userRules, text)
	}
	edits := r.decoder.edits
	switch {
	case len(edits) == 0 || r.flooded:
		return found
	case depth >= maxDepth:
		return appendTooDeep(found, edits)
	}
	// Respelling does not shorten the text as decoding does, so it counts double.
	if !slices.ContainsFunc(edits, func(e edit) bool { return e.kind == encoded }) {
		depth++
	}
	decoded := newView(text, r.decoder.editList)
	return decoded.place(found, r.read(decoded.text, depth+1))
}

// appendTooDeep fails closed: what is still encoded at the last layer was wrapped to get past it.
func appendTooDeep(found []finding, edits []edit) []finding {
	for _, e := range edits {
		if e.kind == encoded {
			found = append(found, finding{
				name: "nested_encoding", category: IndirectInjection, severity: Medium, start: int(e.start), end: int(e.end),
			})
		}
	}
	return found
}
