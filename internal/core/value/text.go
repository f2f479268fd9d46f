package value

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isUnspaced reports whether r belongs to a script that is written without spaces.
func isUnspaced(r rune) bool {
	return r >= 0x2e80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// isEdge reports whether r is punctuation that touches a word without being part of it.
func isEdge(r rune) bool {
	return strings.ContainsRune(".,;:!?'\"`()[]{}<>*«»“”„‘’…¿¡", r)
}

func isBreak(r rune) bool {
	return unicode.IsSpace(r) || r == '—' || r >= 0x3000 && strings.ContainsRune("，。、；：！？（）「」『』《》【】", r)
}

// Words yields where each word of text starts and ends. A word runs to the next space, so an
// address or a path is one word; each Chinese character is one too.
func Words(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start := 0
		word := func(end int) bool {
			trimmed := strings.TrimRightFunc(text[start:end], isEdge)
			// A leading dot is part of a name such as .env.
			inner := strings.TrimLeftFunc(trimmed, func(r rune) bool { return r != '.' && isEdge(r) })
			return inner == "" || yield(start+len(trimmed)-len(inner), start+len(trimmed))
		}
		for i, r := range text {
			if unspaced := isUnspaced(r); unspaced || isBreak(r) {
				next := i + utf8.RuneLen(r)
				if !word(i) || unspaced && !yield(i, next) {
					return
				}
				start = next
			}
		}
		word(len(text))
	}
}

// Word is how one word of the user's compares: in lower case, and without a channel's or a handle's sign.
func Word(word string) string {
	if len(word) > 1 && (word[0] == '#' || word[0] == '@') && !strings.Contains(word, "/") {
		word = word[1:]
	}
	return Lower(word)
}

// parseText gives a phrase's words with one space between them. A single word keeps its
// punctuation, since "ana." may be another account than "ana".
func parseText(text string) string {
	text = strings.TrimSpace(text)
	if !strings.ContainsFunc(text, func(r rune) bool { return isBreak(r) || isUnspaced(r) }) {
		return Word(text)
	}
	phrase, words := make([]byte, 0, len(text)+1), 0
	for start, end := range Words(text) {
		phrase, words = append(append(phrase, Word(text[start:end])...), ' '), words+1
	}
	if words < 2 {
		return Lower(text)
	}
	return string(phrase[:len(phrase)-1])
}

// nextWord returns the letters that follow offset i and at most one space, in lower case.
func nextWord(text string, i int) (word string, end int) {
	if byteAt(text, i) == ' ' {
		i++
	}
	for end = i; end < len(text) && end-i < 32; {
		r, size := utf8.DecodeRuneInString(text[end:])
		if !unicode.IsLetter(r) || end > i && isUnspaced(r) {
			break
		}
		end += size
		if isUnspaced(r) {
			break
		}
	}
	return Lower(text[i:end]), end
}
