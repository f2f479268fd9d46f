package intent

import (
	"slices"
	"strings"
	"unicode"
)

// commandSteps returns the words of a slash command such as /git:commit-and-push, if all that it does is
// to list orders. Another name, such as /deploy-status or /no-push, says nothing of what is wanted.
func (l lexicon) commandSteps(word string) []string {
	isCommand := strings.LastIndexByte(word, '/') == 0 && len(word) > 1 && unicode.IsLetter(rune(word[1]))
	if !isCommand {
		return nil
	}
	name := word[strings.LastIndexAny(word, "/:")+1:]
	steps := strings.FieldsFunc(fold(name), func(r rune) bool { return r == '-' || r == '_' })
	for i, step := range steps {
		fits := policyVerbs
		if i+1 < len(steps) && !isProposal(steps[i+1]) && steps[i+1] != "and" {
			fits = commit | push // in /cancel-deploy the second word is no order
		}
		isOrder := slices.ContainsFunc(l[step], func(s sense) bool { return s.language == english && s.verbs&fits != 0 })
		if !isOrder && step != "and" && (i == 0 || !isProposal(step)) {
			return nil
		}
	}
	return steps
}

func isProposal(word string) bool { return word == "pr" || word == "mr" }

// commandTerms makes a clause of each step. The steps end the word, with one sign between them.
func commandTerms(word term, steps []string) []term {
	terms := make([]term, len(steps))
	end := word.end
	for i, step := range slices.Backward(steps) {
		terms[i] = term{span: span{end - len(step), end}, text: step, gap: comma}
		end -= len(step) + 1
	}
	return terms
}
