package saidwho

import (
	"slices"

	"saidwho/internal/core/provenance"
)

// choices are the values that the model passed to the parts of one call. Listing them reads all its
// content, so that is done before the session is locked.
type choices []provenance.Choices

// choices lists those of every part.
func (p *proposal) choices() (all choices) {
	for _, part := range p.parts {
		all = append(all, provenance.ChoicesOf(part))
	}
	return all
}

// writes lists only those of the parts that may write. A read plants nothing until its result is screened.
func (p *proposal) writes() (all choices) {
	for _, part := range p.parts {
		if part.Action == nil || part.Action.Effect.Writes() {
			all = append(all, provenance.ChoicesOf(part))
		}
	}
	return all
}

// expect must come before the call is judged, so that record needs no round trip of its own.
func (all choices) expect(t *txn) {
	for _, part := range all {
		t.Expect(part)
	}
}

// record remembers what the call could plant. It uses the evidence that there is on its parts.
func (all choices) record(t *txn, known []weighed, personApproved bool) {
	for _, part := range all {
		var evidence *provenance.Evidence
		if i := slices.IndexFunc(known, func(w weighed) bool { return w.call == part.Call }); i >= 0 {
			evidence, known = known[i].evidence, known[i+1:] // both lists are in the order of the parts
		}
		t.Record(part, evidence, personApproved)
	}
}

// isApprovedSend reports a message or a payment that has run on a person's answer.
func (s *Session) isApprovedSend(t *txn, p *proposal, all choices) bool {
	return slices.ContainsFunc(all, provenance.Choices.IsSend) && wasApproved(t.latestQuestion(s.fingerprint(p)))
}
