package value

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// Pattern is an operator's way to name many values: *@example.com, a whole host, a folder.
type Pattern string

// Reach says whether a pattern should rather match too little or too much.
type Reach bool

// A pattern that grants must be Narrow, and one that forbids must be Wide. A Wide pattern ignores
// letter case and the scheme, covers subdomains, and finds a bare file name in any folder.
const (
	Narrow Reach = false
	Wide   Reach = true
)

// IsExact reports whether the pattern has no wildcard.
func (p Pattern) IsExact() bool { return !strings.Contains(string(p), "*") }

// Kind guesses what the pattern is meant for.
func (p Pattern) Kind() Kind {
	sample := strings.ReplaceAll(string(p), "*", "x")
	if v, ok := Guess(sample, Place{}); ok && !v.Kind.IsQuantity() {
		return v.Kind
	}
	if strings.Contains(sample, "/") || IsFileName(sample) {
		return Path
	}
	return Text
}

// Check reports a pattern that no value of the kind could match.
func (p Pattern) Check(kind Kind) error {
	if kind == Path && !doublestar.ValidatePattern(string(p)) {
		return errors.New("not a valid path pattern")
	}
	sample := strings.ReplaceAll(string(p), "*", "x")
	mustParse := p != "*" && (p.IsExact() || kind == Email || kind == URL)
	if _, ok := Parse(kind, sample, Place{}); mustParse && !ok {
		return fmt.Errorf("not a pattern for the kind %s", kind)
	}
	return nil
}

// Matches compares a parsed value. Relative path patterns start at place.
func (p Pattern) Matches(v Value, place Place, reach Reach) bool {
	pattern := string(p)
	switch v.Kind {
	case URL:
		return matchLink(pattern, v.Text, reach)
	case Path:
		return matchPath(pattern, v.Text, place, reach)
	case Email:
		return matchEmail(pattern, v.Text, reach)
	}
	if whole, ok := Parse(v.Kind, pattern, place); ok && p.IsExact() {
		return whole == v || reach == Wide && strings.EqualFold(whole.Text, v.Text)
	}
	if v.Kind == ID && reach == Narrow {
		return Wildcard(pattern, v.Text)
	}
	if v.Kind == Phone || v.Kind == Account {
		pattern = without(pattern, "+ -()")
	}
	return Wildcard(Lower(pattern), Lower(v.Text))
}

// Wildcard matches text against a pattern in which * stands for any characters.
func Wildcard(pattern, text string) bool {
	first, pattern, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, first)
	for ok && wild {
		var part string
		part, pattern, wild = strings.Cut(pattern, "*")
		if !wild {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return ok && text == ""
}

func matchEmail(pattern, address string, reach Reach) bool {
	local, domain, ok := strings.Cut(pattern, "@")
	if !ok {
		return pattern == "*"
	}
	local, domain = Lower(local), hostPattern(domain)
	mailbox, host, _ := strings.Cut(address, "@")
	if reach == Narrow {
		return Wildcard(domain, host) && Wildcard(local, mailbox)
	}
	untagged, _, _ := strings.Cut(mailbox, "+")
	onHost := Wildcard(domain, host) || strings.HasSuffix(local, "*") && Wildcard("*."+domain, host)
	return onHost && (Wildcard(local, mailbox) || Wildcard(local, untagged))
}

// withoutTag turns ana+news@example.com into the mailbox that it reaches.
func withoutTag(address string) string {
	local, domain, _ := strings.Cut(address, "@")
	if mailbox, _, tagged := strings.Cut(local, "+"); tagged {
		return mailbox + "@" + domain
	}
	return address
}

func hostPattern(pattern string) string {
	rest, wild := strings.CutPrefix(pattern, "*.")
	host, ok := parseHost(rest)
	switch {
	case !ok:
		return Lower(pattern)
	case wild:
		return "*." + host
	default:
		return host
	}
}

func matchLink(pattern, canonical string, reach Reach) bool {
	want, have := splitLink(pattern), splitLink(canonical)
	want.rest = escapeLetters(want.rest)
	host := withoutWWW(hostPattern(want.host))
	// Links are compared without www, which *.example.com must still cover.
	onHost := Wildcard(host, have.host) || Wildcard(host, "www."+have.host) || reach == Wide && Wildcard("*."+host, have.host)
	if !onHost || want.port != "" && want.port != have.port {
		return false
	}
	if reach == Wide {
		want.rest, have.rest = Lower(unescape(want.rest)), asLaxServerReads(have.rest)
	} else if want.scheme != have.scheme {
		return false
	}
	prefix := strings.TrimSuffix(strings.TrimRight(want.rest, "*"), "/")
	if want.rest != prefix && !strings.HasPrefix(want.rest[len(prefix):], "/") {
		prefix += "*"
	}
	// example.com/docs covers /docs/a and /docs?q, but not /docs-old.
	return slices.ContainsFunc([]string{"", "/*", "?*", "#*"}, func(tail string) bool { return Wildcard(prefix+tail, have.rest) })
}

// asLaxServerReads returns a path and query as a lenient server would read them, so that a ban on
// /admin also covers //%41dmin. The query is not cleaned: a /../ in it does not change the path.
func asLaxServerReads(rest string) string {
	before, query := cutQuery(rest)
	clean := path.Clean("/" + unescape(before))
	if query != "" && clean != "/" && strings.HasSuffix(before, "/") {
		clean += "/"
	}
	return Lower(clean + unescape(query))
}

func matchPath(pattern, name string, place Place, reach Reach) bool {
	isBare := reach == Wide && !strings.ContainsAny(strings.TrimSuffix(pattern, "/"), "/~")
	if (isBare || strings.HasPrefix(pattern, "**/")) && lacksLiteral(pattern, name) {
		return false
	}
	if isBare {
		pattern = "**/" + pattern
	}
	base, glob := pattern, ""
	if i := strings.IndexAny(pattern, "*?[{"); i >= 0 {
		slash := strings.LastIndexByte(pattern[:i], '/') + 1
		base, glob = pattern[:slash], strings.TrimSuffix(pattern[slash:], "/")
	}
	rest, inside := strings.TrimPrefix(name, "/"), true
	if base != "" || reach == Narrow || !strings.HasPrefix(glob, "**") {
		rest, inside = below(base, name, place, reach)
	}
	if reach == Wide {
		glob, rest = strings.ToLower(glob), strings.ToLower(rest)
	}
	// A pattern that names a folder covers all that is in it.
	return inside && (glob == "" || doublestar.MatchUnvalidated(glob, rest) || doublestar.MatchUnvalidated(glob+"/**", rest))
}

// lacksLiteral rules out most paths without running the glob. For example, **/.env* cannot match a
// name that does not hold ".env" in any letter case.
func lacksLiteral(pattern, name string) bool {
	literal := strings.TrimLeft(pattern, "*/")
	literal = literal[:skip(literal, 0, func(b byte) bool { return isAlnum(b) || b == '.' || b == '_' || b == '-' })]
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf || literal == "" {
			return false // it may fold to an ASCII letter
		}
		if name[i]|0x20 == literal[0]|0x20 && strings.EqualFold(name[i:min(len(name), i+len(literal))], literal) {
			return false
		}
	}
	return true
}

func below(base, name string, place Place, reach Reach) (rest string, ok bool) {
	if base == "" {
		base = "."
	}
	dir, _ := place.parse(base)
	if reach == Wide {
		dir, name = strings.ToLower(dir), strings.ToLower(name)
	}
	if dir == "." {
		return name, !isAbsolute(name) && name[0] != '~' && name != ".." && !strings.HasPrefix(name, "../")
	}
	return Within(dir, name)
}
