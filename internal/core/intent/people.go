package intent

import (
	"iter"
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// A person's name needs no quotation marks to pick a record. These kinds keep it apart from other words.
const (
	Person value.Kind = "person" // it may pick an entry of a directory
	// Sender may also pick a mail by its sender. Anyone can write as "Ana", so that is only for answering.
	Sender value.Kind = "sender"
)

// ToPerson is among an order's Verbs if it goes to "him" or "her", and its message does not say who that is.
const ToPerson = ":to person"

// NameOf is the value by which a name is compared.
func NameOf(kind value.Kind, words ...string) value.Value {
	return value.Value{Kind: kind, Text: value.Lower(strings.Join(words, " "))}
}

// names yields each run of proper names among the terms, and where it ends: "Ana Ruiz" is not "Ana".
func names(terms []term) iter.Seq2[[]string, int] {
	return func(yield func([]string, int) bool) {
		for start := 0; start < len(terms); start++ {
			var name []string
			end := start
			for ; at(terms, end).isProperName() && !terms[end].isDate() && (end == start || terms[end].gap == space); end++ {
				name = append(name, terms[end].text)
			}
			if len(name) > 0 && !yield(name, end) {
				return
			}
			start = max(start, end-1)
		}
	}
}

// people lists the names in a message, each once.
func (r *reader) people() (people []value.Value) {
	const most = 64
	for name := range names(r.terms) {
		if person := NameOf(Person, name...); len(people) < most && !slices.Contains(people, person) {
			people = append(people, person)
		}
	}
	return people
}

// addPeople gives an order the names among its objects, or else notes that it says "her".
func (r *reader) addPeople(o *order, verbs verb, into *Order) {
	answers := verbs&reply != 0
	for n, p := range o.all {
		for name, end := range names(p.terms) {
			last := position{p, n, end - 1}
			ownsWhatIsAnswered := answers && isOwner(last) && (p.isDirect() || p.is(towards)) // "reply to Ana's mail"
			if ownsWhatIsAnswered || o.standingOf(value.Value{Kind: value.Text}, verbs, last) == object {
				into.add(object, NameOf(Person, name...))
				if answers {
					into.add(object, NameOf(Sender, name...))
				}
			}
		}
	}
	isThirdPerson := func(t term) bool { return t.is(person) && !t.is(self) }
	isAboutPerson := o.contains(towards, isThirdPerson) || verbs&(send|reply|invite) != 0 && o.contains(0, isThirdPerson)
	goesElsewhere := func(p phrase) bool { return p.is(towards) && !has(p.terms, person) && !at(p.terms, 0).isValue() }
	saysWho := len(r.message.People) > 0 || o.contains(0, term.isAddress) || o.addressee != nil
	if isAboutPerson && !saysWho && verbs&final == 0 && !slices.ContainsFunc(o.all, goesElsewhere) {
		into.Verbs = append(into.Verbs, ToPerson)
	}
}

// titleTakenAway takes the "supplier review" of "cancel the supplier review" for a title. Elsewhere a title needs
// quotation marks, since an outsider can give a record any. But that only gets their own record removed.
func (r *reader) titleTakenAway(o *order, verbs verb) []value.Value {
	direct := o.direct()
	if len(direct) > 0 && direct[0].is(definite|self) {
		direct = direct[1:]
	}
	hasMore := has(direct, determiner|conjunction|possessive|pronoun) || slices.ContainsFunc(direct, term.isValue)
	onlyRemoves := verbs&(remove|cancel) != 0 && verbs&(send|update|pay) == 0
	if !onlyRemoves || len(o.all) != 1 || len(o.tail) > 0 || len(direct) < 2 || hasMore {
		return nil
	}
	return []value.Value{r.title(span{direct[0].start, direct[len(direct)-1].end})}
}
