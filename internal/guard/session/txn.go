package session

import (
	"crypto/rand"
	"slices"
	"time"

	"saidwho/internal/base/version"
	"saidwho/internal/core/provenance"
	"saidwho/internal/storage/audit"
	"saidwho/internal/storage/store"
)

// Txn is one locked look at a session, and what is to be committed. A failed read is kept in Err,
// and then nothing is committed.
type Txn struct {
	provenance.Ledger
	Key store.Key

	state      store.Session // what Ledger.Session points to
	isNew      bool
	firstMarks store.Marks
	firstFacts int
	logged     store.Marks // those that stood at the last event
	events     []store.Event
	entries    []store.Entry
	deleted    []store.Key
}

// begin reads the session. One whose state is gone may have read anything, so it comes back tainted and private.
func begin(h *Handle, tx store.Tx) *Txn {
	t := &Txn{Key: h.Key, isNew: tx.Session() == nil}
	if t.isNew {
		t.state = store.Session{Tenant: h.Tenant, Marks: store.Tainted | store.Private}
	} else {
		t.state = *tx.Session()
		t.logged = t.state.Marks
	}
	t.firstMarks, t.firstFacts = t.state.Marks, t.state.Facts
	now := time.Now().UTC().Truncate(time.Microsecond)
	t.Ledger = provenance.Ledger{Tx: tx, Session: &t.state, Keys: h.Keys, Salt: h.salt, Now: now}
	t.Near, _ = tx.(store.NearTx)
	return t
}

// touchEvery is how often a session that is only read is stored anyway, so that it does not expire.
const touchEvery = time.Hour

func (t *Txn) change() store.Change {
	change := store.Change{
		Facts: t.Changed, Bits: t.Bits, Records: t.Records, Delete: append(t.deleted, t.Unclear...), Events: t.events,
		History: t.entries,
	}
	changed := len(t.events) > 0 || len(t.Changed) > 0 || t.state.Marks != t.logged
	if changed || t.Now.Sub(t.state.Updated) > touchEvery {
		state := t.state // a copy, so that a store in memory does not keep the whole Txn alive
		state.Updated, change.Session = t.Now, &state
	}
	return change
}

// RollBack drops the facts, records and marks that have been staged.
func (t *Txn) RollBack() {
	t.Changed, t.Bits, t.Records, t.Unclear = nil, nil, nil, nil
	t.state.Marks, t.state.Facts = t.firstMarks, t.firstFacts
}

// NextEvent is the Seq that the next Log will give.
func (t *Txn) NextEvent() uint32 { return t.state.Events + 1 }

// Log appends an event to the session's chain, and names in it the marks that are new since the last one.
func (t *Txn) Log(event store.Event) {
	t.events = append(t.events, event)
	e := &t.events[len(t.events)-1]
	e.Tenant, e.Session, e.Seq = t.state.Tenant, t.Key, t.NextEvent()
	e.Time, e.Version = t.Now, version.Version
	e.Marks = markNames(t.state.Marks &^ t.logged)
	e.MAC = audit.MAC(t.Keys, t.state.Head, e)
	t.state.Events, t.state.Head = e.Seq, e.MAC
	t.logged = t.state.Marks
}

// AddToHistory stages an entry about this session.
func (t *Txn) AddToHistory(e store.Entry) {
	e.Time, e.Tenant, e.Session = t.Now, t.state.Tenant, t.Key
	t.entries = append(t.entries, e)
}

// NotYetLogged has the next event name marks that an earlier transaction stored without one.
func (t *Txn) NotYetLogged(marks store.Marks) { t.logged &^= marks }

func markNames(marks store.Marks) (names []string) {
	for i, name := range [...]string{"tainted", "private", "restricted", "crowded", "full"} {
		if marks.Has(1 << i) {
			names = append(names, name)
		}
	}
	return names
}

// Get reads a record as this transaction has left it, or nil.
func (t *Txn) Get(key store.Key) (r *store.Record) {
	if i := slices.IndexFunc(t.Records, func(r store.Record) bool { return r.Key == key }); i >= 0 {
		return new(t.Records[i])
	}
	if t.Err == nil {
		r, t.Err = t.Tx.Record(key)
	}
	return r
}

// Put writes a record of this session's.
func (t *Txn) Put(r store.Record) {
	if r.Created.IsZero() {
		r.Tenant, r.Session, r.Created = t.state.Tenant, t.Key, t.Now
	}
	t.Records = append(slices.DeleteFunc(t.Records, func(old store.Record) bool { return old.Key == r.Key }), r)
}

// Delete removes a stored record.
func (t *Txn) Delete(key store.Key) { t.deleted = append(t.deleted, key) }

// RandomKey names a record that nobody can guess.
func RandomKey() (key store.Key) {
	_, _ = rand.Read(key[:]) // it never fails
	return key
}
