package intent

import (
	"slices"

	"saidwho/internal/core/value"
)

// asChosen is a message that the model worded and the user only picked. It can agree and forbid. What it
// orders counts as an offer that was agreed to, and it names no value as the user's own.
func (r *reader) asChosen() Message {
	m := r.message
	for i := range m.Orders {
		m.Orders[i].Offered, m.Orders[i].Commands = true, withoutAddresses(m.Orders[i].Commands)
	}
	return Message{
		Orders: m.Orders, Banned: m.Banned, MayAnswer: m.MayAnswer, Pasted: m.Pasted,
		Retracts: m.Retracts, Hesitates: m.Hesitates, Corrects: m.Hesitates || len(m.Banned) > 0 || has(r.terms, negator),
	}
}

// withoutAddresses drops the offered commands that have one: it is a destination like any other.
func withoutAddresses(commands []string) []string {
	return slices.DeleteFunc(commands, func(line string) bool {
		for range value.Addresses(line) {
			return true
		}
		return false
	})
}
