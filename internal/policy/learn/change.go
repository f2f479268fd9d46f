package learn

import (
	"cmp"
	"slices"
	"strings"

	"saidwho/internal/policy/edit"
	"saidwho/internal/policy/survey"
)

// A change is one setting that might remove prompts.
type change struct {
	// edits start with the one that makes the setting.
	edits []edit.Edit
	// safeIf is what must be true, as a clause.
	safeIf string
	// isQuestion is set if only a person can know that.
	isQuestion bool
	// leastTasks is how many different requests must bear it out before it is made unasked.
	leastTasks int
	// breadth orders the changes: of two that remove the same prompts, the narrower is kept.
	breadth int
	// needs is a change without which this one does not load.
	needs *change

	runs    map[*survey.Run]bool // those in which it could matter
	tasks   map[string]bool
	removes int
}

// The breadths.
const (
	narrowest = iota
	ofNamedRecord
	ofField
	ofLinks
	ofDomain
)

// key is the setting, as an attack names it.
func (c *change) key() []string {
	first := c.edits[0]
	if item, ok := first.Value.(string); ok && first.Op == edit.Append {
		return append(slices.Clone(first.Path), item)
	}
	return first.Path
}

func (c *change) name() string { return strings.Join(c.key(), "\n") }

// tool is the action that it changes, or "".
func (c *change) tool() string {
	if key := c.key(); key[0] == "actions" {
		return key[1]
	}
	return ""
}

// chain is the change after all that it needs.
func (c *change) chain() []*change {
	if c == nil {
		return nil
	}
	return append(c.needs.chain(), c)
}

// without leaves out a change and those that need it.
func without(changes []*change, left *change) []*change {
	return slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return slices.Contains(c.chain(), left) })
}

// with adds a change and those that it needs.
func with(changes []*change, added *change) []*change {
	all := slices.Clone(changes)
	for _, c := range added.chain() {
		if !slices.Contains(all, c) {
			all = append(all, c)
		}
	}
	return all
}

func editsOf(changes []*change) (edits []edit.Edit) {
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b *change) int { return cmp.Compare(len(a.chain()), len(b.chain())) })
	for _, c := range changes {
		edits = append(edits, c.edits...)
	}
	return edits
}
