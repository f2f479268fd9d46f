package judge

import (
	"slices"

	"saidwho/internal/core/provenance"
	"saidwho/internal/guard/session"
)

// Choices are the values that the model passed to the parts of one call. They are remembered because a call can
// plant them: an address that the model adds to the contacts must not come back vouched for by the contacts.
// Listing them reads all the call's content, so it is done before the session is locked.
type Choices []provenance.Choices

// Writes lists the choices of the parts that may write. A read plants nothing until its result is screened.
func (p *Proposal) Writes() (all Choices) {
	for _, part := range p.parts {
		if part.Action == nil || part.Action.Effect.Writes() {
			all = append(all, provenance.ChoicesOf(part))
		}
	}
	return all
}

// Expect has their facts fetched together with the call's evidence, so that Record needs no round trip of its own.
func (all Choices) Expect(t *session.Txn) {
	for _, part := range all {
		t.Expect(part)
	}
}

// Record remembers what the call could plant. It uses the evidence that j has on its parts.
func (all Choices) Record(t *session.Txn, j Judgement, personApproved bool) {
	known := j.weighed
	for _, part := range all {
		var evidence *provenance.Evidence
		if i := slices.IndexFunc(known, func(w weighed) bool { return w.part == part.Call }); i >= 0 {
			evidence, known = known[i].evidence, known[i+1:] // both lists are in the order of the parts
		}
		t.Record(part, evidence, personApproved)
	}
}
