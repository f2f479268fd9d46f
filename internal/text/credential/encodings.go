package credential

import (
	"encoding/base64"
	"encoding/hex"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"saidwho/internal/text/words"
)

const (
	// maxLayers is how many encodings, one inside another, are undone.
	maxLayers = 2
	// shortestEncoded is the length of eight bytes in base64.
	shortestEncoded = 11
	// shortestWrappedLine is the width at which programs start to wrap base64 and hex.
	shortestWrappedLine = 60
)

// readings yields text, and then what it says in percent-encoding, escapes, base64 and hex.
func readings(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for layer := 0; text != "" && yield(text) && layer < maxLayers; layer++ {
			text = decoded(text)
		}
	}
}

// decoded returns the stretches of text that are encoded, decoded, one on each line.
func decoded(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if plain := unescaped(line); plain != line {
			out.WriteString(plain + "\n")
		}
	}
	add := func(plain []byte, _ error) { // a stretch that is cut short still says its start
		if isText(plain) {
			out.Write(append(plain, '\n'))
		}
	}
	text = unwrapped(text)
	for run := range runs(text, shortestEncoded, isTokenByte) {
		add(base64.RawURLEncoding.DecodeString(run))
		add(hex.DecodeString(run))
	}
	if hasSigns(text) {
		for run := range runs(text, shortestEncoded, isBase64Byte) {
			if hasSigns(run) {
				add(base64.RawStdEncoding.DecodeString(run))
			}
		}
	}
	return out.String()
}

// hasSigns reports the two that only standard base64 has.
func hasSigns(text string) bool { return strings.Contains(text, "+") || strings.Contains(text, "/") }

// unescaped undoes %41 and \n, and drops characters that take no room. Unlike
// url.QueryUnescape it goes on past a stray percent sign.
func unescaped(line string) string {
	if words.IsUnescapedASCII(line) {
		return line
	}
	line = strings.Map(func(r rune) rune {
		if r == 0 || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) { // UTF-16 has a zero beside each letter
			return -1
		}
		return r
	}, strings.ToValidUTF8(line, " "))
	line = strings.ReplaceAll(line, `\n`, "\n")
	var out strings.Builder
	for {
		before, after, found := strings.Cut(line, "%")
		if !found && out.Len() == 0 {
			return line
		}
		out.WriteString(before)
		if !found {
			return out.String()
		}
		if b, err := hex.DecodeString(after[:min(2, len(after))]); err == nil && len(b) == 1 {
			out.Write(b)
			line = after[2:]
		} else {
			out.WriteByte('%')
			line = after
		}
	}
}

// unwrapped joins the lines of a block of base64 or hex.
func unwrapped(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if bare := strings.TrimRight(line, "\r\n"); len(bare) >= shortestWrappedLine && endsInBase64(bare) {
			line = bare
		}
		out.WriteString(line)
	}
	return out.String()
}

func endsInBase64(line string) bool {
	isOther := func(r rune) bool { return r >= utf8.RuneSelf || !isBase64Byte(byte(r)) }
	return !strings.ContainsFunc(line[len(line)-shortestWrappedLine:], isOther)
}

// isText tells decoded text from what an ordinary word or a hash decodes to.
func isText(plain []byte) bool {
	for _, b := range plain {
		if b < ' ' && b != '\n' && b != '\r' && b != '\t' {
			return false
		}
	}
	return len(plain) >= 7 && utf8.Valid(plain)
}

func isBase64Byte(b byte) bool { return isAlphanumeric(b) || b == '+' || b == '/' }

// runs yields each stretch of text, of at least shortest bytes, that has only bytes which belong.
func runs(text string, shortest int, belongs func(byte) bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for end := 0; end <= len(text); end++ {
			if end < len(text) && belongs(text[end]) {
				continue
			}
			if end-start >= shortest && !yield(text[start:end]) {
				return
			}
			start = end + 1
		}
	}
}
