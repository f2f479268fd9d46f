package hearsay

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dchest/siphash"
)

// Texts are compared by their words, which survive what a client does to case, spacing and punctuation.
type word struct {
	hash uint64
	size int32 // in bytes
	gap
}

// A gap is what stands between a word and the one before it.
type gap struct{ startsLine, startsSentence, hasSpace bool }

func (g *gap) add(r rune) {
	g.startsLine = g.startsLine || r == '\n'
	g.hasSpace = g.hasSpace || unicode.IsSpace(r)
	// A user who quotes a command of the model's puts it in backticks.
	g.startsSentence = r != '`' && (g.startsSentence || strings.ContainsRune(".:!?])>-–—。：！？", r))
}

// isPhrase tells words from the pieces of one address or path.
func isPhrase(words []word) bool {
	return len(words) > 1 && slices.ContainsFunc(words[1:], func(w word) bool { return w.hasSpace })
}

func wordsOf(text string) (words []word) {
	var letters []byte
	before := gap{startsLine: true}
	endWord := func() {
		if len(letters) > 0 {
			words = append(words, word{siphash.Hash(0, 0, letters), int32(len(letters)), before})
			letters, before = letters[:0], gap{}
		}
	}
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Mn): // invisible, or an accent
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			endWord() // these scripts have no spaces
			before.hasSpace = true
			letters = utf8.AppendRune(letters, r)
			endWord()
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			letters = utf8.AppendRune(letters, unicode.ToLower(r))
		default:
			endWord()
			before.add(r)
		}
	}
	endWord()
	return words
}

// A run is some words in a row.
type run struct {
	hash        uint64
	words, size int
}

func (r run) and(w word) run {
	const odd = 0x9e3779b97f4a7c15
	hash := (r.hash ^ w.hash) * odd
	return run{hash ^ hash>>32, r.words + 1, r.size + int(w.size)}
}

func runOf(words []word) (r run) {
	for _, w := range words {
		r = r.and(w)
	}
	return r
}

// The sizes of runs, in words and in the bytes of their letters.
const (
	fewestWords  = 3  // that make a passage
	longRun      = 40 // nobody writes this much again by chance
	passageBytes = 80 // a passage ends once it is this long
)

// passage returns the first words, up to the size of one passage.
func passage(words []word) []word {
	size := 0
	for i, w := range words {
		if size += int(w.size); size >= passageBytes && i+1 >= fewestWords {
			return words[:i+1]
		}
	}
	return words
}

// spell encodes words in four bytes each, so that bytes.Contains can find one text in another.
func spell(words []word) []byte {
	spelled := make([]byte, 0, 4*len(words))
	for _, w := range words {
		spelled = binary.BigEndian.AppendUint32(spelled, uint32(w.hash))
	}
	return spelled
}
