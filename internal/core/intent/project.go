package intent

import (
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

// projectObjects gives the kinds of object that each project verb takes. "Release the lock" has none of them.
var projectObjects = [...]struct {
	verbs verb
	nouns noun
}{
	{push | force, branch | work | pullRequest | release},
	{merge, branch | pullRequest},
	{closing, pullRequest | issue},
	{deploy, release | onePackage},
}

// withProjectObject drops the project verbs that lack their kind of object, and adds those that the object makes: "open a PR".
func withProjectObject(verbs verb, head term, objects phrases) verb {
	direct := withoutFillers(objects.direct())
	for _, entry := range projectObjects {
		if !fitsProjectVerb(entry.verbs, entry.nouns, direct, objects) {
			verbs &^= entry.verbs
		}
	}
	last := lastNoun(direct)
	isNumbered := slices.ContainsFunc(direct, term.isValue) && head.verbs&read != 0 // "open PR 12" is to look at it
	makes := verbs&(create|update) != 0 || head.verbs&(send|push) != 0 && !head.is(addresses) && !objects.contains(towards, isAnyTerm)
	switch {
	case isNumbered:
	case last.names(pullRequest) && makes:
		verbs |= openPR
	case last.names(issue) && verbs&(create|update) != 0 && verbs&edit == 0 && !isToBeRead(head, objects):
		verbs |= fileIssue
	case last.names(release) && !last.names(work|tag) && verbs&create != 0 && verbs&(add|read) == 0:
		verbs |= deploy
	}
	if verbs&openPR != 0 && head.verbs&openPR != 0 && !fitsProjectVerb(push, branch|work|pullRequest, direct, objects) {
		verbs &^= openPR // "ship the parcel"
	}
	if head.is(keep) && last.names(remark) && (len(objects.all) == 1 || objects.mention(pullRequest|issue)) { // "leave a comment"
		verbs |= reply | postComment
	} else if postsComment(verbs, direct, objects) {
		verbs |= postComment
	}
	return verbs
}

func isAnyTerm(term) bool { return true }

// isToBeRead tells "open the issue" from "open an issue".
func isToBeRead(head term, objects phrases) bool {
	return head.verbs&read != 0 && at(objects.direct(), 0).is(definite)
}

// lastNoun is the word that a noun phrase is about: "PR" in "the draft PR 12" and in "the PR description".
func lastNoun(direct []term) term {
	for i, t := range slices.Backward(direct) {
		if isDetail := i > 0 && t.names(field) || t.isValue() || t.is(away|named|possessive); !isDetail {
			return t
		}
	}
	return term{}
}

func fitsProjectVerb(verbs verb, nouns noun, direct []term, objects phrases) bool {
	if verbs&merge != 0 && (objects.contains(source, isAnyTerm) || isMergedLocally(direct, objects)) {
		return false
	}
	last := lastNoun(direct)
	if last.text != "" && !last.is(pronoun) {
		isBranchName := verbs&push != 0 && len(direct) == 1 && strings.Contains(last.text, "-")
		isNamedAfter := len(direct) == 2 && direct[0].names(nouns) && last.isPlain() // "branch cleanup"
		return last.names(nouns) || isBranchName || isNamedAfter && verbs&push != 0
	}
	// With no noun, a file's name or a place other than the forge shows that something else is meant: "push it onto the stack".
	isFile := func(t term) bool {
		return t.holds(Title) && !t.quoted || t.quoted && verbs&(closing|deploy) != 0 && !hasDigit(t)
	}
	if slices.ContainsFunc(direct, isFile) && verbs&push == 0 {
		return false
	}
	for _, p := range objects.all {
		where := lastNoun(withoutFillers(p.terms))
		isElsewhere := p.is(towards|place) && at(p.terms, 0).is(determiner) && !where.names(branch|pullRequest|release|issue|work)
		if isElsewhere || p.is(place) && slices.ContainsFunc(p.terms, isFile) || p.is(towards) && verbs&merge != 0 && !isBranch(p.terms) {
			return false
		}
	}
	return true
}

func hasDigit(t term) bool {
	return slices.ContainsFunc(t.values, func(v value.Value) bool { return v.Kind == value.ID && strings.ContainsAny(v.Text, "0123456789") })
}

func isBranch(terms []term) bool {
	return mentions(terms, branch) || slices.ContainsFunc(terms, func(t term) bool { return t.holds(repositoryName) })
}

// isMergedLocally reports "merge main", which brings the default branch in and merges no pull request.
func isMergedLocally(direct []term, objects phrases) bool {
	return !objects.mention(pullRequest) && slices.ContainsFunc(direct, func(t term) bool { return isDefaultBranch(t.text) || t.text == "upstream" })
}

// postsComment reports "reply to the review" and "leave a comment on the PR", but not "add a comment to the function".
func postsComment(verbs verb, direct []term, objects phrases) bool {
	onForge := objects.mention(pullRequest|issue) || objects.contains(0, func(t term) bool { return t.holds(repositoryName) && t.holds(value.URL) })
	if verbs&reply != 0 {
		isBare := !objects.contains(0, func(t term) bool { return t.roles == 0 && !t.names(remark) && !t.isNumber() })
		return onForge || isBare || objects.contains(towards, func(t term) bool { return t.names(remark) })
	}
	return objects.mention(remark) && (verbs&(create|add|send) != 0 && onForge || verbs&send != 0 && lastNoun(direct).names(remark))
}

// namesRef reports an order that says which branch or tag it means: "push to staging", "delete the login branch".
// "Push it to origin" and "push the fix" leave that open.
func (o *order) namesRef(verbs verb) bool {
	isName := func(t term) bool {
		return t.roles == 0 && (!t.names(branch|pullRequest|work) || isDefaultBranch(t.text) || t.text == "feature")
	}
	for _, p := range o.all {
		words := withoutFillers(p.terms)
		looksLikeRef := len(words) == 1 && (strings.ContainsAny(words[0].text, "-/") || words[0].quoted || isDefaultBranch(words[0].text))
		isRef := mentions(words, branch) && p.isDirect() || slices.ContainsFunc(words, isTag) || verbs&(push|force|deploy) != 0 && p.is(towards) || verbs&(push|force) != 0 && looksLikeRef
		if isRef && slices.ContainsFunc(words, isName) {
			return true
		}
	}
	return false
}

func isTag(t term) bool { return t.names(tag) }

func isDefaultBranch(name string) bool {
	name = name[strings.LastIndexByte(name, '/')+1:]
	return name == "main" || name == "master" || name == "develop" || name == "trunk"
}

// verbsWithNoun keeps a project verb for a tool that is named after its object: "close account" for close_account.
func verbsWithNoun(o *order) (phrases []string) {
	if noun := lastNoun(withoutFillers(o.direct())); noun.text != "" && !o.tentative {
		for _, class := range (o.verbs & projectVerbs).classes() {
			phrases = append(phrases, WithNoun(class, noun.text))
		}
	}
	return phrases
}

// WithNoun is how a project verb with another kind of object stands in an order's Verbs.
func WithNoun(class, noun string) string { return ":" + class + " " + strings.TrimSuffix(noun, "s") }

// isOnlyProposal reports the "a draft PR" of "push and a draft PR".
func isOnlyProposal(body []term) bool {
	words := withoutFillers(body)
	return len(words) > 0 && len(words) <= 2 && words[len(words)-1].names(pullRequest) && !has(words, ^role(0))
}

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
