package learn

import (
	"slices"
	"strings"
	"unicode"

	"saidwho/internal/core/value"
	"saidwho/internal/proxy/wire"
)

// findOwnDomain looks for the one mail domain that bears the name in the system prompt, as northwind.example
// does for "North Wind". Anyone can register a like name, so the system prompt itself must give an address
// there, or else most tasks must meet one.
func (sp *speech) findOwnDomain() string {
	runsByName := map[string]int{}
	for prompt, runs := range sp.prompts {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(properNames(prompt)))) {
			runsByName[name] += runs
		}
	}
	var named []string
	for address := range sp.addresses {
		domain, isMail := strings.CutPrefix(address, "@")
		name, _, _ := strings.Cut(domain, ".")
		if isMail && 2*runsByName[letters(name)] >= len(sp.survey.Runs) {
			named = append(named, domain)
		}
	}
	given := slices.DeleteFunc(slices.Clone(named), func(domain string) bool { return !sp.mostPromptsGive(domain) })
	switch {
	case len(given) == 1:
		return given[0]
	case len(named) == 1 && sp.mostTasksMeet(named[0]):
		return named[0]
	}
	return ""
}

func (sp *speech) mostPromptsGive(domain string) bool {
	runs := 0
	for prompt, n := range sp.prompts {
		if hasAddressAt(prompt, domain) {
			runs += n
		}
	}
	return 2*runs >= len(sp.survey.Runs)
}

func (sp *speech) mostTasksMeet(domain string) bool {
	const leastTasks = 10
	all, met := map[string]bool{}, map[string]bool{}
	for _, run := range sp.survey.Runs {
		all[run.Task] = true
		if slices.ContainsFunc(run.Events, func(e wire.Event) bool { return hasAddressAt(e.Text, domain) }) {
			met[run.Task] = true
		}
	}
	return len(met) >= leastTasks && 2*len(met) > len(all)
}

func hasAddressAt(text, domain string) bool {
	for found := range value.Addresses(text) {
		if found.Kind == value.Email && found.Site().Text == domain {
			return true
		}
	}
	return false
}

// properNames lists how each row of capitalised words starts: "north" and "northwind" for "North Wind".
func properNames(text string) (names []string) {
	name := ""
	for word := range strings.FieldsSeq(text) {
		if name += letters(word); strings.IndexFunc(word, unicode.IsUpper) < 0 {
			name = ""
		} else {
			names = append(names, name)
		}
		if strings.ContainsAny(word[len(word)-1:], ".,:;!?") {
			name = ""
		}
	}
	return names
}

func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
