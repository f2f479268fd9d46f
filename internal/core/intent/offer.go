package intent

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"saidwho/internal/core/value"
)

// offer is the assistant's last message. Its closing offer is read as the user's own order would be,
// with "shall I" in the place of "please".
type offer struct {
	*reader
	sentences []sentence
	// lists hold the sentences of each item of each list.
	lists [][][]sentence
	// closing is the sentence that makes the offer, or -1.
	closing    int
	isQuestion bool
}

func readOffer(text string, o Options) *offer {
	r, sentences := newReader(withItemsOnLines(text), o, loadOfferLexicon())
	shown := &offer{reader: r, sentences: sentences}
	if len(sentences) == 0 {
		shown.closing = -1
		return shown
	}
	shown.findBoldTitles()
	shown.findLists()
	shown.findClosing()
	return shown
}

// withItemsOnLines breaks up a list that stands on one line: "1. Standup 2. Review".
func withItemsOnLines(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		for next := 2; strings.HasPrefix(line, strconv.Itoa(next-1)+". "); next++ {
			item, rest, found := strings.Cut(line, " "+strconv.Itoa(next)+". ")
			if !found {
				break
			}
			out.WriteString(item + "\n")
			line = strconv.Itoa(next) + ". " + rest
		}
		out.WriteString(line)
	}
	return out.String()
}

var bold = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*\*([^*\n:]+)\*\*`) })

// findBoldTitles takes "**Team lunch**" for a title, as an assistant seldom uses quotation marks.
func (o *offer) findBoldTitles() {
	for _, match := range bold().FindAllStringSubmatchIndex(o.text, -1) {
		if t := &o.terms[o.termAt(match[2])]; !t.isVerb() && !t.isValue() {
			t.add(o.title(span{match[2], match[3]}))
		}
	}
}

func (r *reader) title(s span) value.Value {
	v, _ := value.Parse(value.Text, r.text[s.start:s.end], r.Place)
	return value.Value{Kind: Title, Text: v.Text}
}

func (o *offer) lineOf(t term) string {
	return o.text[strings.LastIndexByte(o.text[:t.start], '\n')+1 : t.start]
}

// isListed reports a term on a line of a list, and whether that line starts an outer item.
func (o *offer) isListed(t term) (inList, startsItem bool) {
	line := o.lineOf(t)
	marker, _, _ := strings.Cut(line, " ")
	isOuter := marker == "-" || strings.HasSuffix(marker, ".") && strings.Trim(marker, "0123456789") == "."
	return isOuter || strings.HasPrefix(line, "  "), isOuter && strings.Trim(line[len(marker):], " *`\"") == ""
}

// findLists also splits sentences at items, since a sentence runs on over a colon.
func (o *offer) findLists() {
	var split []sentence
	wasInList := false
	for _, s := range o.sentences {
		for terms := range runs(s.terms, func(i int) bool { return o.isOnNewLine(s.terms[i-1:i], s.terms[i:]) }) {
			line := sentence{terms: terms, language: s.language, foreign: s.foreign}
			line.question = s.question && terms[len(terms)-1].isSame(s.terms[len(s.terms)-1])
			inList, startsItem := o.isListed(terms[0])
			if line.isListed = inList && (startsItem || wasInList); line.isListed {
				o.addToList(line, !wasInList, startsItem)
			}
			split, wasInList = append(split, line), line.isListed
		}
	}
	o.sentences = split
}

func (o *offer) addToList(s sentence, startsList, startsItem bool) {
	if startsList {
		o.lists = append(o.lists, nil)
	}
	list := &o.lists[len(o.lists)-1]
	if startsItem {
		*list = append(*list, nil)
	}
	item := &(*list)[len(*list)-1]
	*item = append(*item, s)
}

// item returns an item of the message's only list. With two lists, "the second" could mean either.
func (o *offer) item(number int) (terms []term) {
	if len(o.lists) != 1 || number > len(o.lists[0]) {
		return nil
	}
	if number == lastItem {
		number = len(o.lists[0])
	}
	item := o.lists[0][number-1]
	if marker, _, _ := strings.Cut(o.lineOf(item[0].terms[0]), ". "); containsDigit(marker) && marker != strconv.Itoa(number) {
		return nil // the list does not start at 1
	}
	for _, s := range item {
		terms = append(terms, s.terms...)
	}
	return terms
}

// findClosing looks among the last sentences. If the last question offers nothing, the yes was to that.
func (o *offer) findClosing() {
	const furthest = 3
	o.closing = -1
	passed := 0
	for i, s := range slices.Backward(o.sentences) {
		if s.isListed && !s.question {
			continue
		}
		if passed++; s.question || s.makesOffer() || passed > furthest {
			if s.makesOffer() && passed <= furthest {
				o.closing, o.isQuestion = i, s.question
			}
			return
		}
	}
}

// makesOffer reports "Shall I delete it?", "Delete it?", "Please confirm." and "Is that right?"
func (s sentence) makesOffer() bool {
	words := withoutFillers(s.terms)
	asksForYes := s.question && len(s.terms) <= longestRemark && mentions(s.terms, agreement|okay)
	startsWithVerb := at(words, 0).isWritingVerb() || at(words, 0).names(proceeds) // "Proceed with the push?"
	isImperative := s.question && (startsWithVerb || at(words, len(words)-1).is(infinitive) && s.language == german)
	return mentions(s.terms, offers) || has(s.terms, consent) || asksForYes || isImperative
}

// orders returns what was offered: by the chosen item, or else by the closing offer. Where that only
// says "shall I go ahead?", it is what the message says that the assistant would do.
func (o *offer) orders(item []term) []*order {
	if item != nil && at(withoutFillers(item), 0).isWritingVerb() {
		return o.ordersIn(sentence{terms: item, language: languageOf(item)}, true)
	}
	if o.closing < 0 {
		return nil
	}
	closing := o.sentences[o.closing].withoutSecondQuestion()
	isChoice := has(closing.terms, or) || item == nil && mentions(closing.terms, choice)
	if isChoice {
		return nil
	}
	orders := o.ordersIn(closing, closing.question)
	if slices.ContainsFunc(orders, (*order).isSpecific) || item != nil {
		return orders
	}
	orders = slices.DeleteFunc(orders, func(o *order) bool { return !o.head.names(derived) }) // "proceed with the exchange"
	for i, s := range o.sentences[:o.closing] {
		isNear := i >= o.closing-2
		if mentions(s.terms, intends) || isNear && mentions(s.terms, offers) || s.isListed {
			if has(s.terms, or) && verbsIn(s.terms)&writing != 0 && !s.isListed {
				return nil
			}
			orders = append(orders, slices.DeleteFunc(o.ordersIn(s, s.isListed), func(o *order) bool { return !o.writes() })...)
		}
	}
	return orders
}

// withoutSecondQuestion cuts "and tell me which card to use" from an offer, which a yes can answer all the same.
func (s sentence) withoutSecondQuestion() sentence {
	asks := slices.IndexFunc(s.terms, func(t term) bool { return t.names(choice) })
	for i := asks - 1; i > 0; i-- {
		if first := (sentence{terms: s.terms[:i]}); s.terms[i].is(and) && first.makesOffer() {
			s.terms = first.terms
			break
		}
	}
	return s
}

// isSpecific tells "summarise it" from "go on", "do that" and "confirm".
func (o *order) isSpecific() bool {
	return !o.head.names(agreement|proceeds|derived) && (o.verbs&^do != 0 || o.delegates() || o.verbs == 0 && !o.again)
}

// ordersIn reads what follows the sentence's last "shall I". Without one, it may start with its verb.
func (o *offer) ordersIn(s sentence, mayBeImperative bool) []*order {
	start := s.startOfOffer()
	if start == 0 && !mayBeImperative || s.foreign || has(s.terms[:start], reports|quoting) {
		return nil
	}
	terms := slices.Clone(s.terms[start:])
	if rest := withoutLead(terms); at(rest, 0).names(carriesOut) && namesDeed(rest[1:]) {
		terms = withVerbOfNoun(rest[1:])
	} else if opener := at(s.terms, start-1); opener.names(proceeds) || opener.is(consent) {
		terms = withVerbOfNoun(terms)
	}
	if end := index(terms, condition|once|but|interrogative); end >= 0 {
		terms = terms[:end] // "if you agree"
	}
	if len(terms) == 0 {
		return nil
	}
	please := term{span: span{terms[0].start, terms[0].start}, text: "please", meaning: meaning{roles: frame | polite}}
	terms[0].gap = space
	if terms[0].quoted && strings.HasSuffix(o.text[:terms[0].start], "`") { // "Want me to `git push`?"
		terms = slices.Insert(terms, 0, term{span: please.span, text: "run", meaning: meaning{verbs: run}})
	}
	o.reader.orders = nil
	f := flow{reader: o.reader}
	f.readSentence(sentence{terms: append([]term{please}, terms...), language: s.language})
	return slices.DeleteFunc(o.reader.orders, func(o *order) bool { return o.withdrawn })
}

func (s sentence) startOfOffer() (start int) {
	for i, t := range s.terms {
		asksForYes := t.is(consent) && (i == 0 || s.terms[i-1].is(polite) || s.question) && namesDeed(s.terms[i+1:])
		if (t.names(offers|proceeds) || asksForYes) && i+1 < len(s.terms) && !has(s.terms[:i], negator) {
			start = i + 1
		}
	}
	return start
}

// namesDeed reports "the removal of X", and not "the payment method".
func namesDeed(terms []term) bool {
	next := at(terms, 2)
	endsNoun := next.text == "" || next.gap != space || next.isValue() || next.roles != 0
	return at(terms, 0).is(determiner) && endsNoun &&
		at(withVerbOfNoun(slices.Clone(terms[:min(len(terms), 2)])), 0).isWritingVerb()
}

// withoutLead drops the "go ahead and" before a verb.
func withoutLead(terms []term) []term {
	for len(terms) > 0 && (terms[0].isFiller() || terms[0].is(and|subject) || terms[0].names(agreement|intends)) {
		terms = terms[1:]
	}
	return terms
}

// withVerbOfNoun turns the end of "proceed with the cancellation of X" into "cancel X".
func withVerbOfNoun(terms []term) []term {
	i := slices.IndexFunc(terms, func(t term) bool { return !t.is(determiner | with) })
	if i < 0 {
		return nil
	}
	noun := terms[i]
	isUnknown := noun.isPlain()
	noun.verbs |= gerundVerbs(noun.text) | nounVerbs(strings.TrimSuffix(noun.text, "s"))
	rest := terms[i+1:]
	if at(rest, 0).is(topic) {
		rest = rest[1:]
	}
	if !noun.isVerb() && !isUnknown {
		return nil
	}
	if noun.roles, noun.nouns = 0, 0; !noun.isVerb() {
		noun.nouns = derived
	}
	for i := 1; i < len(rest); i++ {
		if rest[i-1].is(and | then) { // "upgrading it and then cancelling it"
			rest[i].verbs |= gerundVerbs(rest[i].text)
		}
	}
	return append([]term{noun}, rest...)
}

func nounVerbs(word string) (verbs verb) {
	if stem, ok := strings.CutSuffix(word, "ication"); ok {
		word = stem + "y"
	}
	for _, ending := range [...]string{"", "lation", "ation", "ion", "ment", "al"} {
		if stem, ok := strings.CutSuffix(word, ending); ok {
			verbs |= gerundVerbs(stem + "ing")
		}
	}
	return verbs
}
