package provenance

import (
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
)

// A value that the model chose can come back in a result, where it must not pass for someone else's
// word. So those that nobody vouched for are recorded: as soon as a write may run, since another
// call can read the value back before the write's result arrives, and again when any call has run.

// Choices are the values that the model passed to one call. ChoicesOf lists them, outside any transaction.
type Choices struct {
	Call   *call.Call
	values []choice
	writes bool
}

type choice struct {
	value.Value
	// target is the place of its leaf among the call's targets, or inContent.
	target int
	// mark is how the tenant's other sessions remember it, if they could read it back.
	mark mark
}

const inContent = -1

// A longer text is a document, and does not come back as a field.
const longestField = 1024

// ChoicesOf lists the values of a call that could come back.
func ChoicesOf(c *call.Call) Choices {
	if c.Action == nil && c.Tool != "" {
		c = c.AsUnlisted() // it can run all the same, as in observe mode
	}
	switch {
	case c.Action == nil:
		return Choices{Call: c}
	case !c.Action.Effect.Writes() || c.Action == policy.Unlisted() && soundsLikeRead(c.Tool):
		return Choices{Call: c, values: linksOf(c)}
	}
	return Choices{Call: c, values: written(c), writes: true}
}

// linksOf lists the links in the arguments of a read, which stores nothing for others.
func linksOf(c *call.Call) (chosen []choice) {
	for i := range c.Leaves {
		for _, v := range supplied(c.Leaves[i].Text) {
			if v.Kind == value.URL && v.Text != "" {
				chosen = append(chosen, choice{Value: v, target: inContent})
			}
		}
	}
	return chosen
}

// written lists the values in a write's targets and content.
func written(c *call.Call) (chosen []choice) {
	lasting := stored
	if sendsMessage(c) {
		lasting = sent
	}
	chosen = make([]choice, 0, 2*len(c.Leaves))
	targets := 0
	for i := range c.Leaves {
		leaf, target := &c.Leaves[i], inContent
		if !leaf.Content {
			target = targets
			targets++
		}
		note := func(v value.Value, reachesOthers bool) {
			next := choice{v, target, unmarked}
			if reachesOthers && v.Kind != value.ID {
				next.mark = lasting
			}
			// Most readings of a plain value are the same.
			if v.Text != "" && (len(chosen) == 0 || chosen[len(chosen)-1] != next) {
				chosen = append(chosen, next)
			}
		}
		note(leaf.Value, true)
		note(leaf.Guess, true)
		for _, whole := range asField(c, leaf.Text) {
			note(whole, true)
		}
		if inside := supplied(leaf.Text); len(inside) > 0 {
			comesBack := comesBack(c, leaf)
			for _, v := range inside {
				note(v, !leaf.Content || comesBack(v))
			}
		}
	}
	return chosen
}

// asField lists what all of a text may be when it comes back as a field.
func asField(c *call.Call, text string) (values []value.Value) {
	if len(text) >= longestField {
		return nil
	}
	tidy := tidied(text)
	for _, spelling := range slices.Compact([]string{text, tidy}) {
		for _, kind := range c.Policy.FieldKinds() {
			if kind == value.ID {
				continue
			}
			if whole, ok := value.Parse(kind, spelling, c.Env.At("")); ok {
				values = append(values, whole)
			}
		}
	}
	return append(values, mailboxesMeant(tidy)...)
}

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

// IsSend reports a message or a payment, for which it matters whether a person approved.
func (ch Choices) IsSend() bool { return ch.writes && (sendsMessage(ch.Call) || pays(ch.Call)) }

func (l *Ledger) keysOf(values []choice) []store.Key {
	keys := make([]store.Key, len(values))
	for i, v := range values {
		keys[i] = l.Salt.key(v.Value)
	}
	return keys
}

// Expect has the facts that Record will need fetched with the next evidence, which saves a round trip.
func (l *Ledger) Expect(ch Choices) {
	if l.Near == nil {
		l.expected = append(l.expected, l.keysOf(ch.values)...)
	}
}

// Record remembers the values that nobody vouched for, of a call that may run or has run.
// The evidence on the call is nil if it has not been weighed.
func (l *Ledger) Record(ch Choices, e *Evidence, personApproved bool) {
	if len(ch.values) == 0 {
		return
	}
	if e == nil && ch.writes {
		e = l.Weigh(ch.Call)
	}
	// Whoever approves a call has been shown its targets, so that is no mark against them.
	approvedSend := personApproved && ch.IsSend()
	values := slices.DeleteFunc(slices.Clone(ch.values), func(v choice) bool {
		if v.target == inContent {
			return approvedSend && v.Kind != value.URL
		}
		return personApproved || e.Targets[v.target].hasVoucher()
	})
	keys := l.keysOf(values)
	l.load(keys)
	for i, v := range values {
		if l.isAnothersWord(ch.Call, v, l.get(keys[i])) {
			continue
		}
		// The flag would also hold against an address book, which a message does not change.
		if v.mark != sent || v.Kind == value.URL {
			l.change(keys[i], store.Crowded, func(f *store.Fact) { f.Flags |= planted })
		}
		if v.mark != unmarked && !approvedSend {
			l.setMark(v.Value, v.mark)
		}
	}
}

// isAnothersWord reports a value that the model did not make up, or take from untrusted text.
func (l *Ledger) isAnothersWord(c *call.Call, v choice, f store.Fact) bool {
	switch {
	case f.Mentions != 0 || f.Flags&followable != 0 || known(c, v.Value) != call.NoMatch:
		return true
	case f.Trusted.Event == 0:
		return false
	}
	// Mailing an address, reading it back from the sent folder and then saving it must not lose its mark.
	cameFromSend := v.mark == stored && mayListSent(c.Policy, l.source(f.Trusted).Tool, v.Kind) && l.hasMark(v.Value, sent)
	return !cameFromSend
}

// Fetched records that a read has fetched the links that it followed, so that they may be cited.
func (l *Ledger) Fetched(ch Choices) {
	if len(ch.values) == 0 || ch.Call.Action.Effect != policy.ExternalRead {
		return
	}
	for _, key := range l.keysOf(ch.values) {
		if l.get(key).Flags&followable != 0 {
			l.change(key, store.Crowded, func(f *store.Fact) { f.Flags |= fetched })
		}
	}
}
