package cli

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"saidwho/internal/text/textfile"
	"saidwho/scan"
)

// scanSaved scans a file's bytes, and returns the text that the result is of. That points into data.
func scanSaved(scanner *scan.Scanner, data []byte, options scan.Options) (string, scan.Result, error) {
	decoded, err := textfile.Decode(data)
	if err != nil {
		return "", scan.Result{}, err
	}
	text := unsafe.String(unsafe.SliceData(decoded), len(decoded))
	result := scanner.Text(text, options)
	if !result.Safe {
		return text, result, nil
	}
	if hasUnreadWords(text) {
		return "", result, refusal("not UTF-8: save the file in that encoding")
	}
	// A mark can lie, and a tool that knows only UTF-8 would still pass the words on.
	isUTF16 := bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	if isUTF16 && strings.ContainsFunc(text, mayBeTwoLetters) {
		plain := strings.Map(dropControl, strings.ToValidUTF8(string(data), ""))
		if asPlain := scanner.Text(plain, options); !asPlain.Safe {
			return plain, asPlain, nil
		}
	}
	return text, result, nil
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
