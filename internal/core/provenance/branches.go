package provenance

import (
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/storage/store"
)

// The roles of facts about a branch.
const (
	wasCurrent = "was current" // its Mentions are the orders that were given on it
	wasMade    = "was made"    // by this session
)

func (l *Ledger) branchKey(name, role string) store.Key {
	return l.Salt.key(value.Value{Kind: intent.Ref, Text: name}, role)
}

// NoteBranches records the branches that a command is about to make.
func (l *Ledger) NoteBranches(names []string) {
	for _, name := range names {
		l.addMentions(l.branchKey(name, wasMade), only(1))
	}
}

// namingRef returns the orders that vouch for the ref of a push or of a forge command.
func (a *asking) namingRef(s *Standing) Mentions {
	// Only the action's own verb names a ref: "open a PR against main" is no word for pushing to main.
	named := s.Said.And(a.direct)
	namesRef, namesNumber := a.with(intent.Names(intent.Ref)), a.with(intent.Names(value.ID))
	if a.call.Action.TakesAway() {
		return named.And(namesRef) // "remove the old release" is not about a branch of that name
	}

	own := Mentions(a.get(a.branchKey(s.Leaf.Text, wasCurrent)).Mentions)
	isMade := a.get(a.branchKey(s.Leaf.Text, wasMade)).Mentions != 0
	if isMade || s.Leaf.Branch.AssumedCurrent {
		own = a.all
	}
	isDefault, isIrreversible := s.Leaf.Branch.Default, a.call.Action.IsIrreversible()
	switch {
	case isDefault && isIrreversible:
		own = 0
	case isDefault: // a release is made from it
		own = own.And(a.direct.Or(a.with(intent.Deploy))).Without(namesRef)
	case isIrreversible:
		own = own.Without(namesNumber) // "merge PR 12" is not about the current branch
		if !s.Leaf.Branch.AssumedCurrent {
			own = own.Without(namesRef)
		}
	}
	return named.Or(own)
}
