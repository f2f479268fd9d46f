package audit

import (
	"bytes"
	"context"
	"crypto/hmac"
	"encoding/json"

	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// MAC chains an event to the one before it in its session.
func MAC(keys *keyring.Keys, previous []byte, e *store.Event) []byte {
	if e.Position != 0 || e.MAC != nil {
		covered := *e
		covered.Position, covered.MAC = 0, nil
		e = &covered
	}
	text, _ := json.Marshal(e) // fails only for a year past 9999, which then has the wrong MAC
	// A byte that is not UTF-8 is written as this escape, and comes back from a store as the character.
	if escape := []byte(`\ufffd`); bytes.Contains(text, escape) {
		text = bytes.ReplaceAll(text, escape, []byte("\ufffd"))
	}
	sum := keys.MAC("event", string(previous), string(text))
	return sum[:]
}

// chain is how far a session has been read.
type chain struct {
	seq uint32
	// After an edit it is unknown whether the stored or the expected MAC is the one that the next
	// event was chained to.
	stored, expected []byte
}

func (v *verifier) checkChain(e *store.Event) {
	if e.Session.IsZero() {
		if !hmac.Equal(MAC(v.Keys, nil, e), e.MAC) {
			v.findings.broken(kindEdited, e.Position, e.Session, e.Seq, e.Seq)
		}
		return
	}
	last, seen := v.chains[e.Session]
	if e.Seq == 1 { // the id of an expired session may be used again
		last = chain{}
	}
	next := chain{seq: e.Seq, stored: e.MAC}
	switch {
	case e.Seq == last.seq+1:
		expected := MAC(v.Keys, last.stored, e)
		isIntact := hmac.Equal(expected, e.MAC) || last.expected != nil && hmac.Equal(MAC(v.Keys, last.expected, e), e.MAC)
		if !isIntact {
			next.expected = expected
			v.findings.broken(kindEdited, e.Position, e.Session, e.Seq, e.Seq)
		}
	case e.Seq <= last.seq:
		v.findings.broken(kindMoved, e.Position, e.Session, e.Seq, e.Seq)
		return
	case seen || !v.truncated:
		v.findings.broken(kindRemoved, 0, e.Session, last.seq+1, e.Seq-1)
	}
	v.chains[e.Session] = next
}

// sessionEnds returns how many events each session says that it has.
func (v *verifier) sessionEnds(ctx context.Context) (map[store.Key]uint32, error) {
	ends, query := map[store.Key]uint32{}, store.SessionQuery{Limit: pageSize}
	for {
		page, err := v.Store.Sessions(ctx, query)
		for _, session := range page {
			ends[session.Key] = session.Events
		}
		if err != nil || len(page) < pageSize {
			return ends, err
		}
		query.After = &page[len(page)-1]
	}
}

func (v *verifier) checkEnds(ends map[store.Key]uint32) {
	for session, end := range ends {
		if last, seen := v.chains[session]; last.seq < end && (seen || !v.truncated) {
			v.findings.broken(kindRemoved, 0, session, last.seq+1, end)
		}
	}
}
