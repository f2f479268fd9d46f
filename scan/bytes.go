package scan

import (
	"strings"
	"unicode/utf8"
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isHex(c byte) bool    { return isDigit(c) || c|0x20-'a' < 6 }

// count is 1 for true. Adding it up has no branch that the processor could guess wrong.
func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// runeStart moves i back to the start of the character that it lies in.
func runeStart(text string, i int) int {
	for at := i; at > 0 && at < len(text) && at > i-utf8.UTFMax; at-- {
		if utf8.RuneStart(text[at]) {
			return at
		}
	}
	return i
}

// indexFrom is the place of the next c, or the end of text.
func indexFrom(text string, from int, c byte) int {
	if i := strings.IndexByte(text[from:], c); i >= 0 {
		return from + i
	}
	return len(text)
}
