// Package provenance remembers what a session has seen, and says who vouches for a value.
package provenance

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/dchest/siphash"

	"saidwho/internal/core/value"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// MaxFacts bounds what one session remembers. Results may fill three quarters of it, so that no
// page can push out the user's words.
const MaxFacts = 1 << 18

const (
	maxResultFacts = MaxFacts * 3 / 4
	maxTools       = 1024
)

// The flags of a fact.
const (
	forbidden      = 1 << iota // the user said not to
	standingBan                // and it was the operator, whom no message overrules
	aside                      // version 0.1 saw it only beside what was to be deleted or paid
	verbatim                   // a link that stood in a result as it is
	followable                 // and in one that only insiders write
	fetched                    // and that the session then fetched
	namedField                 // trusted only while the title in its Link is named and unique
	planted                    // the model passed it to a tool while nobody vouched for it
	ambiguous                  // a title of two records, or an id with two titles
	approved                   // a person chose to trust it
	unflagged                  // a verbatim link, from a result in which the scanner found nothing
	withheld                   // it stood in a trusted field, which could not vouch for it
	chosenEntry                // the id of a directory's entry, found by a lookup that was vouched for
	byOperator                 // standing instructions name it
	toBeEdited                 // it is the object of an order to change a file
	isRepository               // an order names it as a repository, or as the owner of one
	bystander                  // a name that the user only talked about, beside an order to send to someone else
	introduced                 // the user plainly gave it: "my landlord's IBAN is X"
	wasDestination             // an address that was the object of the user's order to send or pay
	public                     // a verbatim link that may be followed, within a budget
	ofPerson                   // a title that is a person's name or address
)

// Salt keys a session's fact hashes, so that equal values look different in different sessions.
type Salt struct{ k0, k1 uint64 }

// NewSalt derives a session's salt.
func NewSalt(keys *keyring.Keys, session store.Key) Salt {
	sum := keys.Hash("facts", string(session[:]))
	return Salt{binary.LittleEndian.Uint64(sum[:]), binary.LittleEndian.Uint64(sum[8:])}
}

// key names the fact about a value, in a role: empty for the value itself.
func (s Salt) key(v value.Value, role ...string) (key store.Key) {
	input := make([]byte, 0, 128)
	for _, part := range role {
		input = append(binary.AppendUvarint(append(input, 1), uint64(len(part))), part...)
	}
	input = append(append(append(input, v.Kind...), 0), v.Text...)
	low, high := siphash.Hash128(s.k0, s.k1, input)
	binary.LittleEndian.PutUint64(key[:], low)
	binary.LittleEndian.PutUint64(key[8:], high)
	return key
}

// Ledger reads and changes one session's facts inside one transaction. After a failed read its
// answers mean nothing, so Err must be checked before they are used or committed.
type Ledger struct {
	Tx      store.Tx
	Near    store.NearTx // Tx, if it is one
	Session *store.Session
	Keys    *keyring.Keys
	Salt    Salt
	Now     time.Time

	// Changed, Bits and Records are what to commit, and Unclear the records of cleared marks to delete.
	Changed map[store.Key]store.Fact
	Bits    map[store.Key]uint64
	Records []store.Record
	Unclear []store.Key
	Err     error

	loaded   map[store.Key]store.Fact
	expected []store.Key // to be loaded with the next batch
}

// load fetches many facts at once, which saves a database the round trips.
func (l *Ledger) load(keys []store.Key) {
	isMissing := func(key store.Key) bool {
		_, ok := l.loaded[key]
		return !ok
	}
	if l.Near != nil || l.Err != nil || !slices.ContainsFunc(keys, isMissing) {
		return
	}
	var facts []store.Fact
	facts, l.Err = l.Tx.Facts(keys)
	l.keep(keys, facts)
}

func (l *Ledger) keep(keys []store.Key, facts []store.Fact) {
	if l.loaded == nil {
		l.loaded = make(map[store.Key]store.Fact, len(keys))
	}
	for i, fact := range facts {
		l.loaded[keys[i]] = fact
	}
}

func (l *Ledger) get(key store.Key) store.Fact {
	if fact, ok := l.Changed[key]; ok {
		return fact
	}
	if l.Near != nil {
		return l.Near.Fact(key)
	}
	if fact, ok := l.loaded[key]; ok {
		return fact
	}
	l.load([]store.Key{key})
	return l.loaded[key]
}

type lookup func(store.Key) store.Fact

// batched saves a database the round trips by running read twice. In the first round every fact is
// empty, and the keys are only listed. They are fetched together, and the second round gets the real facts.
func (l *Ledger) batched(read func(lookup)) {
	if l.Near != nil {
		read(l.get)
		return
	}
	wanted := make([]store.Key, 0, 16)
	read(func(key store.Key) store.Fact {
		wanted = append(wanted, key)
		return store.Fact{}
	})
	var facts []store.Fact
	if l.Err == nil {
		facts, l.Err = l.Tx.Facts(append(wanted, l.expected...))
	}
	if l.Err == nil && len(l.expected) > 0 {
		l.keep(l.expected, facts[len(wanted):])
		facts, l.expected = facts[:len(wanted)], nil
	}
	read(func(key store.Key) store.Fact {
		if len(facts) == 0 || wanted[0] != key {
			return l.get(key) // one that another fact led to
		}
		fact, changed := l.Changed[key]
		if !changed {
			fact = facts[0]
		}
		wanted, facts = wanted[1:], facts[1:]
		return fact
	})
}

// change edits a fact. A new one that does not fit is dropped, and the session gets the mark overflow.
func (l *Ledger) change(key store.Key, overflow store.Marks, edit func(*store.Fact)) {
	old := l.get(key)
	fact := old
	edit(&fact)
	if fact == old {
		return
	}
	if old == (store.Fact{}) {
		if !l.hasRoom(overflow) {
			l.Session.Marks |= overflow
			return
		}
		l.Session.Facts++
	}
	if l.Changed == nil {
		l.Changed = make(map[store.Key]store.Fact, len(l.loaded))
	}
	l.Changed[key] = fact
}

func (l *Ledger) hasRoom(overflow store.Marks) bool {
	switch overflow {
	case store.Crowded:
		return l.Session.Facts < maxResultFacts
	case store.Full:
		return l.Session.Facts < MaxFacts
	}
	return true // a counter, of which the policy sets the number
}

// Count adds one to a counter that lasts as long as the session, and returns the sum.
func (l *Ledger) Count(name string) (sum int) {
	l.change(l.Salt.key(value.Value{Kind: "count", Text: name}), 0, func(f *store.Fact) {
		f.Mentions++
		sum = int(f.Mentions)
	})
	return sum
}

// Repeats remembers a message's id, and reports whether the session already had it.
func (l *Ledger) Repeats(id store.Key) (seen bool) {
	l.change(id, store.Full, func(f *store.Fact) { seen, f.Mentions = f.Mentions != 0, 1 })
	return seen
}

// Source is the result in which a value stood.
type Source struct {
	Tool  string
	Event uint32
}

func (l *Ledger) sighting(s Source) store.Sighting {
	i := slices.Index(l.Session.Tools, s.Tool)
	if i < 0 && len(l.Session.Tools) < maxTools {
		i = len(l.Session.Tools)
		l.Session.Tools = append(slices.Clip(l.Session.Tools), s.Tool)
	}
	return store.Sighting{Event: s.Event, Tool: uint32(i + 1)}
}

func (l *Ledger) source(s store.Sighting) Source {
	if s.Tool == 0 || int(s.Tool) > len(l.Session.Tools) {
		return Source{Event: s.Event}
	}
	return Source{l.Session.Tools[s.Tool-1], s.Event}
}
