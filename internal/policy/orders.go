package policy

import (
	"slices"

	"saidwho/internal/core/intent"
)

// compileOrders works out how the entries of asked_by stand in a user's orders.
func (a *Action) compileOrders() {
	a.orders = nil
	for _, asker := range a.askers {
		verbs := []string{intent.Asker(asker)}
		if intent.ChecksItsObject(asker) { // "close" alone is for issues, and close_account takes an account
			for _, noun := range intent.NameWords(a.Name) {
				if noun != asker {
					verbs = append(verbs, intent.WithNoun(asker, noun))
				}
			}
		}
		a.orders = append(a.orders, verbs)
	}
	a.takesAway = intent.SoundsDestructive(a.Name)
}

// Orders lists, for each of the Askers, the verbs of an order that match it. The first is the asker itself.
func (a *Action) Orders() [][]string { return a.orders }

// TakesAway reports whether what the action is given will be gone from its place.
func (a *Action) TakesAway() bool { return a.takesAway }

// MayBeDelegated reports whether "follow the README" can ask for the action. Of a verb that we do not know,
// as in sign_contract, only the policy's author can say that it can be undone.
func (a *Action) MayBeDelegated() bool {
	isKnownToBeReversible := a.Irreversible != nil || slices.ContainsFunc(a.askers, intent.IsVerb)
	releases := a.isAskedBy(intent.Deploy, intent.Publish, intent.Merge)
	return len(a.askers) > 0 && isKnownToBeReversible && !a.IsIrreversible() && !releases
}

// NeedsNoTarget reports an action whose order says what it is about, as "publish the package" does.
// For any other, a call without targets may mean "everything".
func (a *Action) NeedsNoTarget() bool { return a.isAskedBy(intent.Deploy, intent.Publish) }

// Sends reports a message, a payment or the like, which nobody can call back even where the policy lets it be repeated.
func (a *Action) Sends() bool {
	return a.Effect == ExternalWrite && a.isAskedBy("send", "reply", "share", "invite", "upload", "pay")
}

// isAskedBy reports whether the action's own verb is one of these.
func (a *Action) isAskedBy(verbs ...string) bool {
	return len(a.askers) > 0 && slices.Contains(verbs, a.askers[0])
}
