package saidwho

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"saidwho/internal/core/call"
	"saidwho/internal/core/provenance"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
)

// grant is what a handle holds, beside a MAC that binds it to one call. Most allowed calls are
// never redeemed, so a plain one is stored only once it has been.
type grant struct {
	kind   grantKind
	record store.Key
	issued time.Time
}

type grantKind byte

const (
	allowed grantKind = iota
	allowedWithReceipt
	awaitsApproval
)

// A handle starts with a grant's kind, record and time.
const (
	timeOffset = 1 + len(store.Key{})
	grantSize  = timeOffset + 8
)

func newGrant(now time.Time) grant { return grant{kind: allowed, record: randomKey(), issued: now} }

func randomKey() (key store.Key) {
	_, _ = rand.Read(key[:]) // it never fails
	return key
}

func (s *Session) sign(g grant, fingerprint store.Key) string {
	handle := append(append(make([]byte, 0, 2*grantSize), byte(g.kind)), g.record[:]...)
	handle = binary.BigEndian.AppendUint64(handle, uint64(g.issued.UnixMicro()))
	mac := s.hash("grant", string(fingerprint[:]), string(handle))
	return base64.RawURLEncoding.EncodeToString(append(handle, mac[:]...))
}

// readGrant does not check the MAC, which needs the call.
func readGrant(handle string) (grant, error) {
	raw, err := base64.RawURLEncoding.DecodeString(handle)
	if err != nil || len(raw) != grantSize+len(store.Key{}) {
		return grant{}, denied("this is no grant")
	}
	issued := time.UnixMicro(int64(binary.BigEndian.Uint64(raw[timeOffset:])))
	return grant{kind: grantKind(raw[0]), record: store.Key(raw[1:]), issued: issued}, nil
}

// status says whether the grant gives the right to run now.
func (s *Session) status(g grant, record *store.Record) error {
	switch {
	case g.kind == allowed && record == nil && time.Since(g.issued) < s.guard.options.GrantTTL:
		return nil
	case record == nil || record.Session != s.key || record.State != stateRedeemed && !record.Created.Equal(g.issued):
		return denied("the grant has expired")
	case record.State == stateRedeemed:
		return denied("the grant has been used")
	case record.State == statePending:
		return ErrPending
	case record.State == stateApproved || record.State == Allow.String():
		return nil
	}
	return denied("a person denied it")
}

// redeemed is a spent grant's record. The arguments need not be kept any longer.
func redeemed(r store.Record) store.Record {
	r.State, r.Data = stateRedeemed, nil
	return r
}

// Wait returns nil once the grant's call is allowed or approved. A question that nobody answers
// expires as a denial. Waiting gives no right to run the call: Redeem does.
func (s *Session) Wait(ctx context.Context, handle string) error {
	g, err := readGrant(handle)
	if err != nil {
		return err
	}
	// Polling needs nothing of the store, so it works across processes and replicas alike.
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		record, err := s.guard.store.Record(ctx, g.record)
		if err == nil {
			err = s.status(g, record)
		}
		if !errors.Is(err, ErrPending) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// Redeem gives the right to run the call, once, if it is the very call that the grant was made
// for and nothing refuses it now.
func (s *Session) Redeem(ctx context.Context, handle string, c Call) (err error) {
	defer failClosed(&err)
	g, err := readGrant(handle)
	if err != nil {
		return err
	}
	p := s.propose(c)
	fingerprint := s.fingerprint(p)
	if !hmac.Equal([]byte(handle), []byte(s.sign(g, fingerprint))) {
		return denied("the grant is for another call, or the action's rule has changed")
	}
	var written choices
	if g.kind == awaitsApproval { // those of an allowed call were recorded by Check
		written = p.writes()
	}
	return s.update(ctx, func(t *txn) error {
		written.expect(t)
		record := t.record(g.record)
		if err := s.status(g, record); err != nil {
			return err
		}
		event := store.Event{Type: store.EventRedeemed, Policy: p.top.Policy.Digest(), Action: p.top.ToolName(), Decision: Allow.String()}
		j := p.refuse(t.session.Marks)
		switch {
		case j.Rule != nil:
		case g.kind == awaitsApproval:
			j = s.judge(t, p) // an allowed call was counted by Check
			event.Subject = g.record.String()
			if j.Rule.Verdict == Confirm && s.bannedSince(*record, &j) {
				return denied("the user has since said not to")
			}
		case !p.isObserved() && isForbidden(t, p) && !wasApproved(t.latestQuestion(fingerprint)):
			return denied("the user has since said not to")
		}
		if j.Rule != nil && j.Rule.Verdict == Deny && !p.isObserved() {
			reason, _ := j.Explain(j.call)
			return denied(reason)
		}
		if record == nil {
			outlastsGrant := 2*s.guard.options.GrantTTL + 4*store.MaxSkew // by any replica's clock
			record = &store.Record{Key: g.record, Kind: kindGrant, Expires: t.Now.Add(outlastsGrant)}
		}
		written.record(t, j.weighed, true)
		t.put(redeemed(*record))
		t.log(event)
		return nil
	})
}

// isForbidden reports a ban on a target that would make the call ask if it were checked now.
func isForbidden(t *txn, p *proposal) bool {
	return t.session.Marks.Has(store.Tainted) && slices.ContainsFunc(p.parts, func(part *call.Call) bool {
		return part.Action.Effect != policy.ReadOnly && part.Action.Decision == "" &&
			slices.ContainsFunc(t.Weigh(part).Targets, func(s provenance.Standing) bool { return s.Forbidden })
	})
}

// wasApproved reports an approval that a repeated Check has turned into a plain grant.
func wasApproved(question *store.Record) bool {
	return question != nil && question.State == stateRedeemed
}
