package intent

import (
	"slices"
	"strings"
)

// settleMeanings gives each term its meaning in the sentence's language. A word of another language counts
// only where that is sure or safe: in a script of its own, or as a negation that means nothing else here.
func settleMeanings(sentence []term, spoken language) {
	for i := range sentence {
		t := &sentence[i]
		var foreign role
		for _, s := range t.senses {
			if s.language&(spoken|russian|chinese) == 0 {
				foreign |= s.roles & negator
				continue
			}
			t.include(s.meaning)
			t.place = max(t.place, s.place)
		}
		if t.meaning == (meaning{}) {
			t.roles = foreign
		}
		before := at(sentence, i-1)
		t.roles &^= unfittingRoles(before, *t, at(sentence, i+1))
		if before.is(shun) || before.is(polite) && strings.HasSuffix(before.text, "mind") {
			t.verbs |= gerundVerbs(t.text) // "would you mind sending", "stop sending"
		}
	}
}

// unfittingRoles returns the roles of an ambiguous word that its neighbours rule out.
func unfittingRoles(before, t, next term) role {
	switch {
	case t.is(possessive) && t.is(copula):
		return otherSenseOfS(before, next)
	case t.is(or) && t.is(definite) && before.isVerb(): // "o" is "or" in Spanish and "the" in Portuguese
		return or
	case t.is(towards) && t.is(definite) && before.verbs&projectVerbs != 0: // the Portuguese "publique a página"
		return towards
	case t.is(reports) && before.verbs == install: // "install requests"
		return reports
	case t.is(not) && t.is(place) && before.text != "" && t.gap == space: // the Portuguese "no" is "in the"
		return not
	case t.is(doubt) && t.verbs&update != 0 && !containsDigit(next.text): // "make it 40", but "make it shorter"
		return doubt
	case before.is(determiner) && !before.is(pronoun|person|relative|not): // a noun: "the requests"
		return states | reports
	}
	return 0
}

// otherSenseOfS tells "it's late" and "Eve's a fraud" from "Eve's mail", and returns the role that does not apply.
func otherSenseOfS(before, next term) role {
	nextIsGrammar := slices.ContainsFunc(next.senses, func(s sense) bool {
		return s.language == english && s.is(determiner|not|preposition|stating)
	})
	nextIsVerb := strings.HasSuffix(next.text, "ing") && next.senses == nil
	if before.is(subject|pronoun|subordinate|relative|lead) || nextIsGrammar || nextIsVerb {
		return possessive
	}
	return copula
}

func gerundVerbs(word string) (verbs verb) {
	stem, isGerund := strings.CutSuffix(word, "ing")
	if !isGerund || len(stem) < 2 {
		return 0
	}
	for _, form := range [...]string{stem, stem + "e", stem[:len(stem)-1]} {
		for _, s := range loadLexicon()[form] {
			if s.language == english {
				verbs |= s.verbs
			}
		}
	}
	return verbs
}
