package provenance

import (
	"slices"
	"strings"

	"saidwho/internal/call"
	"saidwho/internal/policy"
	"saidwho/internal/store"
	"saidwho/internal/value"
)

// Observe records the values of a result. Ran must come first.
func (l *Ledger) Observe(o *Observation, from Source) {
	keys := make([]store.Key, 0, len(o.seen)+len(o.trusted)+2*len(o.titles))
	for _, values := range [...][]value.Value{o.seen, o.trusted} {
		for _, v := range values {
			keys = append(keys, l.Salt.key(v))
		}
	}
	for _, t := range slices.Concat(o.titles, o.named) {
		keys = append(keys, l.Salt.key(t.value), l.Salt.key(t.title))
	}
	if l.load(keys); len(keys) == 0 {
		return
	}
	if len(o.seen) > MaxFacts {
		l.Session.Marks |= store.Crowded // the rest of the text was not read
	}
	here := l.sighting(from)
	for i, v := range o.seen {
		l.change(keys[i], store.Crowded, func(f *store.Fact) {
			if f.Seen.Event == 0 {
				f.Seen = here
			}
			if v.Kind == value.URL && f.Flags&planted == 0 {
				f.Flags |= o.linkFlags
			}
		})
	}
	keys = keys[len(o.seen):]
	for _, key := range keys[:len(o.trusted)] {
		l.change(key, store.Crowded, func(f *store.Fact) {
			if f.Flags&planted == 0 && (f.Trusted.Event == 0 || f.Trusted.Tool != here.Tool || f.Flags&byTitle != 0) {
				f.Trusted, f.Flags = here, f.Flags&^byTitle
			}
		})
	}
	keys = keys[len(o.trusted):]
	for pair := range slices.Chunk(keys[:2*len(o.titles)], 2) {
		l.link(pair[0], pair[1], here)
		l.link(pair[1], pair[0], here)
	}
	for pair := range slices.Chunk(keys[2*len(o.titles):], 2) {
		l.change(pair[0], store.Crowded, func(f *store.Fact) {
			if l.get(pair[1]).Mentions != 0 && f.Flags&planted == 0 && f.Trusted.Event == 0 && f.Link.IsZero() {
				f.Trusted, f.Link, f.Flags = here, pair[1], f.Flags|byTitle
			}
		})
	}
}

// link ties an id to its title or the other way round. A second tie spoils the first.
func (l *Ledger) link(from, to store.Key, here store.Sighting) {
	l.change(from, store.Crowded, func(f *store.Fact) {
		if f.Link.IsZero() {
			f.Link, f.Seen = to, here
		} else if f.Link != to {
			f.Flags |= ambiguous
		}
	})
}

// Ran records the values that the model chose for a call that has run. Those that nobody vouched
// for can come back in a result, where they must not pass for someone else's word.
func (l *Ledger) Ran(c *call.Call) {
	if c.Action == nil {
		return
	}
	writes := c.Action.Effect.Writes()
	var chosen []value.Value
	var shared []bool // whether other sessions could read it back
	note := func(v value.Value, isShared bool) {
		if v.Text != "" && (writes || v.Kind == value.URL) {
			chosen, shared = append(chosen, v), append(shared, isShared && v.Kind != value.ID)
		}
	}
	var evidence *Evidence
	if writes {
		evidence = l.Weigh(c)
	}
	for i, target := 0, 0; i < len(c.Leaves); i++ {
		leaf := &c.Leaves[i]
		if !leaf.Content && writes {
			if target++; evidence.Targets[target-1].hasVoucher() {
				continue
			}
			note(leaf.Value, true)
			note(leaf.Guess, true)
		}
		comesBack := comesBack(c, leaf)
		for _, v := range supplied(leaf.Text) {
			note(v, writes && (!leaf.Content || comesBack(v)))
		}
	}
	l.plant(c, chosen, shared)
}

// comesBack reports whether a value in content could reach another session as a followed link, or
// as a field, such as a contact's name. An address in a letter or a long file cannot.
func comesBack(c *call.Call, leaf *call.Leaf) func(value.Value) bool {
	const longestField = 1024
	external, isShort := c.Action.Effect == policy.ExternalWrite, len(strings.TrimSpace(leaf.Text)) < longestField
	wholes := map[value.Kind]value.Value{} // all of the text, read once as each kind
	return func(v value.Value) bool {
		if _, read := wholes[v.Kind]; !read {
			wholes[v.Kind], _ = value.Parse(v.Kind, leaf.Text, value.Place{})
		}
		return wholes[v.Kind] == v || external && v.Kind == value.URL || !external && isShort
	}
}

func (l *Ledger) plant(c *call.Call, chosen []value.Value, shared []bool) {
	keys := make([]store.Key, len(chosen))
	for i, v := range chosen {
		keys[i] = l.Salt.key(v)
	}
	l.load(keys)
	for i, v := range chosen {
		f := l.get(keys[i])
		if f.Flags&followable != 0 && c.Action.Effect == policy.ExternalRead {
			l.change(keys[i], store.Crowded, func(f *store.Fact) { f.Flags |= fetched })
		}
		if f.Mentions != 0 || f.Trusted.Event != 0 || f.Flags&followable != 0 || known(c, v) != call.NoMatch {
			continue
		}
		l.change(keys[i], store.Crowded, func(f *store.Fact) { f.Flags |= planted })
		if shared[i] {
			l.launder(v)
		}
	}
}
