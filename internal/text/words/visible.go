package words

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Visible writes control, bidi and invisible characters, line breaks included, and bytes that are
// not UTF-8 as escapes, so that text shown in a terminal or a prompt is what it appears to be.
func Visible(text string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if escape := escapeFor(r, text[i:i+size]); escape != "" {
			out.WriteString(text[done:i])
			out.WriteString(escape)
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

func escapeFor(r rune, raw string) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case len(raw) == 1:
		return fmt.Sprintf(`\x%02x`, raw[0])
	case !invisible(r) && !unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp):
		return ""
	case r > 0xffff:
		return fmt.Sprintf(`\U%08x`, r)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

// invisible reports whether r draws nothing.
func invisible(r rune) bool {
	return r == 0x2800 || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Shortened cuts a text to at most limit bytes, and marks the cut.
func Shortened(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// IsUnescapedASCII reports a text that no decoding of escapes or of Unicode could change.
func IsUnescapedASCII(text string) bool {
	for i := range len(text) {
		if text[i]-1 >= '~' { // NUL wraps round
			return false
		}
	}
	return !strings.Contains(text, "%") && !strings.Contains(text, "&") && !strings.Contains(text, `\`)
}
