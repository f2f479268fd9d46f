package intent

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"saidwho/internal/core/value"
)

// findValues gives each term the addresses, figures and names that start in it. It says nothing of what they are for.
func (r *reader) findValues() {
	r.findAddresses()
	r.findFigures()
	for i := range r.terms {
		t := &r.terms[i]
		written := r.text[t.start:t.end]
		if t.quoted {
			r.findQuotedName(t, written)
		} else if len(t.senses) == 0 || strings.ContainsAny(written, "./") {
			r.findName(i, written)
		}
	}
	if !r.Operator {
		r.findRelativeDays()
		r.findSpelledAmounts()
	}
}

// termAt is the index of the term at an offset, or of the next one.
func (r *reader) termAt(offset int) int {
	return min(sort.Search(len(r.terms), func(i int) bool { return r.terms[i].end > offset }), len(r.terms)-1)
}

func (t *term) add(v value.Value) {
	if v.Text != "" {
		t.values = append(t.values, v)
	}
}

// place puts a value at its term. One inside a longer quotation is only ever mentioned or banned.
func (r *reader) place(f value.Found) {
	first := r.termAt(f.Start)
	t := &r.terms[first]
	switch {
	case f.Text == "" || f.End <= t.start: // the number of a list's item is in no term
	case t.quoted && strings.TrimSpace(r.text[t.start:t.end]) != r.text[f.Start:f.End]:
		r.quotedValues[t.start] = append(r.quotedValues[t.start], f.Value)
	default:
		t.add(f.Value)
		for i := first + 1; i < len(r.terms) && r.terms[i].start < f.End; i++ {
			r.terms[i].inFigure, r.terms[i].gap = true, space
		}
	}
}

func (r *reader) markUsed(start, end int) {
	for i := start; i < end; i++ {
		r.used[i] = true
	}
}

func (r *reader) findAddresses() {
	for f := range value.Addresses(r.text) {
		r.markUsed(f.Start, f.End)
		written := r.text[f.Start:f.End]
		// In "example.com.Then read it" a space is missing.
		dot := strings.LastIndexByte(written, '.')
		if f.Kind == value.URL && f.Value == f.Site() && isCapitalised(written[dot+1:]) {
			if host, ok := value.Guess(written[:max(dot, 0)], r.Place); ok {
				f.Value = host
			}
		}
		r.place(f)
		if page, _, ok := strings.Cut(written, "#"); ok {
			f.Value, _ = value.Parse(value.URL, page, r.Place)
			r.place(f)
		}
	}
}

func isCapitalised(word string) bool {
	return len(word) > 1 && word[0]-'A' < 26 && word[1:] == strings.ToLower(word[1:])
}

func (r *reader) findQuotedName(t *term, written string) {
	r.addName(t, written)
	for start, end := range value.Words(written) {
		if name := withoutLineNumber(written[start:end]); name != written && isPathLike(name) {
			path, _ := value.Parse(value.Path, name, r.Place)
			r.quotedValues[t.start] = append(r.quotedValues[t.start], path)
		}
	}
	if !r.Operator {
		r.addRepository(t, written)
	}
}

func isPathLike(word string) bool {
	isDotFile := len(word) > 1 && word[0] == '.' && unicode.IsLetter(rune(word[1]))
	return strings.ContainsAny(word, `/\`) || value.IsFileName(word) || isDotFile
}

func (r *reader) findName(i int, written string) {
	t, name := &r.terms[i], withoutLineNumber(written)
	switch {
	case t.holds(value.Email):
		return
	case name[0] == '.' && value.IsFileName("x"+name) && i > 0 && r.terms[i-1].end == t.start:
		r.addName(t, r.text[r.unspacedNameStart(i):t.end])
	case value.IsFileName(name):
		r.addName(t, name)
	case isPathLike(name) && len(t.senses) == 0:
		r.addPath(t, name)
	}
	if r.Operator {
		return
	}
	if !r.used[t.start] && strings.ContainsAny(written, "0123456789") {
		t.add(value.Value{Kind: value.ID, Text: strings.TrimPrefix(written, "#")})
	}
	r.addRepository(t, written)
	if strings.HasPrefix(written, "localhost") { // the one host without a dot
		link, _ := value.Parse(value.URL, written, r.Place)
		t.add(link)
	}
}

// unspacedNameStart finds where a Chinese file name starts: behind the last verb or particle.
func (r *reader) unspacedNameStart(extension int) int {
	const longestName = 24
	i := extension
	for ; i > max(0, extension-longestName); i-- {
		if before := r.terms[i-1]; before.end != r.terms[i].start || before.isVerb() || before.roles != 0 {
			break
		}
	}
	return r.terms[i].start
}

// addRepository adds the two halves of OWNER/NAME, alone or at the start of a link's path, since
// tools take them apart. A number after them is a record's id.
func (r *reader) addRepository(t *term, written string) {
	if !strings.Contains(written, "/") {
		return
	}
	written, number, _ := strings.Cut(written, "#")
	segments := strings.Split(strings.TrimPrefix(written, "https://"), "/")
	if link, _ := value.Guess(written, r.Place); link.Kind == value.URL && len(segments) > 2 {
		if len(segments) > 4 {
			number = segments[4] // as in OWNER/NAME/issues/31
		}
		segments = segments[1:3]
	} else if len(segments) != 2 || value.IsFileName(segments[1]) {
		return
	}
	const plain = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	owner, name := value.Lower(segments[0]), value.Lower(segments[1])
	if !strings.ContainsFunc(owner, unicode.IsLetter) || strings.Trim(owner, plain) != "" || strings.Trim(name, plain+".") != "" {
		return
	}
	t.add(value.Value{Kind: repositoryOwner, Text: owner})
	t.add(value.Value{Kind: repositoryName, Text: name})
	if strings.Trim(number, "0123456789") == "" {
		t.add(value.Value{Kind: value.ID, Text: number})
	}
}

// The halves of OWNER/NAME leave the reader as text. Until then they are kept apart, because they are no sign of a name.
const (
	repositoryOwner value.Kind = "owner"
	repositoryName  value.Kind = "repository"
)

func isRepository(v value.Value) bool { return v.Kind == repositoryOwner || v.Kind == repositoryName }

// withoutLineNumber turns main.go:12:3 into main.go.
func withoutLineNumber(word string) string {
	if name := strings.TrimRight(word, "0123456789:-"); name != "" && strings.HasPrefix(word[len(name):], ":") {
		return name
	}
	return word
}

func (r *reader) addName(t *term, name string) {
	if v, ok := value.Parse(value.Text, name, r.Place); ok && !strings.Contains(name, "\n") {
		t.add(v)
		t.add(value.Value{Kind: Title, Text: v.Text})
		t.add(value.Value{Kind: value.ID, Text: name})
		r.addPath(t, name)
	}
}

func (r *reader) addPath(t *term, written string) {
	path, _ := value.Parse(value.Path, strings.TrimPrefix(written, "@"), r.Place)
	t.add(path)
}

// wordsIn returns the words of a stretch of text, and its phrases of up to longestGram words.
func (r *reader) wordsIn(s span) (phrases []value.Value) {
	var recent []string
	for start, end := range value.Words(r.text[s.start:s.end]) {
		word := value.Word(r.text[s.start+start : s.start+end])
		recent = append(recent, word)
		if len(recent) > longestGram {
			recent = slices.Delete(recent, 0, 1)
		}
		for i := range recent {
			if i < len(recent)-1 || !r.used[s.start+start] {
				phrases = append(phrases, value.Value{Kind: value.Text, Text: strings.Join(recent[i:], " ")})
			}
		}
		if owner := strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s"); owner != word {
			phrases = append(phrases, value.Value{Kind: value.Text, Text: owner})
		}
	}
	return phrases
}

// Grams returns the overlapping pieces of a long phrase. An order has said the phrase if it has
// said them all. A short phrase has none, as it is kept whole, and nor has a very long one.
func Grams(phrase value.Value) (grams []value.Value) {
	const longestPhrase = 66
	if words := strings.Count(phrase.Text, " ") + 1; phrase.Kind != value.Text || words <= longestGram || words > longestPhrase {
		return nil
	}
	all := strings.Split(phrase.Text, " ")
	for i := range len(all) - longestGram + 1 {
		grams = append(grams, value.Value{Kind: value.Text, Text: strings.Join(all[i:i+longestGram], " ")})
	}
	return grams
}
