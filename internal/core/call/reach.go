package call

import (
	"slices"

	"saidwho/internal/policy/tooldef"
)

// Reach is what a call could give to the owner of a record that it acts on.
type Reach struct {
	// FreeText is set if it has content that is no detail.
	FreeText bool
	// Party is set if it names someone whom it may let at the record, even if the user named them.
	Party bool
}

// Reach looks at the leaves only once, since it is asked for each of them.
func (c *Call) Reach() Reach {
	if c.reach == nil {
		c.reach = &Reach{slices.ContainsFunc(c.Leaves, isFreeText), slices.ContainsFunc(c.Leaves, isParty)}
	}
	return *c.reach
}

func isFreeText(leaf Leaf) bool { return leaf.Content && !leaf.Detail }

func isParty(leaf Leaf) bool {
	return leaf.Value.Kind.IsAddress() || leaf.Guess.Kind.IsAddress() || tooldef.NamesParty(leaf.Argument)
}
