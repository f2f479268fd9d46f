package hook

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"saidwho/internal/base/wordlist"
)

// asBash rewrites a PowerShell line for the shell reader. Only plain words, pipes and
// sequences mean the same in both; any other line becomes one unknown command.
func asBash(line string) string {
	plain := strings.ReplaceAll(line, `\`, "/")
	endsCommand := func(r rune) bool { return strings.ContainsRune(";|&\n", r) }
	commands := strings.FieldsFunc(strings.ReplaceAll(plain, "2>&1", ""), endsCommand)
	if !slices.ContainsFunc(commands, readsDifferently) {
		return plain
	}
	quoted, _ := syntax.Quote(plain, syntax.LangBash) // it fails on NUL, which leaves a command that asks too
	return "powershell -Command " + quoted
}

func readsDifferently(command string) bool {
	words := strings.Fields(strings.ToLower(command))
	hasOpenQuote := strings.Count(command, `"`)%2 == 1 || strings.Count(command, "'")%2 == 1
	if len(words) == 0 || hasOpenQuote || strings.Contains(command, "//") {
		return true
	}
	// These are aliases of cmdlets, whose parameters are not the programs' options.
	const aliases = "cat cd cp curl diff echo kill ls man mkdir mv ps rm rmdir set sort tee type wget"
	alias := wordlist.Has(aliases, words[0])
	cmdlet := alias || strings.Contains(words[0], "-")
	return words[0] == "type" || slices.ContainsFunc(words, func(word string) bool {
		word = strings.Trim(word, `"'`)
		if len(word) > 2 && word[1:3] == ":/" {
			word = word[2:]
		}
		return alias && strings.HasPrefix(word, "-") || cmdlet && strings.ContainsAny(word, ":*") ||
			strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_./:=*+") != ""
	})
}
