package saidwho

import (
	"cmp"
	"context"
	"slices"
	"time"

	"saidwho/internal/core/call"
	"saidwho/internal/core/call/parts"
	"saidwho/internal/core/decide"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
)

// Check decides a call. An error comes with a denial.
//
// Allow has already counted the call against its limits. Confirm queues it for a person; once they
// approve, Redeem passes or else the next Check of the same call does, once.
func (s *Session) Check(ctx context.Context, c Call) (d Decision, err error) {
	defer func() {
		if err != nil {
			reason, remedy := decide.Outcome{Rule: decide.InternalError}.Explain(nil)
			d = Decision{Rule: decide.InternalError.Name, Reason: reason, Remedy: remedy, ForModel: forModel(Deny, reason)}
		}
	}()
	defer failClosed(&err)
	k := &check{Session: s, proposal: s.propose(c)}
	k.fingerprint, k.refusal = s.fingerprint(k.proposal), k.refuse(0)
	if k.refusal.Rule == nil || k.Past || k.isObserved() {
		k.written = k.writes()
	}
	if k.refusal.Rule == nil && !k.Past {
		parts.Inspect(k.parts)
	}
	if err := s.update(ctx, k.run); err != nil {
		return d, err
	}
	if !k.isRepeat {
		s.capture(ctx, Captured{Call: &k.Call})
	}
	return k.decision, nil
}

// check is one Check under way.
type check struct {
	*Session
	*proposal
	fingerprint store.Key
	receipt     store.Key // of the record by which a retry is known
	refusal     judgement // worked out before the lock is taken
	written     choices

	decision Decision
	isRepeat bool
}

func (k *check) run(t *txn) error {
	j := k.refusal
	if j.Rule == nil && t.session.Marks.Has(store.Restricted) {
		j = k.refuse(t.session.Marks)
	}
	var receipt *store.Record
	if k.Call.ID != "" {
		k.receipt = k.receiptKey(k.Call.ID, k.fingerprint)
		receipt = t.record(k.receipt)
	}
	if j.Rule == nil && receipt != nil && receipt.State == Allow.String() {
		k.isRepeat = true
		k.decision = k.explain(judgement{Outcome: decide.Outcome{Rule: decide.Repeated}})
		k.decision.Grant = k.receiptGrant(receipt.Created)
		return nil
	}
	event := k.decide(t, j)
	k.decision.AnswerUsed = k.useAnswer(t)
	verdict := k.decision.Verdict.String()
	k.isRepeat = receipt != nil && receipt.State == verdict
	if k.isRepeat {
		if k.decision.Verdict == Allow && !k.Past { // it is refused, and only observed
			k.decision.Grant = k.receiptGrant(receipt.Created)
		}
		return nil
	}
	if k.Call.ID != "" {
		t.put(store.Record{Key: k.receipt, Kind: kindGrant, State: verdict, Expires: t.Now.Add(k.guard.options.GrantTTL)})
	}
	t.log(event)
	return nil
}

// decide judges the call, unless j refuses it already, and returns the audit event.
func (k *check) decide(t *txn, j judgement) store.Event {
	marks, facts := t.session.Marks, t.session.Facts
	var waiting *store.Record
	k.written.expect(t)
	if j.Rule == nil {
		j = k.judge(t, k.proposal)
		if j.Rule.Verdict == Confirm && !k.Past {
			waiting = k.applyAnswer(t, &j)
		} else if j.Rule == decide.Vouched && slices.ContainsFunc(k.parts, isIrreversible) {
			k.closeQuestion(t)
		}
	}
	k.decision = k.explain(j)
	d := &k.decision
	event := store.Event{Type: store.EventChecked, Policy: k.top.Policy.Digest(), Action: k.top.ToolName()}
	d.Origins, event.Origins = j.origins()
	if k.Past {
		k.written.record(t, j.weighed, k.isApprovedSend(t, k.proposal, k.written))
		event.Type = store.EventRecalled
		return event
	}
	event.Decision, event.Rule = cmp.Or(d.Observed, &d.Verdict).String(), d.Rule
	event.Observed = d.Observed != nil

	switch {
	case d.Verdict != Allow:
		t.rollBack(marks, facts)
		if d.Verdict == Confirm {
			k.ask(t, j, waiting)
			event.Subject = d.Approval
		}
	case k.Call.ID != "":
		d.Grant = k.receiptGrant(t.Now)
	default:
		d.Grant = k.sign(newGrant(t.Now), k.fingerprint)
	}
	// Where results may be missed, the person can say yes in the agent's own prompt, and we may never hear of it.
	mayRunOnceApproved := d.Verdict == Confirm && k.options.MayMissResults
	if d.Verdict == Allow || mayRunOnceApproved {
		k.written.record(t, j.weighed, mayRunOnceApproved || j.Rule == decide.Approved)
	}
	return event
}

// receiptGrant is the one grant that all tries of a call with an ID share.
func (k *check) receiptGrant(created time.Time) string {
	return k.sign(grant{allowedWithReceipt, k.receipt, created}, k.fingerprint)
}

func asksNobody(d policy.Defaults) bool { return d.OnConfirm == policy.Refuse }

func isIrreversible(c *call.Call) bool { return c.Action.IsIrreversible() }

// explain words a judgement, and applies the settings that change how it is carried out.
func (k *check) explain(j judgement) Decision {
	reason, remedy := j.Explain(j.call)
	d := Decision{Verdict: j.Rule.Verdict, Rule: j.Rule.Name, Reason: j.WithDetail(reason), Remedy: remedy}

	if d.Verdict == Confirm && k.guard.anySets(k.top.Policy, asksNobody) {
		d.Verdict, d.Remedy = Deny, "Nobody can be asked here (on_confirm: deny), so the request or the policy must vouch for it."
	}
	if d.Verdict != Allow && k.isObserved() {
		d.Verdict, d.Observed = Allow, new(d.Verdict)
	}
	d.ForModel = forModel(d.Verdict, reason)
	return d
}

func (s *Session) receiptKey(id string, fingerprint store.Key) store.Key {
	return s.hash("checked", id, string(fingerprint[:]))
}
