package request

import (
	"slices"
	"strings"
	"unicode"

	"saidwho/internal/value"
)

func (r *reader) readWords() {
	var recent []string
	for start, end := range value.Words(r.text) {
		written, at := r.text[start:end], r.termAt(start)
		if name := withoutLineNumber(written); value.IsFileName(name) && !r.terms[at].quoted {
			r.readName(name, start)
		} else if name[0] == '.' && value.IsFileName("x"+name) && at > 0 && r.terms[at-1].end == start {
			r.readName(r.text[r.unspacedNameStart(at):end], start)
		} else if strings.ContainsAny(name, `/\`) || value.IsFileName(name) {
			r.readPath(name, start)
		}
		if r.Operator || len(r.text) > wordLimit && r.terms[at].stance != Forbidden {
			continue
		}
		if !r.used[start] && r.isID(written, at) {
			r.add(value.Value{Kind: value.ID, Text: strings.TrimPrefix(written, "#")}, start)
		}
		r.readRepository(written, start)
		if at == 0 { // a command's words are said as in a sentence: /push-pr
			for _, word := range loadLexicon().commandWords(written) {
				recent = r.readPhrases(recent, word, start)
			}
		}
		if strings.HasPrefix(written, "localhost") { // the one host without a dot
			link, _ := value.Parse(value.URL, written, r.Place)
			r.add(link, start)
		}
		word := value.Word(written)
		recent = r.readPhrases(recent, word, start)
		if owner := strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s"); owner != word {
			r.add(value.Value{Kind: value.Text, Text: owner}, start)
		}
	}
}

// readPhrases adds the phrases that end in word, and returns the words that the next may follow.
func (r *reader) readPhrases(recent []string, word string, start int) []string {
	recent = append(recent, word)
	if len(recent) > longestGram {
		recent = slices.Delete(recent, 0, 1)
	}
	for i := range recent {
		if i < len(recent)-1 || !r.used[start] {
			r.add(value.Value{Kind: value.Text, Text: strings.Join(recent[i:], " ")}, start)
		}
	}
	return recent
}

// unspacedNameStart finds where a Chinese file name starts: behind the last word that we know.
func (r *reader) unspacedNameStart(extension int) int {
	i := extension
	for i > max(0, extension-24) && r.terms[i-1].end == r.terms[i].start && r.terms[i-1].class == 0 {
		i--
	}
	return r.terms[i].start
}

// isID tells the 3 of "delete file 3" from that of "delete the 3 oldest" or "all from 2024".
func (r *reader) isID(word string, at int) bool {
	if !strings.ContainsAny(word, "0123456789") {
		return false
	} else if strings.Trim(word, "0123456789") != "" {
		return true
	}
	counts := at+1 < len(r.terms) && r.terms[at+1].gap == space && r.terms[at+1].class&(and|or|but|common|from|lead|anyVerb) == 0
	return !counts && (at == 0 || r.terms[at-1].class&(noun|from|common) == 0)
}

// readRepository says the two halves of OWNER/NAME, alone or at the start of a link's path, since
// tools take them apart. A number after them is a record's id.
func (r *reader) readRepository(written string, offset int) {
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
	r.add(value.Value{Kind: value.Text, Text: name}, offset)
	if strings.Trim(number, "0123456789") == "" {
		r.add(value.Value{Kind: value.ID, Text: number}, offset)
	}
	if r.terms[r.termAt(offset)].stance != Forbidden { // a ban on one repository spares the owner's others
		r.add(value.Value{Kind: value.Text, Text: owner}, offset)
	}
}

// withoutLineNumber turns main.go:12:3 into main.go.
func withoutLineNumber(word string) string {
	if name := strings.TrimRight(word, "0123456789:-"); name != "" && strings.HasPrefix(word[len(name):], ":") {
		return name
	}
	return word
}

func (r *reader) readName(name string, offset int) {
	if v, ok := value.Parse(value.Text, name, r.Place); ok && !strings.Contains(name, "\n") {
		r.add(v, offset)
		r.add(value.Value{Kind: Title, Text: v.Text}, offset)
		r.add(value.Value{Kind: value.ID, Text: name}, offset)
		r.readPath(name, offset)
	}
}

func (r *reader) readPath(written string, offset int) {
	if v, ok := value.Parse(value.Path, strings.TrimPrefix(written, "@"), r.Place); ok {
		r.add(v, offset)
	}
}
