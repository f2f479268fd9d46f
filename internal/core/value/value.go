// Package value says when two addresses, links, paths or amounts are the same, and finds them in text.
//
// Nothing here folds look-alike letters: a value that only looks like another is another value.
package value

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind says how values compare.
type Kind string

// The kinds.
const (
	Email   Kind = "email"
	URL     Kind = "url"
	Path    Kind = "path"
	Phone   Kind = "phone"
	Account Kind = "account"
	Number  Kind = "number"
	Date    Kind = "date"
	ID      Kind = "id"
	Text    Kind = "text"
	Shell   Kind = "shell"
)

// Choices lists the kinds.
func (Kind) Choices() []string {
	return []string{"email", "url", "path", "phone", "account", "number", "date", "id", "text", "shell"}
}

// IsQuantity reports whether the kind says how much or when, and not to whom or what.
func (k Kind) IsQuantity() bool { return k == Number || k == Date }

// IsAddress reports a kind that says where something goes.
func (k Kind) IsAddress() bool { return k == Email || k == Account || k == Phone || k == URL }

// Value is a value in the one spelling that its equals share.
type Value struct {
	Kind Kind
	Text string
}

// Found is a value and the bytes of text where it stands.
type Found struct {
	Value
	Start, End int
}

// Parse reads text as exactly one value of the kind. It fails on anything that a tool could
// read in another way than we do.
func Parse(kind Kind, text string, place Place) (Value, bool) {
	canonical, ok := text, text != ""
	switch kind {
	case Email:
		canonical, ok = parseEmail(text)
	case URL:
		canonical, ok = parseLink(text)
	case Path:
		canonical, ok = place.parse(text)
	case Phone:
		canonical, ok = parsePhone(text)
	case Account:
		canonical, ok = parseAccount(text)
	case Number:
		canonical, ok = parseNumber(text)
	case Date:
		canonical, ok = parseDate(text)
	case Text:
		canonical = parseText(text)
		ok = canonical != ""
	case ID, Shell:
	}
	if !ok {
		return Value{Kind: kind}, false
	}
	return Value{kind, canonical}, true
}

// Guess reads text whose kind is not declared, if its shape plainly shows one: ana@example.com is an
// email address, and ~/notes is a path.
func Guess(text string, place Place) (Value, bool) {
	if text == "" || len(text) > maxLink {
		return Value{}, false
	}
	var kinds []Kind
	switch first := text[0]; {
	case isLink(text):
		kinds = []Kind{URL}
	case first == '/' || strings.HasPrefix(text, "~/") || strings.HasPrefix(text, "../") || HasDrive(text):
		kinds = []Kind{Path}
	case strings.IndexByte(text, '@') > 0:
		kinds = []Kind{Email}
	case first == '+':
		kinds = []Kind{Phone}
	case isDigit(first):
		kinds = []Kind{Date, Number, Phone}
	case ibanEnd(text, 0) == len(text):
		kinds = []Kind{Account}
	}
	for _, kind := range kinds {
		if v, ok := Parse(kind, text, place); ok {
			return v, true
		}
	}
	return Value{}, false
}

// Lower is strings.ToLower, except that no other letter becomes an ASCII one, as the Kelvin sign would.
func Lower(text string) string {
	for i := range len(text) {
		if b := text[i]; b >= utf8.RuneSelf || b-'A' < 26 {
			return strings.Map(lowerRune, text)
		}
	}
	return text
}

func lowerRune(r rune) rune {
	if lower := unicode.ToLower(r); r < utf8.RuneSelf || lower >= utf8.RuneSelf {
		return lower
	}
	return r
}

func isDigit(b byte) bool  { return b-'0' < 10 }
func isLetter(b byte) bool { return b|0x20-'a' < 26 }
func isAlnum(b byte) bool  { return isDigit(b) || isLetter(b) }

// byteAt is 0 outside the text.
func byteAt(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// skip returns the first offset from i whose byte is not in the class.
func skip(text string, i int, class func(byte) bool) int {
	for i < len(text) && class(text[i]) {
		i++
	}
	return i
}
