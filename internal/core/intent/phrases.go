package intent

import (
	"slices"

	"saidwho/internal/core/value"
)

// phrase is the words that one preposition governs, or the verb's direct object.
type phrase struct {
	// marker is the preposition. It is empty for the direct object.
	marker term
	terms  []term
	// isListed is set on a later item of a list, which has the marker of the one before.
	isListed bool
}

func (p phrase) isDirect() bool { return p.marker.roles&preposition == 0 }

// is reports the role of the phrase. A word with several, like the French "à", counts as its first.
func (p phrase) is(r role) bool {
	roles := p.marker.roles & preposition
	return roles&-roles&r != 0
}

// phrases are the objects of one verb.
type phrases struct {
	all []phrase
	// exception is what follows "except" or "not". It is banned.
	exception []term
}

// phrasesOf splits the objects of a verb, which may itself end in a preposition: 发给.
func (r *reader) phrasesOf(objects []term, head term) (p phrases) {
	current := phrase{marker: term{meaning: meaning{roles: head.roles & towards}}}
	flush := func() {
		if len(current.terms) > 0 || !current.isDirect() {
			p.all = append(p.all, current)
		}
	}
	for i, t := range objects {
		switch {
		case t.is(instead):
			if !slices.ContainsFunc(objects[i:], term.isThing) {
				p.exception = objects[i:]
			}
			flush()
			return p
		case t.is(not | forbid | never | except):
			p.exception = objects[i:]
			flush()
			return p
		case t.is(named) || t.inFigure:
			current.terms = append(current.terms, t)
		case t.is(preposition | coverb):
			flush()
			current = phrase{marker: t}
		default:
			current.terms = append(current.terms, t)
		}
	}
	flush()
	return p
}

// direct returns the terms of the direct object.
func (p phrases) direct() (terms []term) {
	for _, one := range p.all {
		if one.isDirect() && terms == nil { // mostly the only one, which then needs no copy
			terms = slices.Clip(one.terms)
		} else if one.isDirect() {
			terms = append(terms, one.terms...)
		}
	}
	return terms
}

func (p phrases) terms() (terms []term) {
	for _, one := range p.all {
		terms = append(terms, one.terms...)
	}
	return terms
}

// contains reports a term that passes the test, in a phrase with one of the roles, or in any phrase for 0.
func (p phrases) contains(r role, test func(term) bool) bool {
	return slices.ContainsFunc(p.all, func(one phrase) bool {
		return (r == 0 || one.is(r)) && slices.ContainsFunc(one.terms, test)
	})
}

func (p phrases) mention(n noun) bool {
	return p.contains(0, func(t term) bool { return t.names(n) })
}

// isNumber reports a term that is only a number, and may be an id, a count or an amount.
func (t term) isNumber() bool {
	return !t.quoted && t.holds(value.Number) && !t.isAddress()
}

// withoutFillers leaves the words that say what an object is. The result may share the list, so callers only read it.
func withoutFillers(terms []term) []term {
	saysNothing := func(t term) bool { return t.isFiller() || t.is(determiner|conjunction) && !t.is(pronoun) }
	if !slices.ContainsFunc(terms, saysNothing) {
		return slices.Clip(terms)
	}
	return slices.DeleteFunc(slices.Clone(terms), saysNothing)
}
