package saidwho

import (
	"cmp"
	"context"
	"slices"
	"time"

	"saidwho/internal/base/version"
	"saidwho/internal/core/provenance"
	"saidwho/internal/storage/audit"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// state is what a Guard and an Admin share.
type state struct {
	store store.Store
	keys  *keyring.Keys
}

// txn is one locked look at a session, and what is to be committed.
type txn struct {
	provenance.Ledger
	key     store.Key
	session store.Session
	events  []store.Event
	deleted []store.Key
	// logged are the marks that stood before the last event, and isNew says that there was no session.
	logged store.Marks
	isNew  bool
}

// touchEvery is how often a session that is only read is stored anyway, so that it does not expire.
const touchEvery = time.Hour

// update runs fn on a session and commits what it did. A session whose state is gone has read who
// knows what, so it comes back tainted and private.
func (s state) update(ctx context.Context, key store.Key, tenant string, salt provenance.Salt, fn func(*txn) error) error {
	return s.store.Update(ctx, key, func(tx store.Tx) (change store.Change, err error) {
		defer failClosed(&err)
		t := &txn{key: key, session: store.Session{Tenant: tenant, Marks: store.Tainted | store.Private}, isNew: tx.Session() == nil}
		if !t.isNew {
			t.session = *tx.Session()
			t.logged = t.session.Marks
		}
		t.Ledger = provenance.Ledger{Tx: tx, Session: &t.session, Keys: s.keys, Salt: salt, Now: time.Now().UTC().Truncate(time.Microsecond)}
		if err := fn(t); err != nil || t.Err != nil {
			return change, cmp.Or(t.Err, err)
		}
		change = store.Change{Facts: t.Changed, Bits: t.Bits, Records: t.Records, Delete: append(t.deleted, t.Unclear...), Events: t.events}
		changed := len(t.events) > 0 || len(t.Changed) > 0 || t.session.Marks != t.logged
		if changed || t.Now.Sub(t.session.Updated) > touchEvery {
			session := t.session // a copy, so that a store in memory does not keep the whole txn alive
			session.Updated, change.Session = t.Now, &session
		}
		return change, nil
	})
}

// nextEvent is the Seq that the next log will give.
func (t *txn) nextEvent() uint32 { return t.session.Events + 1 }

// log appends an event to the session's chain.
func (t *txn) log(e store.Event) {
	e.Tenant, e.Session, e.Seq = t.session.Tenant, t.key, t.nextEvent()
	e.Time, e.Version = t.Now, version.Version
	e.Marks = append(e.Marks, markNames(t.session.Marks&^t.logged)...)
	e.MAC = audit.MAC(t.Keys, t.session.Head, &e)
	t.session.Events, t.session.Head = e.Seq, e.MAC
	t.logged = t.session.Marks
	t.events = append(t.events, e)
}

func markNames(marks store.Marks) (names []string) {
	for i, name := range [...]string{"tainted", "private", "restricted", "crowded", "full"} {
		if marks.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// record reads a record as this transaction has left it. A failure is kept in Err.
func (t *txn) record(key store.Key) (r *store.Record) {
	if i := slices.IndexFunc(t.Records, func(r store.Record) bool { return r.Key == key }); i >= 0 {
		return new(t.Records[i])
	}
	if t.Err == nil {
		r, t.Err = t.Tx.Record(key)
	}
	return r
}

// put writes a record of this session's.
func (t *txn) put(r store.Record) {
	if r.Created.IsZero() {
		r.Tenant, r.Session, r.Created = t.session.Tenant, t.key, t.Now
	}
	t.Records = append(slices.DeleteFunc(t.Records, func(old store.Record) bool { return old.Key == r.Key }), r)
}

// rollBack drops the facts and records that have been staged, and puts back the marks and the count of facts.
func (t *txn) rollBack(marks store.Marks, facts int) {
	t.Changed, t.Bits, t.Records, t.Unclear = nil, nil, nil, nil
	t.session.Marks, t.session.Facts = marks, facts
}
