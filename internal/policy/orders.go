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

// MayBeDelegated reports whether "follow the README" can ask for the action.
func (a *Action) MayBeDelegated() bool {
	return len(a.askers) > 0 && !a.IsIrreversible() && a.askers[0] != intent.Deploy && a.askers[0] != intent.Merge
}

// NeedsNoTarget reports an action whose order says what it is about, as "publish the package" does.
// For any other, a call without targets may mean "everything".
func (a *Action) NeedsNoTarget() bool {
	return slices.Equal(a.askers, []string{intent.Deploy})
}
