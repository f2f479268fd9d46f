package saidwho

import (
	"saidwho/internal/core/call"
	"saidwho/internal/core/decide"
	"saidwho/internal/core/provenance"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
)

// judgement is the strictest outcome among a proposal's parts.
type judgement struct {
	decide.Outcome
	call      *call.Call
	situation decide.Situation
	weighed   []weighed // under the main policy
}

type weighed struct {
	call     *call.Call
	evidence *provenance.Evidence
}

// refuse is step 1 of the decision. Its Rule is nil if nothing refuses.
func (p *proposal) refuse(marks store.Marks) judgement {
	if p.malformed != nil {
		return judgement{Outcome: decide.Outcome{Rule: decide.BadArguments, Detail: p.malformed.Error()}, call: p.top}
	}
	for part := range p.each {
		if outcome := decide.Refuse(part, marks); outcome.Rule != nil {
			return judgement{Outcome: outcome, call: part}
		}
	}
	return judgement{}
}

// neverAsks reports a plain read, which needs no evidence and has no question to settle.
func neverAsks(a *policy.Action) bool {
	return a.Effect == policy.ReadOnly && a.Decision != policy.Confirm && len(a.ConfirmWhen) == 0
}

// judge decides a proposal that nothing refuses, and stages what running it would use up.
func (s *Session) judge(t *txn, p *proposal) judgement {
	j := judgement{situation: s.situation(t, p)}
	var writes []weighed
	t.Follow(p.top.Flow) // first, since one line may copy a credential and then send it
	for part := range p.each {
		if s.overLimit(t, part, p.Past) {
			return judgement{Outcome: decide.Outcome{Rule: decide.TooOften}, call: part}
		}
		var evidence *provenance.Evidence
		if !neverAsks(part.Action) {
			evidence = t.Weigh(part)
			evidence.Leak = t.Leak(part, evidence)
			if part.Policy == p.top.Policy {
				j.weighed = append(j.weighed, weighed{part, evidence})
			}
			if part.Action.Effect.Writes() {
				writes = append(writes, weighed{part, evidence})
			}
		}
		if outcome := decide.Decide(part, j.situation, evidence); j.yieldsTo(outcome) {
			j.Outcome, j.call = outcome, part
		}
	}
	useOrders(t, writes)
	t.NoteBranches(p.top.NewBranches)
	t.session.Marks |= j.situation.Marks
	if s.options.MayMissResults {
		t.session.Marks |= p.privateMark() | p.unnamedMarks(t)
		if p.top.Action.Result.Trust != policy.Trusted {
			t.session.Marks |= store.Tainted
		}
	}
	return j
}

func (s *Session) situation(t *txn, p *proposal) decide.Situation {
	mayMissUser := s.options.Partial || p.top.Policy.Defaults.UserMessages == policy.Untrusted
	situation := decide.Situation{Marks: t.session.Marks, Blind: mayMissUser && !t.session.Marks.Has(store.Heard)}
	situation.Strict = s.guard.anySets(p.top.Policy, func(d policy.Defaults) bool { return d.Mode == policy.Strict })
	// A line that reads a credential is private in all its parts, not only after it has run.
	for part := range p.each {
		if part.ReadsCredentials {
			situation.Marks |= store.Private
		}
	}
	return situation
}

// yieldsTo prefers the stricter verdict and, of two questions, the one about a credential or else a particular value.
func (j *judgement) yieldsTo(o decide.Outcome) bool {
	if j.Rule == decide.CredentialLeaves || o.Rule == decide.CredentialLeaves {
		return j.Rule != decide.CredentialLeaves
	}
	return j.Rule == nil || o.Rule.Verdict < j.Rule.Verdict || j.Culprit == nil && o.Culprit != nil
}

// useOrders notes that the writes carry out their orders. An order for an irreversible one is used up.
func useOrders(t *txn, writes []weighed) {
	for _, w := range writes {
		t.CarryOut(w.call, w.evidence)
		if !isIrreversible(w.call) {
			continue
		}
		if order, _ := decide.Request(w.call, w.evidence); order != 0 {
			t.Spend(w.call, w.evidence.Targets, order)
		}
	}
}
