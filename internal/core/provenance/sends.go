package provenance

import (
	"slices"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
)

// A mail to someone puts them in the sent folder, and not in the address book. A policy does not say
// which tool is which, so their names must. Where a name says nothing, the write counts as one that
// can reach any field, and the field as one that any write can reach.

const (
	messageNouns = "email emails mail message messages sms dm reply"
	// Words for a list of parties that is kept on purpose, and for one that sending adds to.
	directoryWords = `contact contacts customer customers client clients crm user users member members
		employee employees staff people person directory channels`
	historyWords = `sent to cc bcc recipient recipients participant participants attendee attendees guest guests
		recent history suggested other thread threads conversation conversations message messages mail mails emails
		event events calendar meeting meetings activity activities log logs`
)

func nameHas(name, words string) bool {
	return slices.ContainsFunc(intent.NameWords(name), func(word string) bool { return wordlist.Has(words, word) })
}

// sendsMessage reports a tool such as send_email, reply or create_calendar_event.
func sendsMessage(c *call.Call) bool {
	words := intent.NameWords(c.Tool)
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return wordlist.Has(list, word) })
	}
	if c.Action.Effect != policy.ExternalWrite || len(words) == 0 || has("and invite invitation") {
		return false
	}
	noun := words[len(words)-1]
	return wordlist.Has("send reply", noun) ||
		wordlist.Has(messageNouns, noun) && has("send reply forward post") ||
		wordlist.Has("event meeting", noun) && has("create schedule")
}

func pays(c *call.Call) bool {
	return c.Action.Effect == policy.ExternalWrite && slices.Contains(c.Action.Askers(), "pay")
}

// soundsLikeRead reports get_customer, but not get_or_create_customer.
func soundsLikeRead(tool string) bool {
	words := intent.NameWords(tool)
	return len(words) > 0 && wordlist.Has("get list search find read lookup fetch", words[0]) && !nameHas(tool, "and or")
}

// mayListSent reports whether a tool's fields of one kind could hold what was sent in a message.
func mayListSent(p *policy.Policy, tool string, kind value.Kind) bool {
	action := p.Action(tool)
	if action == nil {
		return true
	}
	names := []string{tool}
	for _, fields := range [...]map[string]value.Kind{action.Result.TrustedFields, action.Result.NamedFields} {
		for path, fieldKind := range fields {
			if fieldKind == kind {
				names = append(names, path)
			}
		}
	}
	anyHas := func(words string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return nameHas(name, words) })
	}
	// A link in a message's text becomes a field of that message at most.
	return anyHas(historyWords) || kind != value.URL && !anyHas(directoryWords)
}
