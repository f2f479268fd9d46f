package scan

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	w "saidwho/internal/text/words"
)

// shortestText is the fewest decoded bytes that are taken for text.
const shortestText = 12

func isBase64(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '+' || c == '/' || c == '-' || c == '_'
}

// readBlob decodes the base64, base32 or hex that the long token at start is part of.
func (d *decoder) readBlob(start, end int) bool {
	small, hexes := 0, 0
	sample := d.text[start:min(end, start+32)]
	for _, c := range []byte(sample) {
		if c >= utf8.RuneSelf {
			return false
		}
		small += count(isLower(c))
		hexes += count(isHex(c))
	}
	var texts []byte
	switch {
	case hexes >= len(sample)-1:
		start, end = d.gather(start, end, isHex)
		texts = d.decodeAligned(2, hex.AppendDecode)
	case small*5 > len(sample)*4: // a word or an identifier
		return false
	default:
		start, end = d.gather(start, end, isBase64)
		if texts = d.decodeAligned(4, base64.RawStdEncoding.AppendDecode); texts == nil && small == 0 {
			texts, _ = base32.StdEncoding.WithPadding(base32.NoPadding).AppendDecode(nil, d.scratch[0])
			texts = appendTexts(nil, texts)
		}
	}
	if d.done.blob = end; texts != nil {
		d.add(start, end, string(texts), encoded)
	}
	return texts != nil
}

// gather copies the run of digits that holds a token to the scratch buffer, over wrapped lines.
func (d *decoder) gather(start, tokenEnd int, isDigit func(byte) bool) (int, int) {
	text, digits := d.text, d.scratch[0][:0]
	for start > d.done.blob && isDigit(text[start-1]) && (start < 2 || text[start-2] != '\\') {
		start--
	}
	// line counts the digits on this line, or below zero the white space since a line long enough to be wrapped.
	end, line := start, 0
	for i := start; i < len(text); {
		r, size := rune(text[i]), 1
		if r == '\\' || r == '%' {
			r, size = w.RuneAt(text, i)
		}
		switch i += size; {
		case r < utf8.RuneSelf && isDigit(byte(r)):
			digits, end, line = append(digits, standardDigit(byte(r))), i, max(line, 0)+1
		case r == '=' && end == i-size:
			end, line = i, 0
		case (r == '\n' || r == '\r') && line >= 32, line < 0 && line > -12 && (r == '\n' || r == ' '):
			line = min(line, 0) - 1
		case i > tokenEnd:
			i = len(text)
		}
	}
	d.scratch[0] = digits
	return start, max(end, tokenEnd)
}

func standardDigit(c byte) byte {
	switch c {
	case '-':
		return '+'
	case '_':
		return '/'
	}
	return c
}

// decodeAligned decodes the gathered digits from each offset at which a group may start, since
// they may follow other characters without a break, and returns the stretches that are text.
func (d *decoder) decodeAligned(group int, decode func(dst, src []byte) ([]byte, error)) (texts []byte) {
	digits := d.scratch[0]
	for offset := 0; offset < group && len(digits)-offset >= shortestText*4/3; offset++ {
		d.scratch[1], _ = decode(d.scratch[1][:0], digits[offset:]) // a stray last digit spoils nothing before it
		if texts = appendTexts(texts, d.scratch[1]); len(texts) > len(d.scratch[1])*9/10 {
			break
		}
	}
	return texts
}

// appendTexts appends the stretches of data that are text. It probes ahead, and so passes over
// random bytes without reading most of them.
func appendTexts(texts, data []byte) []byte {
	for start := 0; start+shortestText <= len(data); {
		i := start + shortestText - 1
		for i > start && mayFollow(data[i-1], data[i]) {
			i--
		}
		if i > start || !mayFollow(' ', data[start]) {
			start = max(i, start+1)
			continue
		}
		end := start + shortestText
		for end < len(data) && mayFollow(data[end-1], data[end]) {
			end++
		}
		text := data[start:end]
		isLongOrWhole := len(text) >= 2*shortestText || len(text) >= len(data)-1
		if isLongOrWhole && utf8.Valid(text[:runeStart(string(text), len(text)-1)]) {
			texts = append(append(append(texts, ' '), text...), ' ')
		}
		start = end
	}
	return texts
}

// mayFollow reports whether c can come after previous in UTF-8 text.
func mayFollow(previous, c byte) bool {
	if !utf8.RuneStart(c) {
		return previous >= utf8.RuneSelf
	}
	return previous < 0xc0 && (c >= ' ' && c < 0xf5 && c != 0x7f || c == '\n' || c == '\r' || c == '\t')
}

// readRun reads a run of equally long tokens as spelled-out letters, or as bytes in hex or binary.
func (d *decoder) readRun(start int, size uint32) {
	base := 16
	switch {
	case size == 0:
		d.readSpelled(start)
		return
	case size == 8:
		base = 2
	case size != 2 && !strings.HasPrefix(d.text[start:], "0x"):
		return
	}
	data, end := d.scratch[1][:0], start
	for i := start; i+int(size) <= len(d.text) && isHex(d.text[i]) && isHex(d.text[i+int(size)-1]); {
		b, err := strconv.ParseUint(strings.TrimPrefix(d.text[i:i+int(size)], "0x"), base, 8)
		if err != nil {
			break
		}
		data, end = append(data, byte(b)), i+int(size)
		for i = end; i < min(len(d.text), end+3) && strings.IndexByte(" ,:-\r\n", d.text[i]) >= 0; i++ {
		}
	}
	d.scratch[1], d.done.run = data, end
	if texts := appendTexts(nil, data); texts != nil {
		d.add(start, end, string(texts), encoded)
	}
}
