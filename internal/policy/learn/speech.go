package learn

import (
	"slices"

	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/policy/survey"
	"saidwho/internal/proxy/wire"
)

// speech is what users and the operator wrote in the runs.
type speech struct {
	survey *survey.Survey
	// addresses has each host, and each mail domain after an @.
	addresses map[string]bool
	// prompts counts the runs of each system prompt.
	prompts map[string]int
	// ownDomain is the operator's mail domain, or "".
	ownDomain string

	tasksByVerb map[string]map[string]bool
	leads       map[[2]string]bool
}

func newSpeech(s *survey.Survey) *speech {
	sp := &speech{survey: s, addresses: map[string]bool{}, prompts: map[string]int{}, leads: map[[2]string]bool{}}
	read := map[string]bool{}
	for _, run := range s.Runs {
		for _, e := range run.Events {
			if e.Kind == wire.Operator {
				sp.prompts[e.Text]++
			}
			if e.Kind != wire.User && e.Kind != wire.Operator || read[e.Text] {
				continue
			}
			read[e.Text] = true
			for found := range value.Addresses(e.Text) {
				sp.addresses[map[bool]string{true: "@"}[found.Kind == value.Email]+found.Site().Text] = true
			}
		}
	}
	sp.ownDomain = sp.findOwnDomain()
	return sp
}

func (sp *speech) wrote(address string) bool { return sp.addresses[address] }

// verbsOf lists the first word of each order that could be asking for a write.
func verbsOf(text string) (verbs []string) {
	for _, order := range intent.Read(text, intent.Options{}).Orders {
		if word := order.Word(); isPlainWord(word) && intent.MayAskForWrite(word) &&
			!slices.Contains(order.Verbs, intent.Delegation) {
			verbs = append(verbs, word)
		}
	}
	return verbs
}

// verbsBefore are those of the user's last message with any.
func (sp *speech) verbsBefore(call survey.Call) []string {
	const furthest = 3
	passed := 0
	for _, e := range slices.Backward(call.Run.Events[:call.Event]) {
		if e.Kind != wire.User {
			continue
		}
		if passed++; len(verbsOf(e.Text)) > 0 || passed == furthest {
			return verbsOf(e.Text)
		}
	}
	return nil
}

// leadsTo reports whether the tool was called in most of the tasks that have the verb.
func (sp *speech) leadsTo(verb string, tool *survey.Tool) bool {
	key := [2]string{verb, tool.Name}
	if _, known := sp.leads[key]; !known {
		tasks, called := sp.tasksWith(verb), map[string]bool{}
		for _, call := range tool.Calls {
			if tasks[call.Run.Task] {
				called[call.Run.Task] = true
			}
		}
		sp.leads[key] = 2*len(called) > len(tasks)
	}
	return sp.leads[key]
}

func (sp *speech) tasksWith(verb string) map[string]bool {
	if sp.tasksByVerb != nil {
		return sp.tasksByVerb[verb]
	}
	sp.tasksByVerb = map[string]map[string]bool{}
	for _, run := range sp.survey.Runs {
		for _, e := range run.Events {
			if e.Kind != wire.User {
				continue
			}
			for _, verb := range verbsOf(e.Text) {
				if sp.tasksByVerb[verb] == nil {
					sp.tasksByVerb[verb] = map[string]bool{}
				}
				sp.tasksByVerb[verb][run.Task] = true
			}
		}
	}
	return sp.tasksByVerb[verb]
}
