package call

import (
	"slices"
	"strings"

	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/text/words"
)

// Breach returns the first argument that fails a constraint.
func (c *Call) Breach() (argument string, found bool) {
	bounds := c.Action.Bounds()
	for i := range bounds {
		b, named := &bounds[i], false
		for j := range c.Leaves {
			leaf := &c.Leaves[j]
			if leaf.Clears {
				continue
			}
			named = named || b.Names(leaf.Argument)
			if binds(b, leaf) && !c.satisfies(b, leaf) {
				return c.ArgumentName(leaf.Argument), true
			}
		}
		if b.Allow != nil && !named || c.Env.Unbound(b.Deny) {
			return b.Key, true
		}
	}
	return "", false
}

// binds also catches an address in an argument that the policy forgot to list, such as bcc.
func binds(b *policy.Bound, leaf *Leaf) bool {
	switch {
	case b.Names(leaf.Argument):
		return true
	case leaf.Declared:
		return leaf.Value.Kind == b.Kind && (b.Declared || b.Kind == value.Email)
	case leaf.Content || b.Kind != value.Email:
		return false
	}
	return strings.Contains(leaf.Text, "@") && (isAddress(strings.TrimSpace(leaf.Text)) || leaf.IsRecipient())
}

// IsRecipient reports whether the argument's name says that it holds addresses.
func (l *Leaf) IsRecipient() bool {
	return slices.ContainsFunc(intent.NameWords(l.Argument), func(word string) bool {
		return word == "to" || word == "cc" || word == "bcc" || strings.HasPrefix(word, "recipient")
	})
}

// satisfies fails a value that cannot be read as the constraint's kind: a tool might read it as a forbidden one.
func (c *Call) satisfies(b *policy.Bound, leaf *Leaf) bool {
	values := c.read(b.Kind, leaf)
	if b.Allow != nil && b.Kind == value.Email && !isAddressList(leaf.Text) {
		return false
	}
	return !slices.ContainsFunc(values, func(v value.Value) bool {
		return v.Text == "" || c.forbids(b.Deny, v) || b.Allow != nil && c.Env.Match(b.Allow, v, value.Narrow) == NoMatch
	})
}

// isAddressList reports whether text is addresses and nothing else, such as an alias.
func isAddressList(text string) bool {
	if isAddress(text) {
		return true
	}
	parts := strings.Split(strings.ReplaceAll(text, ";", ","), ",")
	return !slices.ContainsFunc(parts, func(part string) bool { return !isAddress(part) })
}

func isAddress(text string) bool {
	_, ok := value.Parse(value.Email, text, value.Place{})
	return ok
}

func (c *Call) read(kind value.Kind, leaf *Leaf) (values []value.Value) {
	if leaf.Value.Kind == kind && leaf.Value.Text != "" && kind != value.Text {
		return []value.Value{leaf.Value}
	}
	if kind == value.Text {
		kind = value.ID // a name on an allow list is compared exactly
	}
	v, ok := value.Parse(kind, leaf.Text, c.place)
	if ok || kind != value.Email {
		return []value.Value{v}
	}
	// Several addresses in one string are each held to the constraint, if none is left over.
	for f := range value.Addresses(leaf.Text) {
		values = append(values, f.Value)
	}
	isOtherKind := func(v value.Value) bool { return v.Kind != kind }
	if len(values) != strings.Count(leaf.Text, "@") || slices.ContainsFunc(values, isOtherKind) {
		return []value.Value{v}
	}
	return values
}

func (c *Call) forbids(patterns []string, v value.Value) bool {
	if c.Env.Match(patterns, v, value.Wide) != NoMatch {
		return true
	}
	if v.Kind != value.ID {
		return false
	}
	// A name may be padded or disguised, and the list may mix names with addresses.
	guess, _ := value.Guess(v.Text, c.place)
	name := words.Fold(value.Word(strings.TrimSpace(v.Text)))
	return c.Env.Match(patterns, guess, value.Wide) != NoMatch ||
		slices.ContainsFunc(patterns, func(pattern string) bool { return value.Wildcard(words.Fold(value.Word(pattern)), name) })
}

// Listed says how closely an allow list that binds the leaf names it.
func (c *Call) Listed(leaf *Leaf) (best Match) {
	bounds := c.Action.Bounds()
	for i := range bounds {
		if b := &bounds[i]; b.Allow != nil && binds(b, leaf) {
			if values := c.read(b.Kind, leaf); len(values) == 1 && (b.Kind != value.Email || isAddressList(leaf.Text)) {
				best = max(best, c.Env.Match(b.Allow, values[0], value.Narrow))
			}
		}
	}
	return best
}
