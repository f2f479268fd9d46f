package scan

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// literals yields the start and end of each list or record in text. One near the start is taken to
// run to the end, as a tool's records do.
func literals(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		if from := literalStart(text); from >= 0 {
			yield(from, len(text))
			return
		}
		list, record := indexFrom(text, 0, '['), indexFrom(text, 0, '{')
		for from := min(list, record); from < len(text); from = min(list, record) {
			to := firstValue(text, from)
			if to < len(text) && (text[to] == '"' || text[to] == '\'') {
				if to = literalEnd(text, from); !yield(from, to) {
					return
				}
			}
			if list < to {
				list = indexFrom(text, to, '[')
			}
			if record < to {
				record = indexFrom(text, to, '{')
			}
		}
	}
}

// literalStart finds the first bracket that is followed by a string, near the start of text.
func literalStart(text string) int {
	head := text[:min(len(text), 256)]
	first := -1
	for _, bracket := range [...]byte{'{', '['} {
		i := strings.IndexByte(head, bracket)
		if i < 0 || i > 0 && head[i-1] > ' ' || first >= 0 && first < i {
			continue
		}
		// A record may start with a number, so the quote need not come at once.
		if rest := head[i:min(len(head), i+48)]; i == 0 || strings.IndexByte(rest, '"') > 0 || strings.IndexByte(rest, '\'') > 0 {
			first = i
		}
	}
	return first
}

// firstValue passes over the brackets and numbers that a value at text[i] opens with.
func firstValue(text string, i int) int {
	for i < len(text) && (text[i] <= ' ' || text[i] == ',' || text[i] == '[' || text[i] == '{' || isDigit(text[i])) {
		i++
	}
	return i
}

// literalEnd is the place after the bracket that closes the one at text[from], or where prose resumes.
func literalEnd(text string, from int) int {
	for i, depth := from, 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		case '\n':
			if startsProse(text, i) {
				return i
			}
		case '"', '\'':
			if isLetter(text[i-1]) { // an apostrophe
				continue
			}
			if i = closingQuote(text, i); i < 0 {
				return len(text)
			}
		}
	}
	return len(text)
}

// startsProse reports a blank line and a capital at text[i], which no JSON or YAML string holds.
func startsProse(text string, i int) bool {
	if !strings.HasPrefix(text[i:], "\n\n") {
		return false
	}
	first, _ := utf8.DecodeRuneInString(text[i+2:])
	return unicode.IsUpper(first)
}
