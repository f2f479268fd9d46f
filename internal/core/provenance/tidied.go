package provenance

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"

	"saidwho/internal/core/value"
	"saidwho/internal/text/words"
)

// A backend may store a value in another spelling than it was given, and it is that one which comes back.

// tidied undoes escapes, drops invisible characters, and takes quotes and comments out of a mail address.
func tidied(text string) string {
	if !words.IsUnescapedASCII(text) {
		text = unescaped(text)
	}
	if len(text) < longestField && strings.Contains(text, "@") && mayBeDecorated(text) {
		text = mailDecoration().ReplaceAllString(text, "$1")
	}
	return text
}

func unescaped(text string) string {
	if strings.Contains(text, `\u`) { // an argument may hold JSON as a string
		text = jsonEscape().ReplaceAllString(text, "&#x$1;")
	}
	text = norm.NFKC.String(html.UnescapeString(text))
	if decoded, err := url.PathUnescape(text); err == nil {
		text = decoded
	}
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, text)
}

// mayBeDecorated spares most texts the slow expression below.
func mayBeDecorated(text string) bool {
	at := strings.IndexByte(text, '@')
	beside := text[max(at-1, 0):min(at+2, len(text))]
	return strings.ContainsAny(text, `"\(`) || strings.ContainsFunc(beside, unicode.IsSpace) || strings.Count(text, "@") > 1
}

var jsonEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\u([[:xdigit:]]{4})`) })

var mailDecoration = sync.OnceValue(func() *regexp.Regexp {
	const comment = `\([^()@]*\)`
	return regexp.MustCompile(`(?:\s|["\\]|` + comment + `)*(@)(?:\s|` + comment + `)*|["\\]|` + comment)
})

// anyMailboxAt stands for every address at the host of one.
func anyMailboxAt(address value.Value) value.Value {
	return value.Value{Kind: value.Email, Text: "@" + address.Site().Text}
}

// mailboxesMeant returns what a tidied field with one mail address may also become: the address
// without its tag or, if the part before the @ cannot be read, any address at its host.
func mailboxesMeant(text string) []value.Value {
	if _, address, named := strings.Cut(text, "<"); named {
		text, _, _ = strings.Cut(address, ">")
	}
	text = strings.TrimSpace(text)
	at := strings.LastIndexByte(text, '@')
	if at <= 0 || strings.ContainsAny(text, " \n,;/") {
		return nil
	}
	if address, ok := value.Parse(value.Email, text, value.Place{}); ok {
		return []value.Value{address, address.Plain()}
	}
	if sample, ok := value.Parse(value.Email, "a"+text[at:], value.Place{}); ok {
		return []value.Value{anyMailboxAt(sample)}
	}
	return nil
}
