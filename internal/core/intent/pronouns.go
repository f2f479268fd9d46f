package intent

import (
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// refersToThing reports an order about "it", "the file" or "the PR", that names nothing itself.
func (o *order) refersToThing() bool {
	switch {
	case o.namesThing():
		return false
	case o.contains(0, func(t term) bool { return t.is(pronoun) && !t.is(determiner) }), o.isOnlyDemonstrative():
		return true
	case slices.ContainsFunc(o.all, func(p phrase) bool { return p.namesSomeone() && (o.verbs&reply != 0 || !p.is(towards)) }):
		return false // "reply to Ana" says in its own way which mail it means
	}
	first := at(o.direct(), 0)
	isNew := first.is(determiner) && !first.is(definite|pronoun|self) // "open an issue"
	return len(withoutFillers(o.direct())) == 0 || o.mention(remark) || o.mention(record|pullRequest|issue) && !isNew
}

// namesSomeone passes over a capitalised word before a figure: "January 11".
func (p phrase) namesSomeone() bool {
	for i, t := range p.terms {
		if t.isAddress() || t.isProperName() && !at(p.terms, i+1).isValue() {
			return true
		}
	}
	return false
}

func (o *order) isOnlyDemonstrative() bool {
	direct := withoutFillers(o.direct())
	return len(direct) == 1 && direct[0].is(pronoun) && !direct[0].names(work) // "everything" is no one thing
}

func (o *order) namesThing() bool {
	return o.contains(0, func(t term) bool { return t.isThing() && !t.inFigure })
}

// refersToPerson reports an order about "him" or "her", or one that names no address.
func (o *order) refersToPerson() bool { return !o.contains(0, term.isAddress) }

// resolvePronouns lets "it" stand for the one thing that came just before, and "him" for the one address.
func (f *flow) resolvePronouns(o *order) {
	var earlier *order
	if n := len(f.orders); n > 0 && len(f.previous) > 0 && slices.ContainsFunc(f.previous, f.orders[n-1].head.isSame) {
		earlier = f.orders[n-1]
	}
	direct := withoutFillers(o.direct())
	switch {
	case !o.refersToThing(), o.verbs&(push|deploy) != 0:
	case len(f.orders) == 0 && len(direct) > 0 && !o.isOnlyDemonstrative() && o.contains(0, term.isAddress):
		// In "keys.txt is private. Send the report to X", the report is another file.
	case o.verbs&(final|projectVerbs) == 0:
		o.antecedent = f.onlyThingSoFar()
	case len(direct) == 0 && len(o.all) == 0, o.isOnlyDemonstrative():
		o.antecedent = wholeSubject(f.previous, earlier)
	}
	if !o.namesThing() {
		o.topic = f.onlyThingSoFar()
	}
	isThirdPerson := func(t term) bool { return t.is(person) && !t.is(self) }
	// In "forward them to me", "them" is what goes.
	isAboutPerson := o.contains(towards, isThirdPerson) || o.contains(0, isThirdPerson) && !o.hasDestination()
	if o.verbs&(send|reply|compose|invite) != 0 && isAboutPerson && o.refersToPerson() && !o.contains(0, term.isProperName) {
		o.addressee = f.peopleJustNamed()
	}
}

// peopleJustNamed returns who "him" or "them" is after "find the mail from bob@x.example" or "Ana wants it".
// A statement can give a name, which finds only people whom the tools know, but never an address.
func (f *flow) peopleJustNamed() (people []value.Value) {
	terms := f.previous
	if n := len(f.orders); n > 0 && f.last == f.orders[n-1] {
		terms = f.last.terms()
		if address, ok := single(terms, func(t term) bool { return t.holds(value.Email, value.Phone) }); ok {
			return address.values
		}
	} else if len(terms) == 0 || !terms[0].isProperName() || at(terms, 1).is(copula) || has(terms, negator) {
		return nil
	} else {
		terms = terms[:1]
	}
	for _, t := range terms {
		if t.isProperName() && f.countsWords() {
			people = append(people, f.wordsIn(t.span)...)
		}
	}
	return people
}

func (t term) isSame(other term) bool { return t.span == other.span }

// single returns the term that passes the test, if just one does.
func single(terms []term, test func(term) bool) (found term, ok bool) {
	first := slices.IndexFunc(terms, test)
	if first < 0 || slices.ContainsFunc(terms[first+1:], test) {
		return term{}, false
	}
	return terms[first], true
}

// onlyThingSoFar returns the one file or record of the previous clause, or else of the latest order that has any.
func (f *flow) onlyThingSoFar() []value.Value {
	isNamed := func(t term) bool { return t.isThing() && !t.isNumber() }
	if slices.ContainsFunc(f.previous, isNamed) {
		thing, _ := single(f.previous, isNamed)
		if has(f.previous, negator) {
			return nil
		}
		return thingValues(thing)
	}
	const furthest = 3
	for _, o := range slices.Backward(f.orders[max(0, len(f.orders)-furthest):]) {
		if terms := o.terms(); slices.ContainsFunc(terms, isNamed) || slices.ContainsFunc(terms, term.isThing) && o.topic == nil {
			thing, _ := single(terms, term.isThing)
			return thingValues(thing)
		} else if o.topic != nil {
			return o.topic
		}
	}
	return nil
}

// wholeSubject returns the thing that a clause is about, if the clause has no other noun that "it" could mean.
// "Read X" and "X is obsolete" qualify. "X has a typo" and "check X for a watermark" do not.
func wholeSubject(clause []term, earlier *order) []value.Value {
	thing, ok := single(clause, term.isThing)
	if !ok || has(clause, negator|possessive) {
		return nil
	}
	rest := clause[slices.IndexFunc(clause, thing.isSame)+1:]
	if earlier != nil {
		isOnlyObject := len(earlier.all) == 1 && len(earlier.tail) == 0 && every(rest, term.isFiller)
		if isOnlyObject && (earlier.all[0].isDirect() || earlier.verbs&read != 0) {
			return thingValues(thing)
		}
		return nil
	}
	before := clause[:len(clause)-len(rest)-1]
	hasOtherNoun := slices.ContainsFunc(rest, func(t term) bool { return t.is(determiner) && !t.is(self) })
	if at(before, len(before)-1).names(pullRequest|issue) && len(rest) <= 4 && !hasOtherNoun && !has(before, preposition) {
		return thingValues(thing) // "PR 12 looks good to me"
	}
	saysWhatItIs := !has(rest[min(2, len(rest)):], determiner|with|place) && !strings.HasSuffix(at(rest, 1).text, "ing")
	if at(rest, 0).is(copula) && len(rest) <= 4 && saysWhatItIs && !has(before, preposition) {
		return thingValues(thing) // "X is a duplicate", but not "X is missing a page"
	}
	return nil
}

func thingValues(t term) (values []value.Value) {
	for _, v := range t.values {
		if v.Kind == Title || v.Kind == value.Path || v.Kind == value.ID || v.Kind == value.Text {
			values = append(values, v)
		}
	}
	return values
}
