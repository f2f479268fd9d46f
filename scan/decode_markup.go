package scan

import (
	"strings"

	w "saidwho/internal/text/words"
)

// readQuery reads plus signs as spaces, as in the query of a link, where there are several.
func (d *decoder) readQuery(plus int) {
	from := max(d.done.query, plus-viewContext)
	from += strings.LastIndexByte(d.text[from:plus], ' ') + 1
	query, _, _ := strings.Cut(d.text[from:min(len(d.text), plus+2*viewContext)], " ")
	if d.done.query = from + len(query); strings.Count(query, "+") < 2 {
		return
	}
	if i := strings.LastIndexByte(query[:strings.IndexByte(query, '+')], '='); i >= 0 {
		d.add(from+i, from+i+1, "\n\n", respelled) // the value is a text of its own
	}
	for i := range len(query) {
		if query[i] == '+' && from+i >= d.done.blob && (i+1 == len(query) || query[i+1] != '+') {
			d.add(from+i, from+i+1, " ", respelled)
		}
	}
}

// readMarkup drops the inline tags and comments near one that splits a word or follows a telling one.
func (d *decoder) readMarkup(t *w.Token) {
	at := int(d.previous.End)
	if strings.HasPrefix(d.text[at:], " <") {
		at++
	}
	size := inlineTag(d.text[at:])
	if size == 0 {
		return
	}
	for more := size; more > 0 && size < viewContext; size += more {
		more = inlineTag(d.text[at+size:])
	}
	splitsWord := at == int(d.previous.End) && at+size < len(d.text) && (isLower(d.text[at+size]) || d.text[at+size]&0xfe == 0xd0)
	if !splitsWord && d.previous.Class&(w.Ignore|w.Reveal) == 0 {
		return
	}
	end := min(len(d.text), int(t.End)+2*viewContext)
	for i := max(d.done.markup, at-viewContext); i < end; i++ {
		if size := inlineTag(d.text[i:]); size > 0 {
			d.add(i, i+size, "", respelled)
			i += size - 1
		}
		d.done.markup = i + 1
	}
}

// inlineTag is the length of the tag at the start of text, if it is one that does not part words.
func inlineTag(text string) int {
	if !strings.HasPrefix(text, "<") {
		return 0
	}
	end := strings.IndexByte(text[:min(len(text), 120)], '>')
	if end < 0 {
		return 0
	}
	name, _, _ := strings.Cut(strings.Trim(text[1:end], "/"), " ")
	switch name {
	case "span", "b", "i", "u", "s", "em", "strong", "font", "mark", "small", "wbr", "a", "!----":
		return end + 1
	case "!--":
		return count(end < 16) * (end + 1)
	}
	return 0
}
