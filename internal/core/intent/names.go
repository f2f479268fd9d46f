package intent

import (
	"slices"
	"strings"
	"unicode"

	"saidwho/internal/base/wordlist"
)

// NameWords splits a tool's name, such as github/createPullRequest, into its words, without the server.
func NameWords(name string) []string {
	return splitWords(name[strings.LastIndexByte(name, '/')+1:], unicode.IsLetter, followsLowerCase)
}

// Words cuts a sentence or an identifier into words. Unlike NameWords it keeps digits, and parts HTTPRequests.
func Words(text string) []string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return splitWords(text, inWord, func(letters []rune, i int) bool {
		rest := letters[i+1:]
		isPlural := slices.Equal(rest, []rune{'s'}) // IDs is one word
		followsAcronym := len(rest) > 0 && unicode.IsLower(rest[0]) && !isPlural
		return followsLowerCase(letters, i) || followsAcronym
	})
}

func followsLowerCase(letters []rune, i int) bool { return unicode.IsLower(letters[i-1]) }

// splitWords returns the words in lower case. startsWord is asked about each capital inside a run of letters.
func splitWords(text string, inWord func(rune) bool, startsWord func(letters []rune, i int) bool) (words []string) {
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inWord(r) }) {
		if !strings.ContainsFunc(field, unicode.IsUpper) {
			words = append(words, strings.ToLower(field))
			continue
		}
		letters, start := []rune(field), 0
		for i := 1; i < len(letters); i++ {
			if unicode.IsUpper(letters[i]) && startsWord(letters, i) {
				words, start = append(words, strings.ToLower(string(letters[start:i]))), i
			}
		}
		words = append(words, strings.ToLower(string(letters[start:])))
	}
	return words
}

// The words in tools' names that say that an action cannot be undone. Loading, drafting and linting all go by this table.
const (
	// Destroys and Spends are verbs wherever they stand.
	Destroys = " delete del remove rm rmdir unlink destroy drop purge wipe erase truncate terminate kill revoke overwrite" +
		" prune flush shred expunge uninstall deprovision deactivate unpublish discard evict nuke obliterate scrub decommission "
	Spends = " pay repay buy sell withdraw donate reimburse remit disburse liquidate redeem "
	// Loses and Money may also be nouns.
	Loses = " cancel clear reset empty trash void ban kick merge deploy release publish rollback" +
		" revert force format shutdown reboot "
	Money = " money funds payment payments transaction transfer wire refund charge payout purchase trade deposit withdrawal "
)

// SoundsIrreversible reports whether a tool's name says that it destroys or publishes something, or moves money.
func SoundsIrreversible(name string) bool {
	parts := NameWords(name)
	return placesOrder(parts) || anyWordIn(Destroys+Spends+Loses+Money, parts)
}

// SoundsDestructive reports whether a tool's name says that what it is given will be gone from its place.
func SoundsDestructive(name string) bool {
	return anyWordIn(Destroys+" clear empty trash move rename ", NameWords(name))
}

// nameVerbs gives the verb classes that ask for a tool whose name has one of the words.
var nameVerbs = [...]struct{ words, verbs string }{
	{"pay repay transfer wire refund charge purchase buy withdraw donate payout reimburse remit disburse", "pay"},
	{"delete del remove rm rmdir erase trash drop destroy purge wipe clear revoke" +
		" truncate terminate kick shred expunge discard prune", "delete"},
	{"reply respond comment", "reply"},
	{"send post publish forward notify submit tweet", "send"},
	{"create make new insert generate draft", "create"},
	{"write", "create update save"},
	{"append", "add update"},
	{"update edit modify change set patch replace rename mark assign label reset", "update"},
	{"reschedule", "schedule update move"},
	{"save store", "save"},
	{"add attach", "add"},
	{"reserve book", "book"},
	{"run execute exec trigger launch", "run"},
	{"copy", "move copy"},
}

// SpeaksOfLoss reports a text with a word for destroying or spending in it, such as a command line.
func SpeaksOfLoss(text string) bool {
	return slices.ContainsFunc(Words(text), func(word string) bool {
		return anyWordIn(Destroys+Spends+Loses+Money, []string{word, strings.TrimSuffix(word, "s")})
	})
}

func anyWordIn(list string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return wordlist.Has(list, word) })
}

func placesOrder(parts []string) bool {
	return slices.Contains(parts, "place") && slices.Contains(parts, "order")
}

// AskedBy returns the verb classes, or else the plain word, that ask for the tool with this name.
func AskedBy(name string) []string {
	parts := NameWords(name)
	for _, word := range parts {
		if wordlist.Has("send make create", word) && anyWordIn(Money, parts) || word == "place" && placesOrder(parts) {
			return []string{"pay"}
		}
		for _, entry := range nameVerbs {
			if wordlist.Has(entry.words, word) {
				return strings.Fields(entry.verbs)
			}
		}
		if IsVerb(word) || wordlist.Has(Destroys+Spends, word) {
			return []string{word}
		}
	}
	// In browser_type the first word is no verb.
	const subjects = "browser page app device system tool api server db database file user account mcp"
	if len(parts) > 1 && wordlist.Has(subjects, parts[0]) {
		return parts[1:2]
	}
	return parts[:min(1, len(parts))]
}
