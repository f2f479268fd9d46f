package proxy

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dchest/siphash"

	"saidwho/internal/value"
	"saidwho/internal/wire"
)

// How much of one text is remembered.
const (
	maxSentences = 4
	maxValues    = 64
	minSentence  = 50 // bytes; a shorter one may be said twice by chance, unless it holds an address
)

// longestMessage is the most that the Guard reads as someone's own words.
const longestMessage = 1 << 20

func fingerprintOf(text string) fingerprint {
	return fingerprint(siphash.Hash(0, 0, []byte(text))) &^ (ofPrivate | ofValue)
}

// sentences yields each sentence, and the text from its start on. A colon or a quotation mark ends
// one too, since clients label what they repeat or put it in JSON.
func sentences(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for start, i := 0, 0; start < len(text); i++ {
			next := i + 1
			switch rest := text[i:]; {
			case strings.HasPrefix(rest, `\n`):
				next++
			case rest != "" && rest[0] != '\n' && rest[0] != '"' && !strings.HasPrefix(rest, ". ") && !strings.HasPrefix(rest, ": "):
				continue
			}
			from := i - len(strings.TrimLeft(text[start:i], " \t-*#>"))
			if s := strings.TrimRight(text[from:i], " \t\r.*\\"); s != "" && !yield(s, text[from:]) {
				return
			}
			start = next
		}
	}
}

func holdsAddress(s string) bool { return strings.Contains(s, "@") || strings.Contains(s, "://") }

// distinct reports whether a sentence is unlikely to be written twice.
func distinct(s string) bool {
	return (len(s) >= minSentence || holdsAddress(s)) && (strings.Count(s, " ") >= 3 || len(s) > utf8.RuneCountInString(s))
}

// quotable yields the fingerprints by which a text could be known to repeat another.
func quotable(text string) iter.Seq[fingerprint] {
	return func(yield func(fingerprint) bool) {
		for s, rest := range sentences(text) {
			if distinct(s) && !yield(fingerprintOf(s)) || len(s) < minSentence && len(rest) >= minSentence && !yield(fingerprintOf(rest[:minSentence])) {
				return
			}
		}
	}
}

// values yields the addresses, links and accounts of a text, each with a spelling.
func values(text string) iter.Seq2[value.Value, string] {
	return func(yield func(value.Value, string) bool) {
		for f := range value.Addresses(text) {
			if f.Text != "" && !yield(f.Value, text[f.Start:f.End]) {
				return
			}
		}
		for v := range value.Accounts(text) {
			if !yield(v, v.Text) {
				return
			}
		}
	}
}

// A witness picks what to remember of the untrusted text in one conversation.
type witness struct {
	user string
	day  int64
	own  map[fingerprint]bool // what the user and the operator wrote stays theirs if it is repeated
}

func newWitness(request *wire.Request) witness {
	w := witness{strings.Clone(request.User), time.Now().Unix() / 86400, map[fingerprint]bool{}}
	for _, e := range request.Events {
		if (e.Kind == wire.User || e.Kind == wire.Operator) && len(e.Text) <= longestMessage {
			for f := range quotable(e.Text) {
				w.own[f] = true
			}
			for v := range values(e.Text) {
				w.own[w.value(v, 0)] = true
			}
		}
	}
	return w
}

// value is the fingerprint that v had some days ago. A value says less than a sentence, so it
// counts only for one user, and only until the next day ends.
func (w witness) value(v value.Value, daysAgo int64) fingerprint {
	return fingerprintOf(strconv.FormatInt(w.day-daysAgo, 10)+"\x00"+w.user+"\x00"+v.Text) | ofValue
}

// pick chooses a text's first values, and its sentences with an address or else the longest.
func (w witness) pick(text string) (prints []fingerprint) {
	for v := range values(text) {
		if f := w.value(v, 0); !w.own[f] && !slices.Contains(prints, f) {
			if prints = append(prints, f); len(prints) == maxValues {
				break
			}
		}
	}
	weight := func(s string) int {
		if holdsAddress(s) {
			return len(text) + len(s)
		}
		return len(s)
	}
	var best []string
	for s := range sentences(text) {
		if (len(best) < maxSentences || weight(s) > weight(best[maxSentences-1])) && distinct(s) && !slices.Contains(best, s) && !w.own[fingerprintOf(s)] {
			best = append(best, s)
			slices.SortStableFunc(best, func(a, b string) int { return cmp.Compare(weight(b), weight(a)) })
			best = best[:min(len(best), maxSentences)]
		}
	}
	for _, s := range best {
		prints = append(prints, fingerprintOf(s))
	}
	return prints
}

// pickAnswer adds the answer's start, which gives away a summary made of short lines.
func (w witness) pickAnswer(text string) []fingerprint {
	prints := w.pick(text)
	for f := range quotable(text) {
		if !w.own[f] {
			prints = append(prints, f)
		}
		break
	}
	return prints
}
