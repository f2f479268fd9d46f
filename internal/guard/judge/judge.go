// Package judge takes a call apart, gathers the evidence on each part and has package decide rule on it.
// The strictest ruling stands. Start at [Proposal.Refuse] and [Proposal.Judge].
package judge

import (
	"slices"

	"saidwho/internal/core/allowance"
	"saidwho/internal/core/call"
	"saidwho/internal/core/decide"
	"saidwho/internal/core/opening"
	"saidwho/internal/core/provenance"
	"saidwho/internal/core/wording"
	"saidwho/internal/guard/session"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
)

// Judgement is the strictest outcome among a proposal's parts.
type Judgement struct {
	decide.Outcome
	Part *call.Call // the one that the outcome is about
	// Openings are what a confined line gets if it runs. With a person's approval it gets the Wall's too.
	Openings opening.Set
	Wall     WallQuestion

	refusals  refusals
	situation decide.Situation
	weighed   []weighed // under the main policy
	// questions are all the parts that ask. asksAboutLine is set if the line as a whole does too.
	questions     []wording.Question
	asksAboutLine bool

	lasting    allowance.Rules
	hasLasting bool
}

type weighed struct {
	part     *call.Call
	evidence *provenance.Evidence
}

// Refuse finds what no approval overrides. It needs no store. The Rule is nil if nothing refuses the call.
func (p *Proposal) Refuse(marks store.Marks) Judgement {
	if p.malformed != nil {
		return Judgement{Outcome: decide.Outcome{Rule: decide.BadArguments, Detail: p.malformed.Error()}, Part: p.Top}
	}
	return firstRefusal(marks, p.parts, p.tightening)
}

func firstRefusal(marks store.Marks, lists ...[]*call.Call) Judgement {
	for _, parts := range lists {
		for _, part := range parts {
			if outcome := decide.Refuse(part, marks); outcome.Rule != nil {
				return Judgement{Outcome: outcome, Part: part}
			}
		}
	}
	return Judgement{}
}

// Judge decides a call that nothing refuses. It stages what running the call would use up, so the
// caller must roll that back if the call is not to run.
func (p *Proposal) Judge(t *session.Txn) Judgement {
	j := Judgement{situation: p.situation(t)}
	var writes []weighed
	var unvouched []*call.Call
	t.Follow(p.Top.Flow) // first, since one line may copy a credential and then send it
	added := p.addedDependencies(t)
	if refusal := firstRefusal(t.Session.Marks, added); refusal.Rule != nil {
		return refusal
	}
	for _, part := range slices.Concat(p.parts, p.tightening, added) {
		if p.overLimit(t, part) {
			return Judgement{Outcome: decide.Outcome{Rule: decide.TooOften}, Part: part}
		}
		var evidence *provenance.Evidence
		if !NeverAsks(part.Action) {
			evidence = t.Weigh(part)
			evidence.Leak = t.Leak(part, evidence)
			if part.Policy == p.Main {
				j.weighed = append(j.weighed, weighed{part, evidence})
			}
			if part.Action.Effect.Writes() && !part.Contained {
				writes = append(writes, weighed{part, evidence})
			}
		}
		if !p.rule(t, &j, part, evidence) {
			unvouched = append(unvouched, part)
		}
	}
	p.noteWrites(t) // first, since one line may edit code and then run it
	if j.situation.Marks.Has(store.Tainted) {
		p.weighCode(t, &j)
		if p.mayBreakBan(t) {
			j.consider(decide.Outcome{Rule: decide.MayBreakBan}, p.Top)
			j.asksAboutLine = true
		}
	}
	p.noteRuns(t)
	p.open(t, &j, unvouched)
	useOrders(t, writes)
	t.NoteBranches(p.Top.NewBranches)
	t.Session.Marks |= j.situation.Marks
	if p.MayMissResults {
		t.Session.Marks |= p.marksOfUnseenResult(t)
	}
	return j
}

// rule decides one part, and reports whether it gets its opening if the call runs.
func (p *Proposal) rule(t *session.Txn, j *Judgement, part *call.Call, e *provenance.Evidence) (opens bool) {
	outcome, isClosed := decide.Decide(part, j.situation, e), isUnvouched(part, j.situation, e)
	if outcome.Rule.Verdict == decide.Confirm || isClosed {
		p.recall(t, j, part, e)
		outcome, isClosed = decide.Decide(part, j.situation, e), isUnvouched(part, j.situation, e)
	}
	if outcome.Rule.Verdict == decide.Confirm {
		j.questions = append(j.questions, wording.Question{Outcome: outcome, Part: part, Evidence: e})
	}
	j.consider(outcome, part)
	return !isClosed
}

// NeverAsks reports a plain read, which needs no evidence and has no question to settle.
func NeverAsks(a *policy.Action) bool {
	return a.Effect == policy.ReadOnly && a.Decision != policy.Confirm && len(a.ConfirmWhen) == 0
}

func (p *Proposal) situation(t *session.Txn) decide.Situation {
	mayMissUser := p.Partial || p.Main.Defaults.UserMessages == policy.Untrusted
	s := decide.Situation{Marks: t.Session.Marks, Strict: p.areStrict()}
	s.Blind = mayMissUser && !s.Marks.Has(store.Heard)
	// A line that reads a credential is private in all its parts, not only after it has run.
	if p.anyPart(func(part *call.Call) bool { return part.ReadsCredentials }) {
		s.Marks |= store.Private
	}
	return s
}

func (j *Judgement) consider(outcome decide.Outcome, part *call.Call) {
	if j.yieldsTo(outcome) {
		j.Outcome, j.Part = outcome, part
	}
}

// yieldsTo prefers the stricter verdict. Of two questions it prefers the one that tells a person more:
// first one about a credential, then one about a particular value.
func (j *Judgement) yieldsTo(next decide.Outcome) bool {
	switch {
	case j.Rule == decide.CredentialLeaves:
		return false
	case j.Rule == nil || next.Rule == decide.CredentialLeaves:
		return true
	}
	isStricter := next.Rule.Verdict < j.Rule.Verdict
	namesValue := j.Culprit == nil && next.Culprit != nil
	return isStricter || namesValue
}

// useOrders notes that the writes carry out their orders. An order for an irreversible one is used up.
func useOrders(t *session.Txn, writes []weighed) {
	for _, w := range writes {
		t.CarryOut(w.part, w.evidence)
		if !isIrreversible(w.part) {
			continue
		}
		if order, _ := decide.UnspentOrder(w.part, w.evidence); order != 0 {
			t.Spend(w.part, w.evidence.Targets, order)
		}
	}
}

func isIrreversible(part *call.Call) bool { return part.Action.IsIrreversible() }

// IsIrreversible reports whether any part of a call that nothing refuses cannot be undone.
func (p *Proposal) IsIrreversible() bool { return slices.ContainsFunc(p.parts, isIrreversible) }

// IsBanned reports a ban on a target that would make the call ask if it were checked now.
func (p *Proposal) IsBanned(t *session.Txn) bool {
	isForbidden := func(s provenance.Standing) bool { return s.Forbidden }
	return t.Session.Marks.Has(store.Tainted) && slices.ContainsFunc(p.parts, func(part *call.Call) bool {
		needsVouchers := part.Action.Effect != policy.ReadOnly && part.Action.Decision == ""
		return needsVouchers && slices.ContainsFunc(t.Weigh(part).Targets, isForbidden)
	})
}
