// Package grant gives the right to run one call, once. The caller holds a grant as a handle: a string
// that names a record, with a MAC that binds it to the call's fingerprint.
package grant

import (
	"encoding/base64"
	"encoding/binary"
	"time"

	"saidwho/internal/guard/judge"
	"saidwho/internal/guard/session"
	"saidwho/internal/storage/store"
)

type grant struct {
	kind   kind
	record store.Key
	issued time.Time
}

type kind byte

const (
	allowed            kind = iota // most are never redeemed, so its record is stored only once it has been
	allowedWithReceipt             // its record is the Receipt
	awaitsApproval                 // its record is the question
)

const recordKind = "grant"

// A handle starts with a grant's kind, record and time.
const (
	timeOffset = 1 + len(store.Key{})
	grantSize  = timeOffset + 8
)

// ForAllowed returns the handle for a call that may run.
func ForAllowed(t *session.Txn, p *judge.Proposal) string {
	if p.ID != "" {
		return grant{allowedWithReceipt, receiptKey(p), t.Now}.sign(p)
	}
	return grant{allowed, session.RandomKey(), t.Now}.sign(p)
}

// ForQuestion returns the handle for a call that may run once a person approves.
func ForQuestion(p *judge.Proposal, question *store.Record) string {
	return grant{awaitsApproval, question.Key, question.Created}.sign(p)
}

// ForRetry returns the handle that the first try of a call got.
func ForRetry(p *judge.Proposal, receipt *store.Record) string {
	return grant{allowedWithReceipt, receipt.Key, receipt.Created}.sign(p)
}

func (g grant) sign(p *judge.Proposal) string {
	handle := append(append(make([]byte, 0, 2*grantSize), byte(g.kind)), g.record[:]...)
	handle = binary.BigEndian.AppendUint64(handle, uint64(g.issued.UnixMicro()))
	fingerprint := p.Fingerprint()
	mac := p.Session.Hash("grant", string(fingerprint[:]), string(handle))
	return base64.RawURLEncoding.EncodeToString(append(handle, mac[:]...))
}

// parse does not check the MAC, which needs the call.
func parse(handle string) (grant, error) {
	raw, err := base64.RawURLEncoding.DecodeString(handle)
	if err != nil || len(raw) != grantSize+len(store.Key{}) {
		return grant{}, Denied("this is no grant")
	}
	issued := time.UnixMicro(int64(binary.BigEndian.Uint64(raw[timeOffset:])))
	return grant{kind: kind(raw[0]), record: store.Key(raw[1:]), issued: issued}, nil
}

// Receipt returns the record of the last try of a call that has an ID, or nil. Its State is the verdict that it got.
func Receipt(t *session.Txn, p *judge.Proposal) *store.Record {
	if p.ID == "" {
		return nil
	}
	return t.Get(receiptKey(p))
}

// PutReceipt notes the verdict on a call that has an ID, so that a retry is known.
func PutReceipt(t *session.Txn, p *judge.Proposal, verdict string, ttl time.Duration) {
	if p.ID != "" {
		t.Put(store.Record{Key: receiptKey(p), Kind: recordKind, State: verdict, Expires: t.Now.Add(ttl)})
	}
}

func receiptKey(p *judge.Proposal) store.Key {
	fingerprint := p.Fingerprint()
	return p.Session.Hash("checked", p.ID, string(fingerprint[:]))
}
