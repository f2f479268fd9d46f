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
	if o.tentative || !saysInstall && slices.ContainsFunc(o.all, isPlaceInCode) {
		return nil
	}
	for i, p := range o.all {
		isDependency := i == 1 && p.is(place) && lastNoun(o.direct()).names(onePackage) // "a dependency on X"
		if !p.isDirect() && !isDependency {
			continue
		}
		words := withoutFillers(p.terms)
		for j, t := range words {
			isName := t.roles == 0 && !t.names(goods|onePackage) && !t.isNumber() && !t.isAddress()
			if isName && (isCalledPackage(p, words, j) || o.namesPackage(p, words, j, saysInstall)) {
				name, _ := value.Parse(value.Text, withoutVersion(r.text[t.start:t.end]), value.Place{})
				names = append(names, name)
			}
		}
	}
	return names
}

// isPlaceInCode tells "add `dist` to .gitignore" from "add lodash to the project" and "to package.json".
func isPlaceInCode(p phrase) bool {
	isForPackages := func(t term) bool { return t.names(goods|onePackage|product) || t.isValue() && isVersion(t) }
	return p.isPlace() && !at(p.terms, 0).isVerb() && !slices.ContainsFunc(p.terms, isForPackages) && p.marker.text != "on"
}

// isCalledPackage reports the name in "the lodash package" and "a library called lodash".
func isCalledPackage(p phrase, words []term, j int) bool {
	before, next := at(words, j-1), at(words, j+1)
	isCalledOne := next.names(onePackage) && j+2 == len(words) || before.names(onePackage) ||
		before.is(named) && mentions(words, onePackage)
	return isCalledOne && (words[j].quoted || !describesPackage(words[j], p))
}

// namesPackage reports a word that is a package by its form and its verb alone.
func (o *order) namesPackage(p phrase, words []term, j int, saysInstall bool) bool {
	t := words[j]
	isBare := (!has(p.terms, determiner) || o.language != english && len(words) == 1) && !mentions(words, goods)
	switch {
	case t.quoted:
		return isBare || saysInstall && j == len(words)-1
	case saysInstall:
		return isBare && (j == 0 || !isOrdinaryWord(t.text))
	}
	return isBare && every(words[j+1:], isVersion) && (isCoined(t, o.language) || len(words) == 1 && o.upgrades())
}

// describesPackage reports the "logging" of "a logging library", which names none.
func describesPackage(t term, p phrase) bool {
	first := at(p.terms, 0)
	isDefinite := !first.is(determiner) || first.is(definite)
	return t.names(field|work) || !isDefinite && !has(p.terms, named)
}

// upgrades reports "upgrade react to 19". "Bump" and "update" are said of any number.
func (o *order) upgrades() bool {
	return o.head.text == "upgrade" && o.contains(towards, func(t term) bool { return t.isValue() && isVersion(t) })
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
	hasOtherSign := strings.ContainsFunc(t.text, func(r rune) bool { return !isPackageSign(r) })
	// A digit marks a standard more often than a package: utf-8, sha256.
	if t.holds(Title) || t.meaning != (meaning{}) || hasOtherSign || containsDigit(withoutVersion(t.text)) {
		return false
	}
	parts := strings.FieldsFunc(withoutVersion(t.text), func(r rune) bool { return strings.ContainsRune("@/._-", r) })
	if len(parts) == 1 && spoken&(english|russian|chinese) == 0 {
		return false
	}
	isNoWord := func(part string) bool { return len(part) > 2 && !isOrdinaryWord(part) }
	return t.text[0] == '@' || slices.ContainsFunc(parts, isNoWord)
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
	if endsWith(word, "ing", "tion", "tions", "ity", "ment", "ness") {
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
