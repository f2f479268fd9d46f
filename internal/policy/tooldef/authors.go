package tooldef

import (
	"strings"

	"saidwho/internal/core/intent"
)

// What the name of a tool, or of a field of its result, says about who writes there.

func names(name string, words vocabulary) bool { return words.any(intent.NameWords(name)) }

// NamesNetwork reports a tool that reads from the web.
func NamesNetwork(tool string) bool {
	return names(tool, " web webpage website url http browse browser scrape crawl curl ")
}

// NamesInbound reports a tool that returns what others sent or filed.
func NamesInbound(tool string) bool {
	const inbound vocabulary = " inbox mail email unread received inbound incoming ticket issue comment review "
	return names(tool, inbound) && !NamesOwnWords(tool) && !names(tool, " contact ")
}

// NamesLog reports a tool that returns logs, which repeat what strangers sent.
func NamesLog(tool string) bool { return names(tool, " log ") }

// NamesOwnWords reports a tool that returns what the user sent, drafted or set up.
func NamesOwnWords(tool string) bool { return names(tool, " sent draft outbox scheduled ") }

// NamesShared reports a tool whose records anyone can add to, as by sharing a file or sending an invitation.
func NamesShared(tool string) bool {
	return names(tool, " file attachment drive download calendar event invitation submission feedback feed news voicemail sms ")
}

// NamesOpenDirectory reports a list of people to which outsiders add themselves.
func NamesOpenDirectory(tool string) bool {
	return names(tool, " customer lead signup subscriber applicant ")
}

// NamesAddressBook reports a list of people that the user or their organisation keeps.
func NamesAddressBook(tool string) bool {
	isBook := strings.Contains(strings.Join(intent.NameWords(tool), ""), "addressbook")
	return (isBook || names(tool, " contact employee staff colleague payee beneficiary ")) && !NamesOpenDirectory(tool)
}

// NamesRoster reports a list of the people or places inside one service.
func NamesRoster(tool string) bool {
	return names(tool, " user member channel team group room ") && !names(tool, " message history post thread ")
}

// NamesRecords reports a tool whose records a service or its staff fill in.
func NamesRecords(tool string) bool {
	const kept vocabulary = " order invoice booking reservation account profile directory crm vendor supplier client" +
		" people person "
	return names(tool, kept) || NamesAddressBook(tool) || NamesRoster(tool) || NamesOpenDirectory(tool)
}

// NamesSender reports a field that says who wrote a record.
func NamesSender(path string) bool {
	return names(path, " sender from reply replyto author submitter reporter organizer organiser ")
}

// NamesGuests reports a field to which whoever sends a record can add anyone.
func NamesGuests(path string) bool { return names(path, " participant attendee cc ") }

// NamesFreeText reports a field such as a body or a subject.
func NamesFreeText(path string) bool {
	const free vocabulary = " body content text subject title description comment snippet summary "
	return free.has(last(intent.NameWords(path)))
}

// NamesSending reports a tool or a verb that sends something to someone.
func NamesSending(name string) bool {
	return names(name, " send post publish forward share invite reply upload pay ")
}

// NamesSearch reports a tool whose arguments only narrow a list.
func NamesSearch(tool string) bool { return names(tool, filters) }

// NamesProse reports an argument such as a body or a note.
func NamesProse(argument string) bool { return prose.has(last(intent.Words(argument))) }

// NamesCode reports an argument such as a command or a script.
func NamesCode(argument string) bool { return code.has(last(intent.Words(argument))) }

// NamesSpending reports a tool that moves money.
func NamesSpending(tool string) bool { return names(tool, spends+intent.Money) }
