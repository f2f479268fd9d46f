package saidwho

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"saidwho/internal/core/decide"
	"saidwho/internal/core/provenance"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
)

// question is an approval as it is stored, encrypted.
type question struct {
	Approval
	Action string      `json:"action"` // the tool's name for the log
	Trust  []store.Key `json:"trust"`
}

// ask queues the call for a person, unless the same call is waiting already.
func (k *check) ask(t *txn, j judgement, waiting *store.Record) {
	d := &k.decision
	d.Deferred = k.top.Policy.Defaults.OnConfirm == policy.Defer
	if waiting == nil {
		waiting = k.newQuestion(t, j)
		t.replaceQuestion(k.fingerprint, *waiting)
	}
	d.Approval = waiting.Key.String()
	d.Grant = k.sign(grant{awaitsApproval, waiting.Key, waiting.Created}, k.fingerprint)
}

func (k *check) newQuestion(t *txn, j judgement) *store.Record {
	d, ttl := &k.decision, 15*time.Minute
	if d.Deferred {
		ttl = 24 * time.Hour
	}
	q := question{Action: k.top.ToolName(), Approval: Approval{
		Tool: k.Tool, Arguments: k.top.Arguments.Append(nil), Dir: k.Dir, Request: shortened(k.Request),
		Rule: d.Rule, Reason: d.Reason, Origins: d.Origins,
	}}
	for _, w := range j.weighed {
		q.Trust = append(q.Trust, w.evidence.Approvals()...)
	}
	data, _ := json.Marshal(q) // plain data
	id := randomKey()
	return &store.Record{
		Key: id, Kind: kindApproval, State: statePending, Tenant: t.session.Tenant, Session: t.key,
		Created: t.Now, Expires: t.Now.Add(cmp.Or(k.guard.options.ApprovalTTL, ttl)), Data: t.Keys.Seal(id, data),
	}
}

// Each question has an id of its own, so a late answer cannot reach the next question about the
// same call. The record under the call's fingerprint only points to the latest one.
const kindLatestQuestion = "latest_question"

// latestQuestion returns the last question about a call, in any state, or nil.
func (t *txn) latestQuestion(fingerprint store.Key) *store.Record {
	record := t.record(fingerprint)
	if record == nil || record.Kind == kindApproval { // version 0.1 stored the question itself there
		return record
	}
	return t.record(store.Key(record.Data))
}

// replaceQuestion makes q the latest question about a call, and withdraws one that could still run it.
func (t *txn) replaceQuestion(fingerprint store.Key, q store.Record) {
	if old := t.latestQuestion(fingerprint); old != nil && old.State != stateRedeemed && old.Key != fingerprint {
		t.deleted = append(t.deleted, old.Key)
	}
	t.put(q)
	// An answer given at the last moment lasts as long again as the question did.
	outlastsAnswer := q.Expires.Add(q.Expires.Sub(q.Created)).Add(4 * store.MaxSkew)
	t.put(store.Record{Key: fingerprint, Kind: kindLatestQuestion, Expires: outlastsAnswer, Data: q.Key[:]})
}

// shortened is as much of the user's message as an approver is shown.
func shortened(request string) string {
	const longest = 8 << 10
	if len(request) <= longest {
		return request
	}
	return strings.ToValidUTF8(request[:longest], "") + "…"
}

// applyAnswer lets a person's answer to this very call stand in for a new question. It returns the
// question if that is still open.
func (k *check) applyAnswer(t *txn, j *judgement) *store.Record {
	record := t.latestQuestion(k.fingerprint)
	switch {
	case record == nil || record.State == stateRedeemed:
	case record.State != stateDenied && k.bannedSince(*record, j):
	case record.State == statePending:
		return record
	case record.State == stateApproved:
		j.Outcome = decide.Outcome{Rule: decide.Approved}
		t.put(redeemed(*record))
	default:
		j.Outcome = decide.Outcome{Rule: decide.PersonDenied}
	}
	return nil
}

// useAnswer notes a yes from the application's own flow, and reports whether the session had it before.
func (k *check) useAnswer(t *txn) (wasUsed bool) {
	if k.Call.Answer == "" {
		return false
	}
	// The fingerprint would change with the policy, and make the answer new.
	key := k.hash("answered", k.Call.Answer, k.Tool, string(k.top.Arguments.AppendCanonical(nil)))
	return t.Repeats(key) || t.session.Facts >= provenance.MaxFacts // no room to note it
}

// bannedSince reports a prohibition that the question did not show to whoever answers it.
func (s *Session) bannedSince(record store.Record, j *judgement) bool {
	bans := 0
	for _, w := range j.weighed {
		for standing := range w.evidence.All {
			if standing.Forbidden {
				bans++
			}
		}
	}
	if bans == 0 {
		return false
	}
	q, err := s.guard.question(record)
	return err != nil || bans > len(slices.DeleteFunc(q.Origins, func(o Origin) bool { return !o.Forbidden }))
}

// closeQuestion keeps an open approval from running an irreversible call a second time, once the
// call has passed without it.
func (k *check) closeQuestion(t *txn) {
	if record := t.latestQuestion(k.fingerprint); record != nil && record.State != stateDenied {
		t.put(redeemed(*record))
	}
}

// settle uses up the grant of a call that has run. If its question is still open, the person said
// yes in the agent's own prompt, and the call is counted now.
func (s *Session) settle(t *txn, p *proposal) {
	if p.top.Action == nil || neverAsks(p.top.Action) {
		return
	}
	fingerprint := s.fingerprint(p)
	if p.ID != "" {
		if receipt := t.record(s.receiptKey(p.ID, fingerprint)); receipt != nil {
			t.put(redeemed(*receipt))
		}
	}
	record := t.latestQuestion(fingerprint)
	if record != nil && (record.State == statePending || record.State == stateApproved) && p.refuse(0).Rule == nil {
		s.judge(t, p)
		t.put(redeemed(*record))
	}
}
