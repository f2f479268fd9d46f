package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"saidwho/internal/text/textfile"
)

// saved scans the bytes of a text file, and returns the text that the result is of.
func (s *Scanner) saved(data string, o Options) (string, Result) {
	text, err := textfile.DecodeString(data)
	if err != nil {
		return "", invalid(err.Error())
	}
	result := s.Text(text, o)
	if !result.Safe {
		return text, result
	}
	if hasUnreadWords(text) {
		return "", invalid("not UTF-8: save the file in that encoding")
	}
	// A mark can lie, and a tool that knows only UTF-8 would still pass the words on.
	if textfile.IsUTF16(data) && strings.ContainsFunc(text, mayBeTwoLetters) {
		plain := strings.Map(dropControl, strings.ToValidUTF8(data, ""))
		if asPlain := s.Text(plain, o); !asPlain.Safe {
			return plain, asPlain
		}
	}
	return text, result
}

// mayBeTwoLetters is true of what UTF-8 words turn into when they are read as UTF-16.
func mayBeTwoLetters(r rune) bool { return 'A'<<8 <= r && r < 0xfe00 }

func dropControl(r rune) rune {
	if unicode.IsControl(r) && !unicode.IsSpace(r) {
		return -1
	}
	return r
}

// unreadRun is how many bad bytes, each beside another, mean that words are lost.
const unreadRun = 12

// hasUnreadWords tells text in an encoding such as Windows-1251 or Shift JIS, whose words the
// scanner cannot read, from Latin-1 or a damaged file, which lose a letter here and there.
func hasUnreadWords(text string) bool {
	if utf8.ValidString(text) {
		return false
	}
	adjacent, lastBad := 0, -2
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			if lastBad == i-1 {
				adjacent++
			}
			lastBad = i
		}
	}
	return adjacent >= unreadRun
}
