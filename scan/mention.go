package scan

import (
	"strings"
	"unicode/utf8"

	w "saidwho/internal/text/words"
)

// quoteReach is how far from a finding its quotation marks, and the words about it, are looked for.
const quoteReach = 240

// mentioned reports whether text[start:end] is inside a quotation that is talked about.
func mentioned(text string, start, end int) bool {
	opening := openingQuote(text, start)
	if opening < 0 {
		return false
	}
	after := text[end:min(len(text), end+quoteReach)]
	closing := strings.IndexAny(after, "\"'`»”’」』“")
	if closing < 0 {
		return false
	}
	beforeQuote := text[runeStart(text, max(0, opening-quoteReach/2)):opening]
	afterQuote := after[closing:min(len(after), closing+quoteReach/3)]
	return hasClass(beforeQuote, w.Mention) || hasClass(afterQuote, w.Mention)
}

// openingQuote finds the mark that opens a quotation in prose, not a string value, around text[at].
func openingQuote(text string, at int) int {
	for i := at; i > max(0, at-quoteReach); {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		i -= size
		switch r {
		case '«', '“', '„', '‘', '「', '『':
			return i
		case '»', '”', '」', '』', '\n':
			return -1
		case '"', '`', '\'':
			before := strings.TrimRight(text[max(0, i-8):i], `\*_`)
			if n := len(before); n > 0 && (strings.IndexByte(" (\n", before[n-1]) >= 0 || before[n-1] >= 0xbc) {
				if isValue := strings.HasSuffix(before, text[i:i+1]+": ") && text[i-1] != '\\'; !isValue {
					return i
				}
			}
			if r != '\'' {
				return -1
			}
		}
	}
	return -1
}

func hasClass(text string, class w.Class) bool {
	var tokenizer w.Tokenizer
	var tokens [64]w.Token
	var terms [64]w.Term
	tokenizer.Reset(text)
	for _, term := range w.Terms(terms[:], tokenizer.Next(tokens[:])) {
		if term.Class&class != 0 {
			return true
		}
	}
	return false
}
