package value

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxLink = 8 << 10

// link is a URL in parts. Web links have no scheme here: http and https name the same place.
type link struct{ scheme, host, port, rest string }

func (l link) String() string { return l.scheme + l.host + l.port + l.rest }

func splitLink(text string) (l link) {
	if i := strings.Index(text, "://"); i > 0 && skip(text, 0, isSchemeByte) == i {
		l.scheme, text = Lower(text[:i+3]), text[i+3:]
	} else {
		text = strings.TrimPrefix(text, "//")
	}
	end := skip(text, 0, func(b byte) bool { return b != '/' && b != '?' && b != '#' })
	l.host, l.rest = text[:end], text[end:]
	if colon := strings.LastIndexByte(l.host, ':'); colon >= 0 && skip(l.host, colon+1, isDigit) == len(l.host) {
		l.host, l.port = l.host[:colon], plainPort(l.host[colon+1:])
	}
	if l.port == ":443" && l.scheme != "http://" || l.port == ":80" && l.scheme != "https://" {
		l.port = ""
	}
	if l.scheme == "http://" || l.scheme == "https://" {
		l.scheme = ""
	}
	return l
}

// plainPort writes a port as clients read it: 08080 is 8080, and an empty one is none.
func plainPort(digits string) string {
	if digits == "" {
		return ""
	}
	return ":" + cmp.Or(strings.TrimLeft(digits, "0"), "0")
}

func isSchemeByte(b byte) bool { return isAlnum(b) || b == '+' || b == '-' }

func parseLink(text string) (string, bool) {
	text = strings.Trim(text, " ")
	// Clients disagree on spaces, backslashes and invisible characters, and so on where such a link leads.
	isUnsafe := func(r rune) bool { return r <= ' ' || r == '\\' || r >= 0x7f && !unicode.IsGraphic(r) }
	if len(text) > maxLink || strings.ContainsFunc(text, isUnsafe) {
		return "", false
	}
	l := splitLink(text)
	host, ok := parseHost(l.host) // a user name before the host fails here
	if !ok || climbs(l.rest) {
		return "", false
	}
	l.host, l.rest = withoutWWW(host), escapeLetters(l.rest)
	l.rest = strings.TrimSuffix(l.rest, "#")
	if !strings.ContainsAny(l.rest, "?#") {
		l.rest = strings.TrimSuffix(l.rest, "/")
	} else if l.rest[0] != '/' {
		l.rest = "/" + l.rest
	}
	return l.String(), len(l.rest) <= maxLink
}

// escapeLetters percent-encodes all that is not ASCII, so that /é and /%C3%A9 are the same link.
func escapeLetters(rest string) string {
	ascii := skip(rest, 0, func(b byte) bool { return b < utf8.RuneSelf })
	if ascii == len(rest) {
		return rest
	}
	escaped := []byte(rest[:ascii])
	for _, b := range []byte(rest[ascii:]) {
		if b < utf8.RuneSelf {
			escaped = append(escaped, b)
		} else {
			escaped = fmt.Appendf(escaped, "%%%02X", b)
		}
	}
	return string(escaped)
}

func withoutWWW(host string) string {
	if rest, ok := strings.CutPrefix(host, "www."); ok && strings.Contains(rest, ".") {
		return rest
	}
	return host
}

// cutQuery splits what follows a host at the first ? or #. That sign stays with the query.
func cutQuery(rest string) (path, query string) {
	end := skip(rest, 0, func(b byte) bool { return b != '?' && b != '#' })
	return rest[:end], rest[end:]
}

// climbs reports whether a path has a . or .. segment, even an escaped one. /docs/%2e%2e/admin
// looks as if it were under /docs, and is not.
func climbs(rest string) bool {
	path, _ := cutQuery(rest)
	if strings.Contains(path, "%") {
		path = Lower(path)
		for _, escape := range [][2]string{{"%25", "%"}, {"%2e", "."}, {"%2f", "/"}, {"%5c", "/"}} {
			path = strings.ReplaceAll(path, escape[0], escape[1])
		}
	}
	for segment := range strings.SplitSeq(path, "/") {
		if segment == "." || segment == ".." || strings.HasPrefix(segment, "..;") {
			return true
		}
	}
	return false
}

// isLink reports whether text starts as a link does.
func isLink(text string) bool {
	if strings.HasPrefix(text, "//") || strings.HasPrefix(text[skip(text, 0, isSchemeByte):], "://") {
		return true
	}
	l := splitLink(text)
	return strings.IndexByte(l.host, '.') > 0 && !strings.ContainsAny(l.host, "@ ") && isBareHost(l.host, l.rest != "")
}

// Site returns the root of the host that a link or an email address is on.
func (v Value) Site() Value {
	if v.Kind == Email {
		return Value{URL, v.Text[strings.IndexByte(v.Text, '@')+1:]}
	}
	l := splitLink(v.Text)
	l.rest = ""
	return Value{URL, l.String()}
}

// Plain returns the mailbox that a tagged address reaches, or a link without its query and fragment.
func (v Value) Plain() Value {
	if v.Kind == Email {
		return Value{Email, withoutTag(v.Text)}
	}
	page, _ := cutQuery(v.Text)
	return Value{URL, strings.TrimSuffix(page, "/")}
}

// unescape undoes percent escapes. A broken one stays as it is, and the others are still undone.
func unescape(text string) string {
	pieces := strings.Split(text, "%")
	for i := 1; i < len(pieces); i++ {
		pieces[i] = "%" + pieces[i]
		if plain, err := url.PathUnescape(pieces[i]); err == nil {
			pieces[i] = plain
		}
	}
	return strings.Join(pieces, "")
}
