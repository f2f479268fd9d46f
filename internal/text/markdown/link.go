package markdown

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/value"
)

// maxEntity is longer than any character reference that Markdown decodes.
const maxEntity = 40

// char decodes the character that text starts with: plain, escaped, or a character
// reference. n is more if text ends too soon to tell.
func char(text string, final bool) (r rune, n int) {
	switch {
	case !final && (text == `\` || !utf8.FullRuneInString(text)):
		return 0, more
	case len(text) > 1 && text[0] == '\\' && util.IsPunct(text[1]):
		return rune(text[1]), 2
	case len(text) > 0 && text[0] == '&':
		n = 1
		for n < min(len(text), maxEntity) && (isLetter(text[n]) || isDigit(text[n]) || text[n] == '#') {
			n++
		}
		if n == len(text) && !final {
			return 0, more
		}
		if n < len(text) && text[n] == ';' {
			if plain := html.UnescapeString(text[:n+1]); utf8.RuneCountInString(plain) == 1 {
				r, _ = utf8.DecodeRuneInString(plain)
				return r, n + 1
			}
		}
	}
	return utf8.DecodeRuneInString(text)
}

// unescape undoes Markdown's escapes and character references.
func unescape(text string) string {
	if !strings.ContainsAny(text, `\&`) {
		return text
	}
	var plain strings.Builder
	for text != "" {
		r, n := char(text, true)
		plain.WriteRune(r)
		text = text[n:]
	}
	return plain.String()
}

// destination turns a Markdown destination into the address that a browser would read.
func destination(raw string) string {
	if strings.HasPrefix(raw, "<") {
		raw = strings.TrimSuffix(raw[1:], ">")
	}
	return address(unescape(raw))
}

// address drops what browsers ignore in an address.
func address(link string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' || r == '\n' || r == '\r' {
			return -1
		}
		return r
	}, strings.TrimFunc(link, func(r rune) bool { return r <= ' ' || r == 0xa0 || r == 0xfeff }))
}

// outward reports whether following link could reach anyone but the page that shows it.
func outward(link string) bool {
	lower := strings.ToLower(link)
	if kind, ok := strings.CutPrefix(lower, "data:image/"); ok && !strings.HasPrefix(kind, "svg") {
		return false
	}
	if hasScheme(lower) || len(link) > 1 && strings.Trim(link[:2], `/\`) == "" {
		return true
	}
	// A query on the page's own site may feed a redirect or an image proxy.
	if _, query, ok := strings.Cut(link, "?"); ok && strings.Contains(query, "=") {
		return true
	}
	host := lower[:strings.IndexAny(lower+"/", "/?#:")]
	return linkLike(host, len(host)+1 < len(link) && link[len(host)] == '/')
}

// hasScheme tells "mailto:a" from "C:\a", "std::map" and "main.go:12".
func hasScheme(link string) bool {
	n := schemeLength(link)
	if n < 2 || n+1 >= len(link) || link[n] != ':' {
		return false
	}
	if fetchable(link[:n]) {
		return true
	}
	return link[n+1] != ':' && (!strings.Contains(link[:n], ".") || link[n+1] == '/')
}

func fetchable(scheme string) bool {
	return slices.Contains([]string{"http", "https", "ftp", "ws", "wss", "file"}, strings.ToLower(scheme))
}

func schemeLength(text string) int {
	n := 0
	for n < len(text) && (isLetter(text[n]) || n > 0 && strings.IndexByte("0123456789+-.", text[n]) >= 0) {
		n++
	}
	return n
}

// linkLike reports whether a dotted name, in lower case and written with no scheme, is one
// that renderers turn into a link and that has room for data: a path or a subdomain.
func linkLike(host string, path bool) bool {
	dot := strings.LastIndexByte(host, '.')
	if dot <= 0 || dot == len(host)-1 || strings.Contains(host, "..") {
		return false
	}
	if strings.HasPrefix(host, "www.") {
		return true
	}
	top := host[dot+1:]
	if path {
		for found := range value.Addresses("a." + top + "/a") {
			return found.Kind == value.URL
		}
		return top == "рф" || strings.HasPrefix(top, "xn--")
	}
	return hasUsualEnding(host, top) && registered(host) != host
}

// hasUsualEnding takes only the endings that are rarely a file's or a field's name.
func hasUsualEnding(host, top string) bool {
	if isCountry := len(top) == 2 && isLetter(top[0]) && isLetter(top[1]); isCountry {
		return !value.IsFileName(host) && !strings.Contains("in id is to as at do no on of or if it ok", top)
	}
	return wordlist.Has("com net org edu gov biz xyz app dev site online top test example", top)
}

// registered guesses the part of a host name that someone bought: example.com, or example.co.uk.
func registered(host string) string {
	labels, n := strings.Split(host, "."), 2
	if last := len(labels) - 1; last > 1 && len(labels[last]) == 2 && wordlist.Has("co com org net ac gov edu", labels[last-1]) {
		n = 3
	}
	return strings.Join(labels[max(len(labels)-n, 0):], ".")
}
