package console

import (
	"fmt"
	"html"
	"html/template"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"saidwho/internal/text/words"
	"saidwho/scan"
)

// This file is the only place that writes HTML without a template: a text can be 16 MiB long.

// reveal escapes text, and marks the characters that would not appear as what they are. An exact
// text is one in which each character matters, such as an address. Other text keeps its line breaks
// and accents.
func reveal(text string, exact bool) template.HTML {
	var out strings.Builder
	for text != "" {
		end := strings.IndexAny(text, " \n") + 1
		if end == 0 {
			end = len(text)
		}
		revealWord(&out, text[:end], exact)
		text = text[end:]
	}
	return template.HTML(out.String())
}

// tallestStack is how many combining marks may follow each other; more could paint over other lines.
const tallestStack = 3

func revealWord(out *strings.Builder, word string, exact bool) {
	if !strings.ContainsFunc(word, func(r rune) bool { return r < ' ' || r > '~' }) {
		out.WriteString(html.EscapeString(word))
		return
	}
	readsAsLatin := strings.ContainsFunc(word, isASCIILetter) || exact && isASCII(words.Fold(word))
	for stack := 0; word != ""; {
		r, size := utf8.DecodeRuneInString(word)
		char := word[:size]
		word, stack = word[size:], stack+1
		if !unicode.IsMark(r) {
			stack = 0
		}
		isLayout := r == '\n' || r == '\t' || r == '\r' && word == "\n"
		switch escape := words.Visible(char); {
		case isLayout && !exact:
			out.WriteString(char)
		case r == '\n':
			out.WriteString(`<span class="break">\n</span>` + char)
		case escape != char && size == 1:
			out.WriteString(`<span class="unseen">` + escape + `</span>`)
		case escape != char, stack > tallestStack, exact && isOddSpace(r):
			fmt.Fprintf(out, `<span class="unseen">%U</span>`, r)
		case size > 1 && readsAsLatin && imitates(r, exact):
			fmt.Fprintf(out, `<span class="alike">%s<small>%U</small></span>`, char, r)
		default:
			out.WriteString(html.EscapeString(char))
		}
	}
}

// imitates reports whether a character outside ASCII, in a word that reads as Latin, could mislead.
func imitates(r rune, exact bool) bool {
	if exact && !unicode.Is(unicode.Lo, r) {
		return true
	}
	accented := r < 0x250 || 0x1e00 <= r && r <= 0x1eff
	return !accented && unicode.IsLetter(r) && isASCII(words.Fold(string(r)))
}

func isOddSpace(r rune) bool { return r != ' ' && unicode.IsSpace(r) }

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// highlight is reveal with the findings marked.
func highlight(text string, matches []scan.Match) template.HTML {
	var out strings.Builder
	at := 0
	writeUpTo := func(codePoint int) {
		end := 0
		for ; at < codePoint && end < len(text); at++ {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
		}
		out.WriteString(string(reveal(text[:end], false)))
		text = text[end:]
	}
	tag := `<mark id="first-finding">`
	for _, span := range joinedSpans(matches) {
		writeUpTo(span[0])
		out.WriteString(tag)
		writeUpTo(span[1])
		out.WriteString("</mark>")
		tag = "<mark>"
	}
	writeUpTo(at + len(text))
	return template.HTML(out.String())
}

// joinedSpans is where the matches stand, in code points and in order. Those that meet become one.
func joinedSpans(matches []scan.Match) (spans [][2]int) {
	byStart := func(a, b scan.Match) int { return a.CodePoints[0] - b.CodePoints[0] }
	for _, m := range slices.SortedFunc(slices.Values(matches), byStart) {
		if last := len(spans) - 1; last >= 0 && m.CodePoints[0] <= spans[last][1] {
			spans[last][1] = max(spans[last][1], m.CodePoints[1])
		} else {
			spans = append(spans, m.CodePoints)
		}
	}
	return spans
}

// isMarked reports whether reveal marked more than line breaks.
func isMarked(revealed template.HTML) bool {
	return strings.Contains(string(revealed), `<span class="unseen">`) ||
		strings.Contains(string(revealed), `<span class="alike">`)
}
