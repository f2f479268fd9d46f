package value

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// Addresses yields the links and email addresses of text, in order. A link that Parse refuses
// comes with an empty Text: it is still a link.
func Addresses(text string) iter.Seq[Found] {
	return func(yield func(Found) bool) {
		scheme, dot, done := -1, -1, 0
		for at := 0; ; {
			if scheme < at {
				scheme = indexFrom(text, at, "://")
			}
			if dot < at {
				dot = indexFrom(text, at, ".")
			}
			var f Found
			switch {
			case scheme < dot:
				f = schemeLinkAt(text, done, scheme)
			case dot < len(text):
				f = dottedNameAt(text, done, dot)
			default:
				return
			}
			at = f.End
			if f.Kind != "" {
				done = at
				if !yield(f) {
					return
				}
			}
		}
	}
}

// Links yields the links of a text that others will be shown. A renderer may read further than a
// person does: https://example.com'@evil.test can lead to evil.test. Such a link comes with an empty
// Text, so that nothing vouches for it.
func Links(text string) iter.Seq[Found] {
	return func(yield func(Found) bool) {
		hostEnd, lastMark := 0, -1 // kept between links, so that no text is searched twice
		for f := range Addresses(text) {
			written := text[f.Start:f.End]
			startsWWW := strings.HasPrefix(Lower(written), "www.")
			switch {
			case f.Kind == Email && !startsWWW:
				continue
			case f.Kind == Email:
				f.Value = Value{Kind: URL}
			case splitLink(written).rest == "" && (startsWWW || strings.Contains(written, "://")):
				if f.End >= hostEnd {
					hostEnd = skip(text, f.End, func(b byte) bool { return b > ' ' && strings.IndexByte(`/\?#<`, b) < 0 })
					lastMark = f.End + lastHostMark(text[f.End:hostEnd])
				}
				if lastMark >= f.End {
					f.Text = ""
				}
			}
			if !yield(f) {
				return
			}
		}
	}
}

// lastHostMark finds the last sign that would change a link's host: an @, or a 。 before a label,
// which browsers read as a dot. It returns -1 if there is none.
func lastHostMark(text string) int {
	last := -1
	for i, r := range text {
		if r == '@' || r == '。' && isAlnum(byteAt(text, i+len("。"))) {
			last = i
		}
	}
	return last
}

func indexFrom(text string, from int, mark string) int {
	if i := strings.Index(text[from:], mark); i >= 0 {
		return from + i
	}
	return len(text)
}

func found(kind Kind, text string, start, end int) Found {
	v, _ := Parse(kind, text[start:end], Place{})
	return Found{v, start, end}
}

func schemeLinkAt(text string, done, mark int) Found {
	start := mark
	for start > max(done, mark-16) && isLetter(text[start-1]) {
		start--
	}
	if web := strings.LastIndex(Lower(text[start:mark]), "http"); web >= 0 {
		start += web
	}
	if start < mark {
		if end := linkEnd(text, mark+3); end > mark+3 {
			return found(URL, text, start, end)
		}
	}
	return Found{End: mark + 3}
}

// dottedNameAt reads the name around a dot. Where it is no address, only End is set.
func dottedNameAt(text string, done, dot int) Found {
	if next := byteAt(text, dot+1); next < utf8.RuneSelf && !isAlnum(next) {
		return Found{End: dot + 1}
	}
	start, stop := runStart(text, done, dot, isHostRune), dot
	for stop < len(text) {
		r, size := utf8.DecodeRuneInString(text[stop:])
		if !isHostRune(r) {
			break
		}
		stop += size
	}
	name := strings.TrimRight(text[start:stop], ".-_")
	end := start + len(name)
	if ellipsis := strings.LastIndex(name, ".."); ellipsis >= 0 {
		name = name[ellipsis:]
	}
	name = strings.TrimLeft(name, ".-_")
	start = end - len(name)
	if !strings.Contains(name, ".") || isMailbox(text, stop) {
		return Found{End: stop}
	}
	if byteAt(text, start-1) == '@' && start > done {
		local := runStart(text, max(done, start-2-maxLocalPart), start-1, isLocalRune)
		local = skip(text, local, func(b byte) bool { return b == '\'' || b == '.' || b == '=' })
		if f := found(Email, text, local, end); f.Text != "" {
			return f
		}
	}
	return bareLink(text, done, start, end, stop)
}

func bareLink(text string, done, start, end, stop int) Found {
	next := byteAt(text, end)
	before := text[max(done, start-16):start]
	slashes := len(before) - len(strings.TrimRight(before, `/\`))
	inPath := slashes == 1 && !strings.HasSuffix(before[:len(before)-1], ":")
	if inPath || !isBareHost(text[start:end], next == '/' || slashes > 0) {
		return Found{End: stop}
	}
	if goesOn(next, byteAt(text, end+1)) {
		end = max(end, linkEnd(text, end))
	}
	return found(URL, text, start, end)
}

// goesOn reports whether the two bytes after a host start a path, a query, a fragment or a port.
func goesOn(first, second byte) bool {
	switch first {
	case '?', '#':
		return isAlnum(second)
	case ':':
		return isDigit(second)
	}
	return first == '/'
}

// isMailbox reports whether the name that stops at i goes on to be the first half of an email address.
func isMailbox(text string, i int) bool {
	i = skip(text[:min(len(text), i+maxLocalPart)], i, func(b byte) bool { return b < utf8.RuneSelf && isLocalRune(rune(b)) })
	return byteAt(text, i) == '@' && isAlnum(byteAt(text, i+1))
}

// runStart goes back from i over a class of characters, but not over the letter of an escape such as \n.
func runStart(text string, limit, i int, class func(rune) bool) int {
	for i > limit {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		isEscape := (r == 'n' || r == 't' || r == 'r') && byteAt(text, i-2) == '\\'
		if isEscape || !class(r) {
			break
		}
		i -= size
	}
	return i
}

// linkEnd returns where a link that goes on at i ends, without the punctuation behind it.
func linkEnd(text string, i int) int {
	end, open := len(text), 0
	for at, r := range text[i:] {
		switch r {
		case '(', '[':
			open++
		case ')', ']':
			open--
		case '<', '>', '"', '`', '\\', '|', '\'', '«', '»', '“', '”':
			open = -1
		}
		if open < 0 || r <= ' ' || r >= utf8.RuneSelf && (isBreak(r) || isUnspaced(r)) {
			end = i + at
			break
		}
	}
	return i + len(strings.TrimRight(text[i:end], ".,;:!?*~"))
}
