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
			if t.class < firstGroup || t.stance != Forbidden && (t.stance != Requested || !isChanged(clause, at)) {
				continue
			}
			for i, name := range Groups() {
				if t.class&(firstGroup<<i) != 0 {
					r.add(value.Value{Kind: Group, Text: name}, t.start)
				}
			}
		}
	}
}

// isChanged tells "fix the CI" and "add a step to the CI" from "fix the CI failure" and "fix the test in CI".
func isChanged(clause []term, at int) bool {
	verb := index(clause[:at], create|update|save|add)
	if verb < 0 || !standsAsOrder(clause, verb) || at+1 < len(clause) && clause[at+1].class&(common|from|noun|lead) == 0 {
		return false
	}
	between := clause[verb+1 : at]
	for i, t := range slices.Backward(between) {
		if t.class&towards != 0 {
			between = between[i+1:]
			break
		}
	}
	return len(between) <= 3 && !has(between, common|from|anyVerb)
}
