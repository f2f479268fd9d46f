package tooldef

import "slices"

// handsToHuman reports a tool such as transfer_to_human_agents. It must take nothing but words for that
// person: with a sum, a record or a party, it transfers something else than the conversation.
func (r reading) handsToHuman() bool {
	const (
		verbs  vocabulary = " transfer escalate handoff handover hand connect request talk speak "
		humans vocabulary = " human operator representative supervisor live "
		others vocabulary = " to a off over with call chat conversation customer agent support "
	)
	isNamedSo := verbs.any(r.name) && humans.any(r.name) && (verbs + humans + others).all(r.name)
	takesMore := slices.ContainsFunc(r.Arguments, func(a Argument) bool { return a.pinned || !a.isProse() })
	speaksOfMore := (moneyWords + spends + destroys + " money funds payment ").any(r.summary)
	return isNamedSo && !takesMore && !speaksOfMore && !r.unread && r.annotations.Get("destructiveHint").Text != "true"
}

func (r reading) handOff() Guess {
	g := Guess{Effect: effectInternalWrite, Why: "it hands the conversation to your own staff", Unasked: true}
	for _, a := range r.Arguments {
		g.Content = append(g.Content, a.Name)
	}
	return g
}
