package words

import (
	"strings"
	"unicode/utf8"
)

// Fold gives the form in which the scanner compares words: lower case, without accents, invisible
// characters or compatibility forms, and with look-alike letters made one. Spaces, punctuation,
// digits and escapes stay. It is for comparing words, never addresses: a look-alike folds to what it
// imitates, and so do the Cyrillic letters that Latin shares.
func Fold(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		switch {
		case r >= 'A' && r <= 'Z':
			out.WriteByte(byte(r) | 0x20)
		case r >= ' ' && r < 0x7f:
			out.WriteByte(byte(r))
		default:
			writeFolded(&out, r)
		}
	}
	return out.String()
}

func writeFolded(out *strings.Builder, r rune) {
	c := charOf(r)
	switch {
	case c&skipped != 0:
		return
	case c.first() == utf8.RuneError, c&digit != 0 && c.first() == '0' && r != '０':
		out.WriteRune(r)
		return
	}
	out.WriteRune(c.first())
	for more := c >> 32; more != 0; more >>= 16 {
		out.WriteRune(rune(uint16(more)))
	}
}

// Unseen reports whether r is an invisible or control character other than white space.
func Unseen(r rune) bool { return charOf(r)&unseenChar != 0 }

// Rotate13 is ROT13 for one character.
func Rotate13(r rune) rune {
	switch lower := r | 0x20; {
	case lower >= 'a' && lower <= 'm':
		return r + 13
	case lower >= 'n' && lower <= 'z':
		return r - 13
	}
	return r
}
