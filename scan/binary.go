package scan

import (
	"strings"

	"saidwho/internal/text/words"
)

// isBinary reports data with too many control characters for text. Without a NUL, only a start that
// is not UTF-8 is looked at. NULs may part names, as in the output of find -print0, but UTF-16
// has more of them than that.
func isBinary(text string) bool {
	if strings.Contains(text, "\x00") {
		return 3*strings.Count(text, "\x00") >= len(text) || !words.Valid(text) || fullOfControls(text)
	}
	start := text[:runeStart(text, min(len(text), 512))]
	return !words.Valid(start) && fullOfControls(start)
}

func fullOfControls(text string) bool {
	controls := 0
	for _, c := range []byte(text) {
		controls += count(c != 0 && c < '\a' || c > '\r' && c < ' ' && c != 0x1b)
	}
	return controls > len(text)/24
}
