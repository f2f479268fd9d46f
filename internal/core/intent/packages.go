package intent

import (
	_ "embed"
	"slices"
	"sort"
	"strings"

	"saidwho/internal/core/value"
)

// packages returns the names that an order lets be installed: the objects of "install", and those of "add" or
// "use" that are quoted, called a package, or no ordinary word.
func (r *reader) packages(o *order) (names []value.Value) {
	saysInstall := o.verbs&(add|update|use|create) == 0
	for i, p := range o.all {
		isObject := p.isDirect() || i == 0 && p.is(towards) && o.verbs&use != 0                // "switch to X"
		isObject = isObject || i == 1 && p.is(place) && lastNoun(o.direct()).names(onePackage) // "a dependency on X"
		if !isObject || o.tentative {
			continue
		}
		words := withoutFillers(p.terms)
		for j, t := range words {
			isCalledOne := at(words, j+1).names(onePackage) && j+2 == len(words) || at(words, j-1).names(onePackage) ||
				at(words, j-1).is(named) && mentions(words, onePackage)
			isWholeObject := !has(p.terms, determiner) && !mentions(words, goods)
			written := r.text[t.start:t.end]
			switch {
			case t.roles != 0 || t.names(goods|onePackage) || t.isNumber() || t.isAddress():
			case t.quoted && (isWholeObject || isCalledOne || saysInstall && j == len(words)-1),
				isWholeObject && len(words) == 1 && o.namesVersion(),
				isCalledOne && !describesPackage(t, p),
				isWholeObject && saysInstall && (len(words) == 1 || j == 0 || !isOrdinaryWord(t.text)),
				isWholeObject && !saysInstall && isCoined(t, o.language) && every(words[j+1:], isVersion):
				name, _ := value.Parse(value.Text, withoutVersion(written), value.Place{})
				names = append(names, name)
			}
		}
	}
	return names
}

// describesPackage reports the "logging" of "a logging library", which names none.
func describesPackage(t term, p phrase) bool {
	first := at(p.terms, 0)
	isDefinite := !first.is(determiner) || first.is(definite)
	return t.names(field|work) || !isDefinite && !has(p.terms, named)
}

// namesVersion reports "upgrade react to 19".
func (o *order) namesVersion() bool {
	return o.verbs&install != 0 && o.verbs&add == 0 && o.contains(towards, func(t term) bool { return t.isValue() && isVersion(t) })
}

func isVersion(t term) bool { return strings.Trim(t.text, "v0123456789.x") == "" }

func withoutVersion(name string) string {
	if end := strings.IndexAny(name[min(1, len(name)):], "@=<>~["); end >= 0 && !strings.ContainsAny(name[end:], ":/ ") {
		return name[:end+1]
	}
	return name
}

// isCoined reports a name that is no word: "lodash", "date-fns". We have only English words to go by, so
// in the other languages of that script it takes a sign that no word has.
func isCoined(t term, spoken language) bool {
	isPackageSign := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || strings.ContainsRune("@/._-", r)
	}
	if t.holds(Title) || t.meaning != (meaning{}) || strings.ContainsFunc(t.text, func(r rune) bool { return !isPackageSign(r) }) {
		return false
	}
	parts := strings.FieldsFunc(withoutVersion(t.text), func(r rune) bool { return strings.ContainsRune("@/._-", r) })
	if len(parts) == 1 && spoken&(english|russian|chinese) == 0 {
		return false
	}
	return t.text[0] == '@' || slices.ContainsFunc(parts, func(part string) bool { return len(part) > 2 && !isOrdinaryWord(part) })
}

// The common words of SCOWL, sorted, one on each line. See english.NOTICE.
//
//go:embed english.txt
var englishWords string

// isOrdinaryWord also takes in what programmers make of words: "auth", "webhooks", "linting".
func isOrdinaryWord(word string) bool {
	const shortestPart, shortestClipping, longestWord = 3, 4, 32
	next := englishWordFrom(word)
	if next == word || len(word) >= shortestClipping && strings.HasPrefix(next, word) {
		return true
	}
	if slices.ContainsFunc([]string{"ing", "tion", "tions", "ity", "ment", "ness"}, func(end string) bool { return strings.HasSuffix(word, end) }) {
		return true
	}
	for i := shortestPart; i <= len(word)-shortestPart && len(word) <= longestWord; i++ {
		if englishWordFrom(word[:i]) == word[:i] && englishWordFrom(word[i:]) == word[i:] {
			return true
		}
	}
	return false
}

// englishWordFrom returns the first word of the list that does not sort before this one.
func englishWordFrom(word string) string {
	lineAt := func(offset int) string {
		line, _, _ := strings.Cut(englishWords[strings.LastIndexByte(englishWords[:offset], '\n')+1:], "\n")
		return line
	}
	return lineAt(sort.Search(len(englishWords), func(offset int) bool { return lineAt(offset) >= word }))
}
