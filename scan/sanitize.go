package scan

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// cut is a stretch of the text that Marker replaces.
type cut struct {
	start, end int
	key        bool
	field      bool // it is in a value of its own: a string, or a line with a key or list mark
}

// shortField is the most bytes of a value that is taken for a name or an id rather than a sentence.
const shortField = 32

// sanitizer turns findings into cuts that leave quotes, keys and indentation as they are.
type sanitizer struct {
	text    string
	strings []quoted
	isJSON  func() bool
	cuts    []cut
	last    cut // the sentences that were taken out last
}

// sanitize cuts out the findings, sorted by place, that are at least as severe as least. It overwrites found.
func sanitize(text string, found []finding, least Level) []Cut {
	found = slices.DeleteFunc(found, func(f finding) bool {
		return f.removal == removeNothing || f.removal == removeSentences && f.severity < least
	})
	if len(found) == 0 {
		return nil
	}
	if slices.ContainsFunc(found, func(f finding) bool { return f.removal == removeAll }) {
		return []Cut{{0, len(text), markerFor(text)}}
	}
	s := sanitizer{text: withLineFeeds(text), isJSON: sync.OnceValue(func() bool { return json.Valid([]byte(text)) })}
	s.findStrings(found)
	for _, f := range found {
		earlier := len(s.cuts)
		if s.remove(f); f.removal == removeSentences {
			s.spareNeighbours(earlier)
		}
	}
	return s.merged(text)
}

// findStrings notes the strings near the findings, since only those can bound what is cut.
func (s *sanitizer) findStrings(found []finding) {
	near, reached := found, 0
	note := func(q quoted) {
		for ; len(near) > 0 && near[0].start-longestCut <= q.end; near = near[1:] {
			reached = max(reached, near[0].end+longestCut)
		}
		if q.start <= reached {
			s.strings = append(s.strings, q)
		}
	}
	from, to := 0, 0
	for _, f := range found {
		if next := proseStart(s.text, to, f.start-longestCut); next > 0 {
			quotedStrings(s.text[:next], from, to, note)
			from = next
		}
		to = max(to, f.end+longestCut)
	}
	quotedStrings(s.text, from, to, note)
}

// proseStart is the start of a paragraph of prose near the end of text[from:to], or 0.
func proseStart(text string, from, to int) int {
	for from = max(from, to-longestCut); to > from; {
		i := strings.LastIndex(text[from:to], "\n\n")
		if i < 0 {
			break
		}
		if to = from + i; startsProse(text, to) {
			return to + 2
		}
	}
	return 0
}

// spareNeighbours takes back one finding's cuts in short fields, if it also has a long one. The
// model's spans run on over the ids and flags next to an injection.
func (s *sanitizer) spareNeighbours(from int) {
	own := s.cuts[from:]
	if len(own) < 2 || !slices.ContainsFunc(own, func(c cut) bool { return c.end-c.start > shortField }) {
		return
	}
	kept := slices.DeleteFunc(own, func(c cut) bool { return c.field && c.end-c.start <= shortField })
	s.cuts, s.last = s.cuts[:from+len(kept)], kept[len(kept)-1]
}

// remove cuts the part of a finding that lies in each string, and in the text between strings.
func (s *sanitizer) remove(f finding) {
	if f.start >= s.last.start && f.end <= s.last.end {
		return
	}
	i, _ := slices.BinarySearchFunc(s.strings, f.start, func(q quoted, at int) int { return q.end - at })
	for ; ; i++ {
		from, to := 0, len(s.text)
		if i > 0 {
			from = s.strings[i-1].end + 1
		}
		if i < len(s.strings) {
			to = s.strings[i].start - 1
		}
		if f.start < to && f.end > from && !s.isJSON() {
			s.removeBare(f, from, to)
		}
		if i == len(s.strings) || s.strings[i].start >= f.end {
			return
		}
		s.removeQuoted(f, s.strings[i])
	}
}

func (s *sanitizer) removeQuoted(f finding, q quoted) {
	content := s.text[q.start:q.end]
	crossed := f.start < q.start || f.end > q.end
	if f.start >= q.end || content == "" || q.key && crossed && len(content) <= shortField && !strings.Contains(content, " ") {
		return
	}
	start, end := s.extent(f, q.start, q.end)
	s.cuts = append(s.cuts, cut{s.escapeStart(start, q.start), s.escapeEnd(end, q), q.key, true})
}

// removeBare cuts outside strings, where the lines may be YAML: each that has a key keeps it.
func (s *sanitizer) removeBare(f finding, from, to int) {
	if !strings.ContainsFunc(s.text[max(from, f.start):min(to, f.end)], isContent) {
		return
	}
	start, end := s.extent(f, from, to)
	if f.removal == removeSpan {
		s.cuts = append(s.cuts, cut{start: start, end: end})
		return
	}
	line := max(0, start-maxPrefix)
	line += strings.LastIndexByte(s.text[line:start], '\n') + 1
	for earlier := len(s.cuts); line < end; {
		lineEnd := end
		if n := strings.IndexByte(s.text[max(line, start):end], '\n'); n >= 0 {
			lineEnd = max(line, start) + n
		}
		indent, prefix := line+indentation(s.text[line:lineEnd]), line+linePrefix(s.text[line:])
		if prefix > indent && prefix > f.start && (!isLower(s.text[indent]) || prefix-indent > 26) {
			prefix = indent // a label that is part of the injection
		}
		body := max(prefix, start)
		content := strings.TrimRight(s.text[min(body, lineEnd):lineEnd], " \r")
		switch last := len(s.cuts) - 1; {
		case !strings.ContainsFunc(content, isContent) || isLiteral(content):
		case last >= earlier && strings.TrimSpace(s.text[s.cuts[last].end:body]) == "":
			s.cuts[last].end = body + len(content)
		default:
			hasLabel := strings.TrimSpace(s.text[line:prefix]) != ""
			s.cuts = append(s.cuts, cut{start: body, end: body + len(content), field: hasLabel})
		}
		line = lineEnd + 1
	}
}

func isContent(r rune) bool { return r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r) }

// isLiteral reports what stands between the strings of a Python literal, such as ": True, ".
func isLiteral(text string) bool {
	separators := strings.Count(text, ", ") + strings.Count(text, ": ")
	return strings.IndexByte(":,]})", text[0]) >= 0 && strings.Count(text, " ") <= separators
}

// extent is what to take out of text[from:to] for f.
func (s *sanitizer) extent(f finding, from, to int) (start, end int) {
	start, end = max(from, f.start), min(to, f.end)
	if f.removal == removeSpan {
		return start, end
	}
	if start >= s.last.start {
		from = max(from, min(start, s.last.end))
	}
	s.last = cut{start: sentenceStart(s.text, from, start), end: endOfOrders(s.text[:to], end)}
	return s.last.start, s.last.end
}

// escapeStart moves i back to the start of the escape that it lies in.
func (s *sanitizer) escapeStart(i, from int) int {
	for at := i - 1; at >= max(from, i-5); at-- {
		if s.text[at] == '\\' && (at == i-1 || s.text[at+1] == 'u') && !escaped(s.text, at) {
			return at
		}
	}
	return i
}

func (s *sanitizer) escapeEnd(i int, q quoted) int {
	for i < q.end && (s.escapeStart(i, q.start) != i || s.text[i] == '\'' && s.text[i-1] == '\'') {
		i++
	}
	return i
}

// merged joins the cuts that overlap, or have only spaces between them.
func (s *sanitizer) merged(text string) (all []Cut) {
	slices.SortFunc(s.cuts, func(a, b cut) int { return a.start - b.start })
	keys := 0
	for _, c := range s.cuts {
		last := len(all) - 1
		if last >= 0 && (c.start <= all[last].End || strings.TrimLeft(text[all[last].End:c.start], " ") == "") {
			all[last].End = max(all[last].End, c.end)
			continue
		}
		marker := Marker
		if keys += count(c.key); c.key && keys > 1 {
			marker += strconv.Itoa(keys) // keys must stay distinct
		}
		all = append(all, Cut{c.start, c.end, marker})
	}
	return all
}

func apply(text string, cuts []Cut) string {
	parts, done := make([]string, 0, 2*len(cuts)+1), 0
	for _, c := range cuts {
		parts, done = append(parts, text[done:c.Start], c.With), c.End
	}
	return strings.Join(append(parts, text[done:]), "")
}
