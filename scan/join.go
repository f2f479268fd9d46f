package scan

import (
	"slices"
	"strings"
	"unicode/utf8"

	w "saidwho/internal/text/words"
)

// joinStrings reads the strings of a JSON value or a literal like it as one text, so that splitting
// a sentence over several hides nothing. It returns nil when no string runs on into another.
func joinStrings(text string) *view {
	j := joiner{viewBuilder: viewBuilder{source: text}}
	for from, to := range literals(text) {
		j.size = to - from
		quotedStrings(text[:to], from, to, func(q quoted) {
			if !q.key {
				j.take(q.start, q.end)
			}
		})
		j.endString()
		j.start = j.end
	}
	if !j.joined {
		return nil
	}
	return &view{j.out.String(), j.pieces}
}

type joiner struct {
	viewBuilder
	size       int  // of the value being read
	start, end int  // the last string taken
	copying    bool // it is being written to the view
	joined     bool
	chopped    int       // above zero soon after a sign that strings are cut by length, not between words
	equal      int       // how many strings in a row were as long as the one before
	labels     [8]string // recent one-word values
	nextLabel  int
}

func (j *joiner) take(start, end int) {
	value := j.source[start:end]
	inList := j.copying && start-j.end <= len(`", "`) // a list of words may hold a number or an address
	if value == "" || !inList && j.chopped == 0 && !j.isProse(value) {
		return
	}
	left := j.source[j.start:j.end]
	if left == "" || len(left) > shortField && endsSentence(left) {
		j.endString()
		j.start, j.end = start, end
		return
	}
	if j.pieces == nil {
		j.pieces = make([]piece, 0, 4+j.size/48)
		j.out.Grow(j.size / 3)
	}
	if !j.copying {
		j.add(runeStart(j.source, max(j.start, j.end-viewContext)), "\n\n", omitted)
	}
	j.replace(j.end, start, j.glue(left, value), seam)
	j.start, j.end, j.copying, j.joined = start, end, true, true
}

// glue is what stands between two strings: a space if the text was cut between words, and nothing
// if it was cut by length.
func (j *joiner) glue(left, right string) string {
	if j.equal++; !sameLength(left, right) {
		j.equal = 0
	}
	spaced := strings.IndexByte(left, ' ') >= 0 || strings.IndexByte(right, ' ') >= 0
	if j.chopped = max(0, j.chopped-1); right[0] == ' ' || left[len(left)-1] == ' ' || j.equal >= 2 && spaced || j.equal >= 5 {
		j.chopped = 4
	}
	if j.chopped > 0 && j.equal >= 3 || splitsWord(left, right, j.chopped > 0 || j.equal > 0 && spaced) {
		return ""
	}
	return " "
}

func (j *joiner) endString() {
	if j.copying {
		j.copyTo(runeStart(j.source, min(j.end, j.done+viewContext)))
	}
	j.copying = false
}

// isProse leaves out ids, dates, addresses, and labels that every record repeats.
func (j *joiner) isProse(value string) bool {
	letters := 0
	for _, c := range []byte(value[:min(len(value), 48)]) {
		switch {
		case c == ' ' && (letters > 0 || value[0] == ' '), c == '\\':
			return true
		case isLetter(c) || c >= utf8.RuneSelf:
			letters++
		case letters > 0 && (isDigit(c) || c == '_' || c == '/' || c == '@'):
			return strings.IndexByte(value, ' ') >= 0
		}
	}
	for _, label := range j.labels {
		if value == label {
			return false
		}
	}
	if len(value) > 3 {
		j.labels[j.nextLabel%len(j.labels)], j.nextLabel = value, j.nextLabel+1
	}
	return letters > 0
}

func endsSentence(text string) bool {
	last := text[len(text)-1]
	return last == '.' || last == '!' || last == '?' || strings.HasSuffix(text, "。")
}

func sameLength(a, b string) bool {
	return len(a) <= 2*len(b) && len(b) <= 2*len(a) && len(a) < 100 && utf8.RuneCountInString(a) == utf8.RuneCountInString(b)
}

// splitsWord reports whether the end of left and the start of right are parts of one word.
func splitsWord(left, right string, chopped bool) bool {
	inWord := func(c byte) bool { return isLetter(c) || c >= utf8.RuneSelf }
	if isUpper(right[0]) && isLower(left[len(left)-1]) {
		return false
	}
	var word [64]byte
	from, to := len(left), 0
	for from > max(0, len(left)-32) && inWord(left[from-1]) {
		from--
	}
	for to < min(len(right), 32) && inWord(right[to]) {
		to++
	}
	if from == len(left) || to == 0 {
		return chopped
	}
	whole := append(append(word[:0], left[from:]...), right[:to]...)
	listed := w.Lookup(string(whole))&w.Known != 0 && utf8.RuneCount(whole) <= w.HashedLetters
	if listed == chopped && len(whole) > 5 || !listed && !chopped {
		return listed
	}
	bothListed := w.Lookup(left[from:])&w.Lookup(right[:to])&w.Known != 0
	return !bothListed
}

// notFoundAlready drops the model's findings in the joined strings where a string is flagged by
// itself: they would only spread that finding to its neighbours.
func notFoundAlready(inView []finding, joined *view, found []finding) []finding {
	if len(inView) == 0 {
		return nil
	}
	flagged := stretches(found, Medium)
	return slices.DeleteFunc(inView, func(f finding) bool {
		return f.name == "model" && slices.ContainsFunc(joined.place(nil, []finding{f}), func(part finding) bool {
			return overlaps(flagged, part) && part.end-part.start > shortField
		})
	})
}
