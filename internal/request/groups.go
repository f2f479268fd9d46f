package request

import (
	"slices"

	"saidwho/internal/value"
)

// Group is a kind of file that people name as a whole: "fix the CI".
const Group value.Kind = "group"

// Groups returns the names of the groups that a message can name.
func Groups() []string { return slices.Clone(classNames[len(classNames)-groupCount:]) }

// readGroups records the groups that the message orders changed, or forbids.
func (r *reader) readGroups() {
	for _, clause := range clauses(r.terms) {
		for at, t := range clause {
			if t.class >= firstGroup && (t.stance == Forbidden || t.stance == Requested && isChanged(clause, at)) {
				r.addGroups(t)
			}
		}
	}
}

func (r *reader) addGroups(t term) {
	for i, name := range Groups() {
		if t.class&(firstGroup<<i) != 0 {
			r.add(value.Value{Kind: Group, Text: name}, t.start)
		}
	}
}

// isChanged tells "fix the CI" and "add a step to the CI" from "fix the CI failure",
// "fix the test in CI" and "make sure the CI is green".
func isChanged(clause []term, at int) bool {
	const longestOrder = 24 // in words
	start := max(0, at-longestOrder)
	verb := start + index(clause[start:at], create|update|save|add)
	if verb < start || !standsAsOrder(clause, verb) || clause[verb].class&idle != 0 {
		return false
	}
	if rest := clause[at+1:]; len(rest) > 0 && (rest[0].class&(common|from|noun|lead) == 0 || rest[0].class&idle != 0) {
		return false // the group's name only starts a longer one, or a statement
	}
	between := clause[verb+1 : at]
	for i, t := range slices.Backward(between) {
		if t.class&towards != 0 { // "to the CI", but not "to pass the CI"
			return i == len(between)-1 || between[i+1].class&noun != 0 && describes(between[i+1:])
		}
	}
	return describes(between)
}

// describes reports whether words are at most an article and one more, as in "the broken CI".
func describes(words []term) bool {
	if len(words) > 0 && words[0].class&noun != 0 {
		words = words[1:]
	}
	return len(words) <= 1 && !has(words, common|from|anyVerb|idle)
}
