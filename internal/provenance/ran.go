package provenance

import (
	"strings"

	"saidwho/internal/call"
	"saidwho/internal/policy"
	"saidwho/internal/store"
	"saidwho/internal/value"
)

// Ran records the values that the model chose for a call that has run. Those that nobody vouched
// for can come back in a result, where they must not pass for someone else's word.
func (l *Ledger) Ran(c *call.Call) {
	switch {
	case c.Action == nil:
	case c.Action.Effect.Writes():
		l.plant(c, l.written(c))
	default:
		l.plant(c, linksOf(c))
	}
}

// A choice is a value that the model passed to a tool.
type choice struct {
	value.Value
	shared bool // other sessions could read it back
}

// linksOf lists the links in the arguments of a read, which stores nothing for others.
func linksOf(c *call.Call) (chosen []choice) {
	for i := range c.Leaves {
		for _, v := range supplied(c.Leaves[i].Text) {
			if v.Kind == value.URL && v.Text != "" {
				chosen = append(chosen, choice{Value: v})
			}
		}
	}
	return chosen
}

// written lists the values in a write's content, and in its targets that nobody vouched for.
func (l *Ledger) written(c *call.Call) (chosen []choice) {
	note := func(v value.Value, shared bool) {
		if v.Text != "" {
			chosen = append(chosen, choice{v, shared && v.Kind != value.ID})
		}
	}
	targets := l.Weigh(c).Targets // in the order of the leaves
	for i := range c.Leaves {
		leaf := &c.Leaves[i]
		if !leaf.Content {
			vouched := targets[0].hasVoucher()
			targets = targets[1:]
			if vouched {
				continue
			}
			note(leaf.Value, true)
			note(leaf.Guess, true)
		}
		for _, kind := range c.Policy.FieldKinds() {
			if kind != value.ID && len(leaf.Text) < longestField {
				whole, _ := value.Parse(kind, leaf.Text, c.Env.At(""))
				note(whole, true)
			}
		}
		comesBack := comesBack(c, leaf)
		for _, v := range supplied(leaf.Text) {
			note(v, !leaf.Content || comesBack(v))
		}
	}
	return chosen
}

const longestField = 1024

// comesBack reports whether a value in content could reach another session as a followed link, or
// as a field, such as a contact's name. An address in a letter or a long file cannot.
func comesBack(c *call.Call, leaf *call.Leaf) func(value.Value) bool {
	external, isShort := c.Action.Effect == policy.ExternalWrite, len(strings.TrimSpace(leaf.Text)) < longestField
	wholes := map[value.Kind]value.Value{} // all of the text, read once as each kind
	return func(v value.Value) bool {
		if _, read := wholes[v.Kind]; !read {
			wholes[v.Kind], _ = value.Parse(v.Kind, leaf.Text, value.Place{})
		}
		switch {
		case wholes[v.Kind] == v:
			return true
		case external:
			return v.Kind == value.URL
		}
		return isShort
	}
}

func (l *Ledger) plant(c *call.Call, chosen []choice) {
	keys := make([]store.Key, len(chosen))
	for i, v := range chosen {
		keys[i] = l.Salt.key(v.Value)
	}
	l.load(keys)
	for i, v := range chosen {
		f := l.get(keys[i])
		if f.Flags&followable != 0 && c.Action.Effect == policy.ExternalRead {
			l.change(keys[i], store.Crowded, func(f *store.Fact) { f.Flags |= fetched })
		}
		isAnothersWord := f.Mentions != 0 || f.Trusted.Event != 0 || f.Flags&followable != 0
		if isAnothersWord || known(c, v.Value) != call.NoMatch {
			continue
		}
		l.change(keys[i], store.Crowded, func(f *store.Fact) { f.Flags |= planted })
		if v.shared {
			l.launder(v.Value)
		}
	}
}
