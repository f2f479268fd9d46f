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
	{deploy | publish, release | product | onePackage},
}

// withProjectObject drops the project verbs that lack their kind of object, and adds those that the object makes.
func withProjectObject(verbs verb, head term, objects phrases) verb {
	for _, entry := range projectObjects {
		if verbs&entry.verbs != 0 && !fitsProjectVerb(entry.verbs, entry.nouns, objects) {
			verbs &^= entry.verbs
		}
	}
	if verbs&openPR != 0 && !fitsProjectVerb(push, branch|work|pullRequest, objects) {
		verbs &^= openPR // "ship the parcel"
	}
	if verbs&push != 0 && objects.contains(0, isForceFlag) {
		verbs |= force
	}
	return verbs | madeByObject(verbs, head, objects) | commentVerbs(verbs, head, objects)
}

func isForceFlag(t term) bool { return t.text == "-f" || strings.HasPrefix(t.text, "--force") }

// madeByObject finds the verb of "open a PR", "file an issue" and "cut a release".
func madeByObject(verbs verb, head term, objects phrases) verb {
	direct := withoutFillers(objects.direct())
	last, isDefinite := lastNoun(direct), at(objects.direct(), 0).is(definite)
	mayRead, isField := head.verbs&read != 0, at(direct, len(direct)-1).names(field)
	switch {
	case mayRead && slices.ContainsFunc(direct, term.isValue): // "open PR 12"
	case last.names(pullRequest):
		return pullRequestVerb(verbs, head, objects, isField)
	case last.names(issue) && verbs&(create|update) != 0 && verbs&edit == 0:
		if mayRead && isDefinite || isField && verbs&create != 0 { // "open the issue", "write an issue title"
			return 0
		}
		return fileIssue
	case head.names(draftNoun) || mentions(direct, draftNoun): // "draft a release" publishes nothing
	case last.names(release) && !last.names(work|tag) && verbs&create != 0 && verbs&(add|read|run) == 0:
		return deploy | publish
	}
	return 0
}

// pullRequestVerb is for an order whose object is a pull request, or with isField its title or description.
func pullRequestVerb(verbs verb, head term, objects phrases, isField bool) verb {
	isDefinite := at(objects.direct(), 0).is(definite)
	submits := head.verbs&(send|push) != 0 && !head.is(addresses) && !objects.contains(towards, isAnyTerm)
	switch {
	case head.verbs&read != 0 && isDefinite && objects.contains(place, isAnyTerm): // "open the PR in the browser"
	case head.verbs&read != 0 && has(objects.direct(), possessive): // "open Sam's PR"
	case isField && verbs&create != 0: // "write a PR description"
	case verbs&update != 0 && (isField || verbs&create == 0 && head.text != "update"): // "rename the PR"
		return editPR
	case verbs&(create|update) != 0, submits:
		return openPR
	}
	return 0
}

func isAnyTerm(term) bool { return true }

// lastNoun is the word that a noun phrase is about: "PR" in "the draft PR 12" and in "the PR description".
func lastNoun(direct []term) term {
	for i, t := range slices.Backward(direct) {
		if isDetail := i > 0 && t.names(field) && !t.names(release) || t.isValue() || t.is(away|named|possessive); !isDetail {
			return t
		}
	}
	return term{}
}

func fitsProjectVerb(verbs verb, nouns noun, objects phrases) bool {
	direct := withoutFillers(objects.direct())
	if verbs&merge != 0 && mergesLocally(direct, objects) || slices.ContainsFunc(objects.all, isOutsideProject) {
		return false
	}
	last := lastNoun(direct)
	if last.text == "" || last.is(pronoun) {
		isFile := func(t term) bool { return t.holds(Title) && (!t.quoted || verbs&(closing|deploy) != 0 && !hasDigit(t)) }
		return (verbs&push != 0 || !slices.ContainsFunc(direct, isFile)) && !objects.contains(place, isFile)
	}
	isBranchName := len(direct) == 1 && strings.Contains(last.text, "-") || len(direct) == 2 && direct[0].names(branch)
	return last.names(nouns) || verbs&push != 0 && isBranchName
}

// isOutsideProject reports the place in "push it onto the stack" and "push the tests to a later sprint".
func isOutsideProject(p phrase) bool {
	isCommonNoun := at(p.terms, 0).is(determiner) && !slices.ContainsFunc(p.terms, term.isValue)
	return p.isPlace() && isCommonNoun && !mentions(p.terms, projectNouns|storage)
}

func hasDigit(t term) bool {
	return slices.ContainsFunc(t.values, func(v value.Value) bool { return v.Kind == value.ID && containsDigit(v.Text) })
}

func containsDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// mergesLocally reports "merge main" and "merge PR 12 into my branch", which merge no pull request on the forge.
func mergesLocally(direct []term, objects phrases) bool {
	isBase := func(t term) bool { return isDefaultBranch(t.text) || t.text == "upstream" }
	bringsIn := !objects.mention(pullRequest) && slices.ContainsFunc(direct, isBase)
	intoOther := slices.ContainsFunc(objects.all, func(p phrase) bool {
		return p.is(towards) && !p.marker.is(with) && !slices.ContainsFunc(p.terms, isBase)
	})
	return bringsIn || intoOther || objects.contains(source, isAnyTerm) || objects.mention(local)
}

// checkUnnamedObject drops "merge" and "release" where "it", or no object at all, may mean what the message
// spoke of before: "take the lock and release it", "fetch main and merge".
func (f *flow) checkUnnamedObject(o *order) {
	direct := withoutFillers(o.direct())
	isUnnamed := len(direct) == 0 || o.isOnlyDemonstrative()
	if isUnnamed && (f.offProject || has(direct, person)) {
		o.verbs &^= merge | deploy | publish
	}
	isAboutBase := len(direct) == 1 && direct[0].names(branch) && o.verbs&push == 0
	if isAboutBase || !isUnnamed && !mentions(direct, projectNouns) {
		f.offProject = true
	}
}

// checkOpenToRead knows by the next order that "open the PR and read the comments" opens no new one.
func (f *flow) checkOpenToRead(next *order) {
	if len(f.orders) != 1 || next.verbs != read {
		return
	}
	if o := f.orders[0]; o.verbs&read != 0 && at(o.direct(), 0).is(definite) && o.mention(pullRequest) {
		o.verbs = read
	}
}

// commentVerbs finds "reply to the review" and "leave a comment on the PR", but not "add a comment to the function".
func commentVerbs(verbs verb, head term, objects phrases) verb {
	isForgeLink := func(t term) bool { return t.holds(repositoryName) && t.holds(value.URL) }
	onForge := objects.mention(pullRequest|issue) || objects.contains(0, isForgeLink)
	isRemark := lastNoun(withoutFillers(objects.direct())).names(remark)
	isNumber := func(t term) bool { return strings.Trim(t.text, "#0123456789") == "" }
	namesOther := objects.contains(0, func(t term) bool { return t.roles == 0 && !t.names(remark) && !isNumber(t) })
	answersRemark := objects.contains(towards, func(t term) bool { return t.names(remark) })
	switch {
	case head.is(keep) && isRemark && (len(objects.all) == 1 || onForge):
		return reply | postComment
	case verbs&reply != 0 && (onForge || !namesOther || answersRemark):
		return postComment
	case verbs&send != 0 && isRemark, verbs&(create|add|send) != 0 && onForge && objects.mention(remark):
		return postComment
	}
	return 0
}

// namesRef reports an order that says which branch or tag of the remote it means: "push to staging",
// "delete the login branch". "Push it to origin" and "push the fix" leave that open.
func (o *order) namesRef(verbs verb) bool {
	if verbs&remove != 0 && (o.mention(local) || o.onlyTakesOut()) {
		return false
	}
	return slices.ContainsFunc(o.all, func(p phrase) bool {
		words := withoutFillers(p.terms)
		followsLabel := len(words) > 1 && every(words[:len(words)-1], isRefLabel)
		isCalledOne := p.isDirect() && (followsLabel || lastNoun(words).names(branch|tag))
		isDestination := verbs&(push|deploy) != 0 && p.is(towards) && !p.marker.is(with)
		isPushed := verbs&push != 0 && len(words) == 1 && looksLikeRef(words[0])
		return (isCalledOne || isDestination || isPushed) && slices.ContainsFunc(words, isRefName)
	})
}

// isRefLabel reports the words before the name in "the remote branch login".
func isRefLabel(t term) bool { return t.names(branch|tag) && !isDefaultBranch(t.text) }

func looksLikeRef(t term) bool {
	return t.quoted || isDefaultBranch(t.text) || strings.ContainsAny(t.text, "-/") && !isForceFlag(t)
}

func isRefName(t term) bool {
	return t.roles == 0 && (!t.names(branch|pullRequest|tag) || isDefaultBranch(t.text))
}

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
