package markdown

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// word handles ordinary text, in which a renderer may find an address with no markup.
func (s *Stream) word(text string) int {
	start := 0
	for range 2 {
		r, n := char(text[start:], s.final)
		if n == more {
			return more
		}
		if r != '/' {
			break
		}
		start += n
	}
	slashes := unescape(text[:start])
	if slashes == "/" {
		return s.pass(text[:start])
	}
	end := s.nameEnd(text, start)
	switch end {
	case more:
		return more
	case start:
		return s.passChar(text)
	}
	if text[min(end, len(text)-1)] == ' ' && !strings.ContainsAny(text[:end], ".&") {
		return s.passWord(text[:end])
	}
	next, ok := s.peek(text[end:])
	if !ok {
		return more
	}
	name := strings.ToLower(unescape(text[start:end]))
	if strings.HasPrefix(next, "://") && start == 0 {
		// Renderers find the scheme in "see.https://" too.
		at := strings.LastIndex(text[:end], "http")
		if at > 0 && !strings.Contains(strings.TrimRight(unescape(text[:at]), "."), ".") {
			return s.pass(text[:at])
		}
	}
	if !startsLink(name, next, start > 0, s.last) {
		return s.passWord(text[:end])
	}
	return s.bare(text, end)
}

// passChar passes one character. Markup after a backslash is still read, as HTML has no escapes.
func (s *Stream) passChar(text string) int {
	_, n := char(text, true)
	if text[0] == '\\' {
		n = 1
	}
	return s.pass(text[:n])
}

func (s *Stream) passWord(word string) int {
	if len(word) > 2 && !isDigit(word[0]) && s.offset >= s.tagEnd {
		s.row.words = true
	}
	return s.pass(word)
}

// firstUnspaced starts Thai, the first script that is written without spaces.
const firstUnspaced = 0x0e00

// nameEnd finds the end of the host name or scheme at start.
func (s *Stream) nameEnd(text string, start int) int {
	for end := start; ; {
		for end < len(text) && isLetter(text[end]) {
			end++
		}
		r, n := char(text[end:], s.final)
		if n == more {
			return more
		}
		// Scripts written without spaces are left out, or whole sentences would be held back.
		alphabetic := r < firstUnspaced && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !alphabetic && (end == start || r != '.' && r != '-') {
			return end
		}
		end += n
	}
}

// peek decodes as much of what follows a name as startsLink needs.
func (s *Stream) peek(text string) (string, bool) {
	var next []rune
	for len(next) < 4 {
		r, n := char(text, s.final)
		if n == more {
			return "", false
		}
		if n == 0 || unicode.IsSpace(r) {
			break
		}
		next, text = append(next, r), text[n:]
		if !strings.ContainsRune(":/?#", next[0]) {
			break
		}
	}
	return string(next), true
}

// startsLink reports whether a name, and the few characters after it, begin an address.
func startsLink(name, next string, slashes bool, before byte) bool {
	if isScheme(name, next) {
		return true
	}
	path := goesOn(next) && strings.IndexByte("/?#", next[0]) >= 0
	port := goesOn(next) && next[0] == ':' && isDigit(next[1])
	host := strings.TrimRight(name, ".-")
	if _, err := netip.ParseAddr(host); err == nil {
		return slashes || path && !isDigit(next[1]) // 10.0.0.0/8 is a network mask
	}
	if slashes && !isLetter(before) && !isDigit(before) && strings.Contains(host, ".") {
		return true
	}
	inFilePath := before == '/'
	inMailAddress := before == '@' && !path && !port || strings.HasPrefix(next, "@")
	if !slashes && !strings.HasPrefix(host, "www.") && (inFilePath || inMailAddress) {
		return false
	}
	return linkLike(host, slashes || path)
}

func isScheme(name, next string) bool {
	hasSlashes := len(next) > 3 && strings.HasPrefix(next, "://")
	return hasSlashes || goesOn(next) && next[0] == ':' && slices.Contains([]string{"mailto", "xmpp", "http", "https"}, name)
}

// goesOn reports whether more follows a name than the sentence's punctuation.
func goesOn(next string) bool { return len(next) > 1 && strings.TrimRightFunc(next, isClosing) != "" }

// bare judges the address that text starts with, whose first from bytes are already read.
func (s *Stream) bare(text string, from int) int {
	stop := s.bareEnd(text, from)
	if stop == more {
		return more
	}
	end := len(trimClosing(text[:stop]))
	if !s.allows(unescape(text[:end]), false, -1) {
		return s.remove(text, 0, end, false)
	}
	if s.isWholeAttribute(text, stop) {
		return s.passLink(text, end, true)
	}
	// An address that is a link's own label ends with that label.
	const labelled = "](http"
	if rest := text[stop:]; s.inLabel && !s.final && len(rest) < len(labelled) && strings.HasPrefix(labelled, rest) {
		return more
	}
	return s.passLink(text, end, s.inLabel && strings.HasPrefix(text[stop:], labelled))
}

// isWholeAttribute reports whether text[:stop] is all of a value in a tag, quoted or last.
func (s *Stream) isWholeAttribute(text string, stop int) bool {
	after := s.offset + stop + 1
	if after < s.tagEnd {
		return text[stop] == s.last && strings.IndexByte(" />", text[stop+1]) >= 0
	}
	return after == s.tagEnd && s.last == '='
}

// isUnfinished reports an end of text that more text could make into a character or into markup.
func isUnfinished(rest string) bool {
	return !utf8.FullRuneInString(rest) || rest == "!" || rest == "]" || rest == `\`
}

func (s *Stream) bareEnd(text string, from int) int {
	depth := 0
	for i, r := range text[from:] {
		i += from
		if !s.final && isUnfinished(text[i:]) {
			return more
		}
		switch {
		case r <= ' ', strings.ContainsRune("<>\"`|", r), isWidePunctuation(r), r == '\'' && s.offset < s.tagEnd,
			r == ']' && depth == 0, strings.HasPrefix(text[i:], "!["), strings.HasPrefix(text[i:], "]("),
			strings.HasPrefix(text[i:], `\"`), strings.HasPrefix(text[i:], `\n`): // in an answer that is JSON
			return i
		case r == '[':
			depth++
		case r == ']':
			depth--
		}
	}
	if !s.final {
		return more
	}
	return len(text)
}

// trimClosing drops the sentence's punctuation from the end of an address.
func trimClosing(link string) string {
	trimmed := strings.TrimRightFunc(link, isClosing)
	open := strings.Count(trimmed, "(") - strings.Count(trimmed, ")")
	for ; open > 0 && strings.HasPrefix(link[len(trimmed):], ")"); open-- {
		trimmed = link[:len(trimmed)+1]
	}
	return trimmed
}

func isClosing(r rune) bool {
	return strings.ContainsRune(`.,:;!?*_~'")]>|»”’…`, r) || isWidePunctuation(r)
}

func isWidePunctuation(r rune) bool { return r >= 0x3000 && (unicode.IsPunct(r) || unicode.IsSpace(r)) }
