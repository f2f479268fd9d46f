package request

import (
	"slices"
	"strings"
	"unicode"
)

// commandWords returns the words of a slash command such as /git:commit-and-push, if all that it does is
// to list orders. Another name, such as /deploy-status or /no-push, says nothing of what is wanted.
func (l lexicon) commandWords(word string) []string {
	isCommand := strings.LastIndexByte(word, '/') == 0 && len(word) > 1 && unicode.IsLetter(rune(word[1]))
	if !isCommand {
		return nil
	}
	name := word[strings.LastIndexAny(word, "/:")+1:]
	words := strings.FieldsFunc(fold(name), func(r rune) bool { return r == '-' || r == '_' })
	for i, word := range words {
		fits := anyVerb | and
		if i+1 < len(words) && !isProposal(words[i+1]) && words[i+1] != "and" {
			fits = commit | push | and // in /cancel-deploy the second word is no order
		}
		hasSense := func(s sense) bool { return (s.always|s.asOrder)&fits != 0 }
		if isObject := i > 0 && isProposal(word); !isObject && !slices.ContainsFunc(l[word], hasSense) {
			return nil
		}
	}
	return words
}

func isProposal(word string) bool { return word == "pr" || word == "mr" }

// commandTerms makes an order of each of a command's words.
func commandTerms(t term, words []string) (terms []term) {
	for _, word := range words {
		t.text, t.gap = word, comma
		terms = append(terms, t)
	}
	return terms
}
