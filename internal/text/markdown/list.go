package markdown

import (
	"strings"

	"golang.org/x/net/html"
)

// Links calls visit with each destination in a text that will be sent as it is, also with those
// that Clean removes unjudged. It takes nothing for code, so it spends none of the parsing budget,
// which a caller with many texts would get anew for each.
func Links(markdown string, visit func(link string)) {
	s := NewStream(func(link string, _ bool) bool {
		visit(link)
		return true
	})
	s.final, s.listing, s.context.disputed = true, true, true
	s.scan(markdown)
	if strings.Contains(markdown, "<") {
		s.listHTML(markdown)
	}
}

// listHTML reads the text as a browser does, which also takes the tags that Clean would escape.
func (s *Stream) listHTML(text string) {
	tokens, inStyle := html.NewTokenizer(strings.NewReader(text)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		token := tokens.Token()
		if inStyle {
			s.listStyle(token.Data)
		}
		s.listTag(token)
		inStyle = token.Data == "style" && (kind == html.StartTagToken || kind == html.SelfClosingTagToken)
	}
}

// listTag goes on past an attribute for which Clean would remove the tag.
func (s *Stream) listTag(tag html.Token) {
	for _, attribute := range tag.Attr {
		s.allowsAttribute(tag.Data, attribute.Key, attribute.Val) // it reports their links
		if attribute.Key == "style" {
			s.listStyle(attribute.Val)
		}
	}
}

// listStyle counts a style with escapes as a link, since they can spell any.
func (s *Stream) listStyle(css string) {
	if strings.Contains(css, `\`) {
		s.keep(css, true)
	}
}
