package intent

import (
	"slices"

	"saidwho/internal/core/value"
)

// isDocument reports a file by its name, or by a word such as "readme".
func isDocument(t term) bool { return t.holds(value.Path) && !t.isAddress() || t.names(document) }

// changesFilesIn reports whether an order to edit changes the files in the phrase at n. It changes the
// file in "fix X" and "add a step to X", and only draws on it in "implement the plan in X", "write docs
// for X", "update the readme to match X" and "add X to .gitignore".
func (o *order) changesFilesIn(n int, verbs verb) bool {
	for n > 0 && o.all[n].isListed {
		n--
	}
	p := o.all[n]
	isLaterPlace := func(p phrase) bool { return p.isPlace() && !p.isListed && slices.ContainsFunc(p.terms, isDocument) }
	if slices.ContainsFunc(o.all[n+1:], isLaterPlace) {
		return false
	}
	if p.isDirect() {
		isCopied := verbs&(add|save) != 0 && verbs&update == 0 && o.hasDestination()
		isOnlyGuide := len(p.terms) > 2 && has(p.terms, pointer|inline) // "refactor this following X"
		return !isCopied && !o.isAddedElsewhere(n, verbs) && !isOnlyGuide
	}
	followsComparison := slices.ContainsFunc(o.all[:n], func(p phrase) bool { return p.is(topic) || p.marker.is(with) })
	changesOtherFile := slices.ContainsFunc(o.direct(), isDocument) && verbs&(add|save) == 0
	isPlain := len(withoutFillers(p.terms)) <= 3 && !at(p.terms, 0).isVerb() && !followsComparison
	return p.isPlace() && isPlain && verbs&(editing&^edit) != 0 && !changesOtherFile
}

func (p phrase) isPlace() bool { return p.is(towards|place) && !p.marker.is(with) }

func (o *order) isAddedElsewhere(n int, verbs verb) bool {
	return verbs&add != 0 && slices.ContainsFunc(o.all[n+1:], func(p phrase) bool { return p.isPlace() && !p.isListed })
}

// filesRemovedFrom returns the file of "remove the lint step from ci.yml", which is to be changed and not deleted.
func (o *order) filesRemovedFrom(verbs verb) (files []value.Value) {
	for _, p := range o.all {
		if verbs&remove == 0 || !p.is(source|place) {
			continue
		}
		for _, t := range p.terms {
			if t.holds(value.Path) && !t.isAddress() {
				files = append(files, t.values...)
			}
		}
	}
	return files
}

// onlyTakesOut reports "remove X from the mail" and "drop X into the chat", after which X still exists.
// "Delete X from my drive" and "delete X in src/" only say where it is kept.
func (o *order) onlyTakesOut() bool {
	return o.verbs&remove != 0 && slices.ContainsFunc(o.all, func(p phrase) bool {
		switch {
		case len(p.terms) == 0:
			return false
		case p.is(source | place), p.is(topic) && o.language != english: // "de" is "from" too
			return !slices.ContainsFunc(p.terms, func(t term) bool { return t.names(storage) || isFolder(t) || t.isDate() })
		case p.is(towards):
			return !mentions(p.terms, field) && !has(p.terms, named) // "with the id 7" only says which
		}
		return p.marker.text == "as"
	})
}

func isFolder(t term) bool { return t.holds(value.Path) && (t.quoted || !t.holds(Title)) }
