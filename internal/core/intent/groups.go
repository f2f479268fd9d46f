package intent

import (
	"slices"

	"saidwho/internal/core/value"
)

// Groups returns the names of the groups that a message can name.
func Groups() []string { return slices.Clone(nounNames[len(nounNames)-groupCount:]) }

func groupsOf(t term) (groups []value.Value) {
	for i, name := range nounNames[len(nounNames)-groupCount:] {
		if t.names(firstGroup << i) {
			groups = append(groups, value.Value{Kind: Group, Text: name})
		}
	}
	return groups
}

// groups returns the groups of files that the order changes. It tells "fix the CI" and "add a step to
// the CI" from "fix the CI failure" and "fix the test in CI".
func (o *order) groups(verbs verb) (groups []value.Value) {
	if verbs&(create|update|save|add|edit) == 0 || verbs&(read|run) != 0 {
		return nil
	}
	for _, p := range o.all {
		words := withoutFillers(p.terms)
		isChanged := p.isDirect() || p.is(towards) && verbs&(add|save) != 0
		if isChanged && len(words) > 0 && len(words) <= 2 && !has(words, ^role(0)) {
			groups = append(groups, groupsOf(words[len(words)-1])...)
		}
	}
	return groups
}
