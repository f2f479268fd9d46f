package markdown

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// angle handles "<", which may open an autolink or an HTML tag.
func (s *Stream) angle(text string) int {
	if text == "<" && !s.final {
		return more
	}
	if text == "<" || !isLetter(text[1]) {
		return s.pass("<")
	}
	stop := 1 + strings.IndexFunc(text[1:], func(r rune) bool { return r <= ' ' || r == '<' || r == '>' })
	if stop == 0 && !s.final {
		return more
	}
	if stop > 0 && text[stop] == '>' && hasScheme(text[1:stop]) {
		if !s.allows(text[1:stop], false, -1) {
			return s.remove(text, 0, stop+1, false)
		}
		return s.passLink(text, stop+1, s.last != '\\')
	}
	return s.tag(text)
}

// tag judges a start tag. One that stays is still read as text, since a renderer may not take it for a tag.
func (s *Stream) tag(text string) int {
	limit, bounded := tagLimit(text)
	var token html.Token
	end := 0
	if name, _, closed := strings.Cut(text[1:limit], ">"); closed && !strings.ContainsAny(name, " /\t\n\f\r") {
		end, token.Data = len(name)+2, strings.ToLower(name) // a tokenizer takes 4 KB
	} else if closed {
		tokens := html.NewTokenizer(strings.NewReader(text[:limit]))
		if tokens.Next() != html.ErrorToken {
			end = len(tokens.Raw())
			token = tokens.Token()
		}
	}
	switch {
	case end == 0 && !bounded && !s.final:
		return more
	case end == 0:
		return s.openTag(text, limit)
	case s.listing:
		s.listTag(token)
	case !s.allowsTag(token):
		return s.remove(text, 0, end, token.Data != "a")
	}
	s.tagEnd = s.offset + end
	s.rawText = s.rawText || token.Data == "pre" || token.Data == "code" || token.Data == "kbd"
	return s.pass("<")
}

// tagLimit finds where a tag must have ended to be read alike by all: before the next "<",
// a blank line, or a line that starts with ">", which may be a quote mark.
func tagLimit(text string) (limit int, found bool) {
	lineStart := false
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '<', lineStart && (c == '>' || c == '\r' || c == '\n' && text[i-1] != '\r'):
			return i, true
		case c == '\n' || c == '\r':
			lineStart = true
		case !isSpace(c):
			lineStart = false
		}
	}
	return len(text), false
}

// openTag handles a tag that does not end by limit. Mostly that is prose, as in "a<b". Where
// a browser could read on for attributes, the bracket is escaped, which looks the same.
func (s *Stream) openTag(text string, limit int) int {
	_, value, _ := strings.Cut(text[:limit], "=")
	mayBeTag := s.rawText || strings.ContainsAny(value, `"'`) || strings.HasPrefix(text[limit:], ">")
	if !mayBeTag && !s.context.inHTML(text[:limit], s.offset) {
		return s.pass("<")
	}
	return s.unlessCode(text, func() int {
		if s.afterLink {
			s.pass(" ")
		}
		s.pass("&lt;")
		return 1
	})
}

func (s *Stream) allowsTag(tag html.Token) bool {
	// These can put an address together, or change what another one means.
	switch tag.Data {
	case "script", "style":
		return false
	case "base", "meta", "animate", "set":
		return len(tag.Attr) == 0
	}
	for _, attribute := range tag.Attr {
		if !s.allowsAttribute(tag.Data, attribute.Key, attribute.Val) {
			return false
		}
	}
	return true
}

func (s *Stream) allowsAttribute(tag, name, value string) bool {
	allows := func(link string, image bool) bool { return !outward(link) || s.allows(link, image, -1) }
	switch name {
	case "href", "xlink:href":
		return allows(address(value), tag != "a")
	case "src", "poster", "background", "data", "action", "formaction":
		return allows(address(value), true)
	case "srcset", "imagesrcset", "ping":
		for field := range strings.FieldsSeq(value) {
			field = strings.Trim(field, ",")
			if !allows(address(field), true) || slices.ContainsFunc(strings.Split(field, ",")[1:], outward) {
				return false
			}
		}
		return true
	case "alt", "title":
		return true
	case "srcdoc":
		return false
	}
	if strings.HasPrefix(name, "on") && value != "" {
		return false
	}
	// Style sheets, and SVG's attributes, load by url() and spell it in many ways.
	value = strings.ReplaceAll(strings.ToLower(address(value)), "url(#", "")
	return !slices.ContainsFunc([]string{`\`, "url(", "image-set(", "image(", "src("}, func(sign string) bool {
		return strings.Contains(value, sign)
	})
}
