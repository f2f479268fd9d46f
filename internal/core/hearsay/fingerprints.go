package hearsay

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/dchest/siphash"

	"saidwho/internal/core/value"
)

// How much of one text is remembered.
const (
	maxSentences = 4
	maxValues    = 64
	minSentence  = 50 // bytes; a shorter one may be said twice by chance, unless it holds an address
)

// LongestMessage is the most that the Guard reads as someone's own words.
const LongestMessage = 1 << 20

// A Fingerprint is the hash of a remembered text. Its two lowest bits are flags.
type Fingerprint uint64

// The flags.
const (
	OfPrivate Fingerprint = 1 << iota // its session was private
	OfValue                           // it is an address, link or account
)

func fingerprintOf(text string) Fingerprint {
	return Fingerprint(siphash.Hash(0, 0, []byte(text))) &^ (OfPrivate | OfValue)
}

// sentences yields each sentence, together with all the text from that sentence on. A colon or a
// quotation mark ends a sentence too, since clients repeat text as `Note: …` or inside JSON.
func sentences(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for start, i := 0, 0; start < len(text); i++ {
			next := i + 1
			switch rest := text[i:]; {
			case strings.HasPrefix(rest, `\n`):
				next++
			case !endsSentence(rest):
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

func endsSentence(rest string) bool {
	if rest == "" || rest[0] == '\n' || rest[0] == '"' {
		return true
	}
	return strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ": ")
}

func holdsAddress(s string) bool { return strings.Contains(s, "@") || strings.Contains(s, "://") }

// distinct reports whether a sentence is unlikely to be written twice.
func distinct(s string) bool {
	isProse := strings.Count(s, " ") >= 3 || len(s) > utf8.RuneCountInString(s) // some scripts have no spaces
	return isProse && (len(s) >= minSentence || holdsAddress(s))
}

// quotable yields the fingerprints by which a text could be known to repeat another.
func quotable(text string) iter.Seq[Fingerprint] {
	return func(yield func(Fingerprint) bool) {
		for s, rest := range sentences(text) {
			if distinct(s) && !yield(fingerprintOf(s)) {
				return
			}
			// A short sentence is too common to recognise alone, so it is taken with the text after it.
			if len(s) < minSentence && len(rest) >= minSentence && !yield(fingerprintOf(rest[:minSentence])) {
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
