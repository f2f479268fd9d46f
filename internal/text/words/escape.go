package words

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// charAt folds the character or escape at text[i].
func charAt(text string, i int) (c char, size int) {
	if s := text[i:]; len(s) > 2 && s[0]&0xf0 == 0xe0 && s[1]&0xc0 == 0x80 && s[2]&0xc0 == 0x80 { // as in most of Asia
		if r := rune(s[0]&0xf)<<12 | rune(s[1]&0x3f)<<6 | rune(s[2]&0x3f); r >= 0x800 && !utf16.IsSurrogate(r) {
			return charOf(r), 3
		}
	}
	r, size := RuneAt(text, i)
	return charOf(r), size
}

// RuneAt reads the character at text[i], or the one that a backslash, percent or entity escape
// there stands for. An escape may itself be escaped, up to three times.
func RuneAt(text string, i int) (r rune, size int) {
	switch c := text[i]; {
	case c >= utf8.RuneSelf && (c < 0xc2 || c > 0xf4):
		return utf8.RuneError, 1
	case c >= utf8.RuneSelf:
		return utf8.DecodeRuneInString(text[i:])
	case c == escape:
		return colourCode(text[i:], 1)
	case c == '\\':
		// JSON carries a terminal's output as \u001b. A \x1b is source code, and is read as that.
		if r, size = backslashed(text[i:]); r == escape && strings.HasSuffix(text[:i+size-2], "u00") {
			return colourCode(text[i:], size)
		}
		return r, size
	case c == '%':
		return encodedBytes(text[i:])
	case c == '&':
		return entity(text[i:])
	default:
		return rune(c), 1
	}
}

const (
	maxEscapeDepth = 3
	escape         = 0x1b
	softHyphen     = 0xad // stands for a line continuation, which also joins what it parts
)

// colourCode passes over a terminal's colour code, whose last letter would else start the next word.
func colourCode(s string, escapeSize int) (rune, int) {
	if code, ok := strings.CutPrefix(s[escapeSize:min(len(s), escapeSize+48)], "["); ok {
		if rest := strings.TrimLeft(code, "0123456789;:"); rest != "" && (rest[0] == 'm' || rest[0] == 'K') {
			return softHyphen, escapeSize + len(code) - len(rest) + 2
		}
	}
	return escape, escapeSize
}

func backslashed(s string) (rune, int) {
	n := backslashes(s)
	if n == len(s) {
		return '\\', n
	}
	switch rest := s[n+1:]; s[n] {
	case 'n':
		return '\n', n + 1
	case 't':
		return '\t', n + 1
	case 'r':
		if rest == "" || rest[0] < 'a' {
			return '\r', n + 1
		}
	case '"', '\'', '/', ' ':
		return rune(s[n]), n + 1
	case '\n':
		return softHyphen, len(s) - len(strings.TrimLeft(rest, " "))
	case 'x':
		return encodedBytes(s)
	case 'U':
		if r, ok := hexValue(rest, 8); ok && utf8.ValidRune(r) {
			return r, n + 9
		}
	case 'u':
		if r, ok := hexValue(rest, 4); ok {
			return withLowSurrogate(r, s, n+5)
		}
	}
	return '\\', n
}

func backslashes(s string) (n int) {
	for n < len(s) && n < 1<<maxEscapeDepth && s[n] == '\\' {
		n++
	}
	return n
}

func withLowSurrogate(high rune, s string, size int) (rune, int) {
	if !utf16.IsSurrogate(high) {
		return high, size
	}
	if n := backslashes(s[size:]); n > 0 && strings.HasPrefix(s[size+n:], "u") {
		if low, ok := hexValue(s[size+n+1:], 4); ok && utf16.DecodeRune(high, low) != utf8.RuneError {
			return utf16.DecodeRune(high, low), size + n + 5
		}
	}
	return utf8.RuneError, size
}

// encodedBytes reads one character from escapes of a byte each: UTF-8 if it is that, else Latin-1.
func encodedBytes(s string) (rune, int) {
	next := func(rest string) (byte, int) {
		if s[0] == '%' {
			return percentByte(rest)
		}
		return backslashByte(rest)
	}
	b, first := next(s)
	if first == 0 {
		return rune(s[0]), 1
	} else if b < utf8.RuneSelf {
		return rune(b), first
	}
	buf, n, size := [utf8.UTFMax]byte{b}, 1, first
	for !utf8.FullRune(buf[:n]) {
		b, step := next(s[size:])
		if step == 0 {
			break
		}
		buf[n], n, size = b, n+1, size+step
	}
	if r, used := utf8.DecodeRune(buf[:n]); used == n && r != utf8.RuneError {
		return r, size
	}
	return rune(b), first
}

func percentByte(s string) (byte, int) {
	if s == "" || s[0] != '%' {
		return 0, 0
	}
	b, ok := hexValue(s[1:], 2)
	if !ok {
		return 0, 0
	}
	size := 3
	for depth := 0; b == '%' && depth < maxEscapeDepth; depth++ {
		if inner, ok := hexValue(s[size:], 2); ok {
			b, size = inner, size+2
		}
	}
	return byte(b), size
}

func backslashByte(s string) (byte, int) {
	if n := backslashes(s); n > 0 && strings.HasPrefix(s[n:], "x") {
		if b, ok := hexValue(s[n+1:], 2); ok {
			return byte(b), n + 3
		}
	}
	return 0, 0
}

func hexValue(s string, digits int) (value rune, ok bool) {
	if len(s) < digits {
		return 0, false
	}
	for i := range digits {
		d := digitValue(s[i])
		if d > 15 {
			return 0, false
		}
		value = value<<4 | d
	}
	return value, true
}

func digitValue(c byte) rune {
	switch {
	case c-'0' < 10:
		return rune(c - '0')
	case c|0x20-'a' < 6:
		return rune(c|0x20-'a') + 10
	}
	return 16
}

func entity(s string) (rune, int) {
	n := 1
	for depth := 0; depth < maxEscapeDepth && strings.HasPrefix(s[n:], "amp;"); depth++ {
		n += len("amp;")
	}
	if strings.HasPrefix(s[n:], "#") {
		if r, size := numericEntity(s[n+1:]); size > 0 {
			return r, n + 1 + size
		}
	} else if r, size := namedEntity(s[n:]); size > 0 {
		return r, n + size
	}
	return '&', n
}

func numericEntity(s string) (r rune, size int) {
	base, start := rune(10), 0
	if s != "" && s[0]|0x20 == 'x' {
		base, start = 16, 1
	}
	for size = start; size < len(s) && size < 12 && digitValue(s[size]) < base && r <= utf8.MaxRune; size++ {
		r = r*base + digitValue(s[size])
	}
	if size == start || !utf8.ValidRune(r) {
		return 0, 0
	}
	if strings.HasPrefix(s[size:], ";") {
		size++
	}
	return r, size
}

// namedEntity knows the common names, and reads accented and styled letters (eacute, iopf) by their
// first letter. Package html would build a table of two thousand names on first use.
func namedEntity(s string) (rune, int) {
	end := strings.IndexByte(s[:min(len(s), 16)], ';')
	if end < 2 || s[1]|0x20-'a' >= 26 {
		return 0, 0
	}
	switch s[1:end] {
	case "acute", "grave", "uml", "circ", "tilde", "cedil", "ring", "opf", "scr", "fr":
		return rune(s[0] & 0x7f), end + 1
	}
	const names = " lt< gt> quot\" apos' nbsp  ensp  emsp  thinsp  Tab\t NewLine\n" +
		" period. comma, colon: semi; excl! quest? lpar( rpar) sol/ commat@ lowbar_ num#" +
		" ldquo“ rdquo” lsquo‘ rsquo’ laquo« raquo» ndash– mdash— hellip… szligß" +
		" shy\u00ad zwj\u200d zwnj\u200c lrm\u200e rlm\u200f ZeroWidthSpace\u200b"
	if at := strings.Index(names, s[:end]); at > 0 && names[at-1] == ' ' && at+end < len(names) {
		if r, _ := utf8.DecodeRuneInString(names[at+end:]); r|0x20 < 'a' || r|0x20 > 'z' {
			return r, end + 1
		}
	}
	return 0, 0
}
