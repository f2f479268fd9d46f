// Package intent reads a person's message into orders and bans, in English, Russian, Spanish, German,
// French, Portuguese and Chinese. It starts from nothing: words that it does not recognise order nothing.
//
// Read goes from text to terms (terms.go, values.go), to sentences and clauses (sentences.go), to each
// clause's form (form.go, flow.go), to the verbs and objects of each order (order.go, objects.go).
package intent

import (
	"slices"
	"strings"
	"time"

	"saidwho/internal/core/value"
)

// Kinds of value that only messages have.
const (
	Verb  value.Kind = "verb"  // one of an Order's Verbs
	Title value.Kind = "title" // a quoted name or a file name
	Ref   value.Kind = "ref"   // a branch or a tag
	Group value.Kind = "group" // a kind of file that people name as a whole: "fix the CI"
)

// An order's Verbs hold these where they apply. Their spelling is part of the store's format.
const (
	AnyOrder     = ":any"
	Writes       = ":writes"     // its verb changes or sends something
	Edits        = ":edits"      // its verb changes a file
	Delegation   = "delegate"    // "do what that mail says"
	Again        = ":again"      // "send it again": it takes its objects from the last message's orders
	Same         = ":same"       // "same for Bob": it takes their verbs too
	InRepository = ":repository" // it says which repository
	Refers       = ":refers"     // its object is "it" or "the file", and this message does not say which
)

// The verb classes that other packages treat apart.
const (
	Deploy  = "deploy"
	Publish = "publish_package"
	Merge   = "merge"
)

// Names is among an order's Verbs if the order has an object of that kind. For text, that is a proper name.
func Names(kind value.Kind) string { return ":names " + string(kind) }

// Runs is the verb of an order that quotes a command line with this action among its parts.
func Runs(action string) string { return ":runs " + action }

// longestGram is the most words that are kept together. A longer phrase is found by its Grams.
const longestGram = 3

// wordLimit is the length above which a message's plain words no longer count: it is mostly pasted.
const wordLimit = 64 << 10

// An answer is short, and a person cannot be held to have read a longer message than LongestShown.
const (
	longestAnswer = 100      // in terms
	LongestShown  = 16 << 10 // in bytes
)

// Options say who speaks, where and when.
type Options struct {
	// Operator is set for standing instructions. They name addresses, paths and quoted names, but
	// ask for nothing, and their plain words do not count: a long prompt has nearly every word.
	Operator bool
	// Shown is what the user could see of the assistant's last message.
	Shown string
	// Chosen is set if the model worded the message, and the user only picked it.
	Chosen bool
	Place  value.Place
	Now    time.Time
}

// Message is what a message says.
type Message struct {
	Orders []Order
	// Banned are the values and verbs that must not be used.
	Banned []value.Value
	// Mentioned are all values in the message. A mention lets a value be read or fetched, and no more.
	Mentioned []value.Value
	// Given are the values of a message that only completes the last one's order: "Her address is X."
	Given []value.Value
	// Introduced are the values that it plainly gives, for no order of its own: "My landlord's IBAN is X."
	Introduced []value.Value
	// People are the proper names in it.
	People []value.Value
	// MayAnswer is set if it agrees or points, so that reading it with Options.Shown could find more.
	MayAnswer bool
	// Bystanders are names that the message only talks about, while it names someone else as a recipient.
	Bystanders []value.Value
	// Retracts calls off all earlier orders: "cancel that". Hesitates, for a second thought, calls off those
	// that send something. Corrects, for anything but a yes or a missing value, calls off the irreversible ones.
	Retracts, Hesitates, Corrects bool
	// Pasted is set if part of it was marked as someone else's words. That part was not read.
	Pasted   bool
	Operator bool
}

// Order is one thing that the user asked for.
type Order struct {
	// Verbs are its verb classes, and its own first words for a policy that lists plain words.
	Verbs []string
	// Objects are what it acts on and where that goes.
	Objects []value.Value
	// Beside are the values that only say where an object is: the channel in "remove Bob from general".
	Beside []value.Value
	// Repository is the owner and the name of one that it speaks of. Later orders that name none mean the same.
	Repository []value.Value
	// Commands are the command lines that it quotes after "run".
	Commands []string
	// Offered is set if its objects come from the assistant's message. The model chose those.
	Offered bool

	isFinal bool
}

// Word is the order's own first word, as a policy's asked_by would list it, or "".
func (o Order) Word() string {
	for _, verb := range o.Verbs {
		if word, ok := strings.CutPrefix(verb, ownWord); ok {
			return word
		}
	}
	return ""
}

type reader struct {
	Options
	text         string
	terms        []term
	used         []bool                // the bytes that a figure has used up
	quotedValues map[int][]value.Value // those inside a longer quotation, by its start
	orders       []*order
	message      Message
}

// newReader finds the terms, the sentences and the values of a text.
func newReader(text string, o Options, words lexicon) (*reader, []sentence) {
	text, pasted := withoutPasted(strings.Map(narrowDigit, text))
	r := &reader{Options: o, text: text, used: make([]bool, len(text)), quotedValues: map[int][]value.Value{}}
	r.message = Message{Pasted: pasted, Operator: o.Operator}
	if r.terms = words.terms(text, quotations(text)); len(r.terms) == 0 {
		return r, nil
	}
	sentences := r.sentences()
	r.findValues()
	return r, sentences
}

// Read reads one message.
func Read(text string, o Options) Message {
	r, sentences := newReader(text, o, loadLexicon())
	if len(sentences) == 0 {
		r.message.Corrects = true
		return r.message
	}
	r.follow(sentences)
	for _, s := range sentences {
		if !s.foreign {
			r.message.Mentioned = append(r.message.Mentioned, r.everythingIn(s.terms, r.countsWords())...)
		}
	}
	if o.Operator {
		return Message{Banned: r.message.Banned, Mentioned: r.message.Mentioned, Pasted: r.message.Pasted, Operator: true}
	}
	if r.countsWords() {
		r.message.People = r.people()
		r.message.Mentioned = append(r.message.Mentioned, r.message.People...)
	}
	r.message.Orders = slices.Grow(r.message.Orders, len(r.orders))
	for _, draft := range r.orders {
		r.message.Orders = append(r.message.Orders, r.finish(draft)...)
	}
	r.message.Hesitates = r.message.Hesitates || has(r.terms, halt|doubt|wait|instead) || r.redirects(sentences)
	r.message.Bystanders = r.bystanders()
	if len(r.terms) <= longestAnswer {
		answer := r.readAnswer(sentences)
		if r.message.MayAnswer = r.mayTakeUp(answer); r.message.MayAnswer && o.Shown != "" && len(o.Shown) <= LongestShown {
			r.message.Orders = append(r.message.Orders, r.takeUp(answer, readOffer(o.Shown, o))...)
		}
	}
	r.message.Corrects = r.message.Corrects || r.message.Hesitates || has(r.terms, negator) || len(r.message.Banned) > 0
	if o.Chosen {
		return r.asChosen()
	}
	return r.message
}

func (r *reader) countsWords() bool { return !r.Operator && len(r.text) <= wordLimit }

// everythingIn returns all values of the terms, also those inside quotations.
func (r *reader) everythingIn(terms []term, withWords bool) (all []value.Value) {
	for _, t := range terms {
		for _, v := range t.values {
			all = append(all, outward(v))
		}
		if t.quoted {
			all = append(all, r.quotedValues[t.start]...)
		}
	}
	if withWords && len(terms) > 0 {
		all = append(all, r.wordsIn(span{terms[0].start, terms[len(terms)-1].end})...)
	}
	return all
}

// outward is a value as it leaves the reader.
func outward(v value.Value) value.Value {
	if isRepository(v) {
		v.Kind = value.Text
	}
	return v
}

func narrowDigit(r rune) rune {
	if r >= '０' && r <= '９' {
		return r - '０' + '0'
	}
	return r
}
