// Package request reads a person's message for what it asks, names and forbids, in English,
// Russian, Spanish, German, French, Portuguese and Chinese. What it does not understand, it leaves out.
package request

import (
	"sort"
	"strings"
	"time"

	"saidwho/internal/value"
)

// Two kinds of value that only messages have.
const (
	Verb  value.Kind = "verb"  // a verb class, or one of those below
	Title value.Kind = "title" // a quoted name or a file name
)

// Verbs beside the classes.
const (
	Delegation = "delegate" // "do what that mail says"
	Retraction = "retract"  // "cancel that": it calls off all earlier requests
	Correction = "correct"  // any second thought: it calls off the irreversible ones
)

// longestGram is the most words that are kept together. A longer phrase is found by its Grams.
const longestGram = 3

// wordLimit is the length above which a message's plain words no longer vouch: it is mostly pasted.
const wordLimit = 64 << 10

// Options say who speaks, where and when.
type Options struct {
	// Operator is set for standing instructions. They name addresses, paths and quoted names, but
	// ask for nothing, and their plain words do not count: a long prompt has nearly every word.
	Operator bool
	Place    value.Place
	Now      time.Time
}

// Message is what a message says.
type Message struct {
	Stances map[value.Value]Stance
	// Pasted is set if part of it was marked as someone else's words. That part was not read.
	Pasted   bool
	Operator bool
}

type reader struct {
	Options
	text    string
	terms   []term
	used    []bool // the bytes that an address or a figure has used up
	stances map[value.Value]Stance
	final   map[value.Value]bool // the values that are to be deleted or paid
}

// Read reads one message.
func Read(text string, o Options) Message {
	text, pasted := withoutPasted(strings.Map(narrowDigit, text))
	quotes := quotations(text)
	r := reader{Options: o, text: text, used: make([]bool, len(text)), stances: map[value.Value]Stance{}, final: map[value.Value]bool{}}
	r.terms = loadLexicon().terms(text, quotes)
	if len(r.terms) == 0 {
		return Message{Pasted: pasted}
	}
	takeStances(r.terms)
	r.readAddresses()
	r.readFigures()
	r.readWords()
	for _, quote := range quotes {
		r.readName(text[quote.start:quote.end], quote.start)
	}
	if !o.Operator {
		r.readVerbs()
		r.readGroups()
		r.readRelativeDays()
		r.readSpelledAmounts()
		r.setAside()
	}
	return Message{r.stances, pasted, o.Operator}
}

func narrowDigit(r rune) rune {
	if r >= '０' && r <= '９' {
		return r - '０' + '0'
	}
	return r
}

// termAt is the index of the term at an offset, or of the next one.
func (r *reader) termAt(offset int) int {
	return min(sort.Search(len(r.terms), func(i int) bool { return r.terms[i].end > offset }), len(r.terms)-1)
}

func (r *reader) add(v value.Value, offset int) {
	at := r.terms[r.termAt(offset)]
	stance := at.stance
	if stance == denied && (v.Kind == value.Email || v.Kind == value.Account || v.Kind == value.Phone) {
		stance = Forbidden // "that is not her address"
	}
	if stance >= Aside && v.Text != "" {
		r.stances[v] = max(r.stances[v], stance)
		if at.final && v.Kind != value.Text && v.Kind != value.Date && v.Kind != value.Number {
			r.final[v] = true
		}
	}
}

func (r *reader) use(start, end int) {
	for i := start; i < end; i++ {
		r.used[i] = true
	}
}

func (r *reader) readAddresses() {
	for f := range value.Addresses(r.text) {
		r.use(f.Start, f.End)
		written := r.text[f.Start:f.End]
		// In "example.com.Then read it" a space is missing.
		if dot := strings.LastIndexByte(written, '.'); f.Kind == value.URL && f.Value == f.Site() && isCapitalised(written[dot+1:]) {
			if host, ok := value.Guess(written[:max(dot, 0)], r.Place); ok {
				f.Value = host
			}
		}
		r.add(f.Value, f.Start)
		if page, _, ok := strings.Cut(written, "#"); ok {
			v, _ := value.Parse(value.URL, page, r.Place)
			r.add(v, f.Start)
		}
	}
}

func isCapitalised(word string) bool {
	return len(word) > 1 && word[0]-'A' < 26 && word[1:] == strings.ToLower(word[1:])
}

// Grams returns the overlapping pieces of a long phrase. One message has said the phrase if it has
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
