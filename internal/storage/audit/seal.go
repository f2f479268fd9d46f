// Package audit makes the log tamper-evident and applies retention.
//
// Each session's events form a chain of MACs. A chain cannot show that its end, or all of it, was
// removed, nor how sessions interleave; so at intervals a seal lists every new event.
package audit

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"time"

	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

const (
	sealKind = "seal"
	pageSize = 2048 // events in one read, and at most in one seal
)

// Log is the audit log in a store.
type Log struct {
	Store store.Store
	Keys  *keyring.Keys
}

// seal is stored as its header and then its entries.
type seal struct {
	sealHeader
	entries []entry
}

type sealHeader struct {
	Through int64
	Latest  int64     // the time of its newest event, in seconds
	Digest  store.Key // of the entries and the seal before
}

type entry struct {
	Position int64
	Session  store.Key
	Seq      uint32
	Sum      [8]byte
}

// anchor names a seal and, through its digest, the whole log up to it.
func anchor(number int64, digest store.Key) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf("%d:%s", number, digest)
}

func (l Log) sealRow(number int64) store.Key {
	return l.Keys.Hash(sealKind, strconv.FormatInt(number, 10))
}

// entryFor covers the event's content too, which the chain cannot once retention has taken the
// event before it.
func (l Log) entryFor(e *store.Event) entry {
	return entry{e.Position, e.Session, e.Seq, [8]byte(MAC(l.Keys, e.MAC, e))}
}

// Seal seals the events that no seal lists yet. It returns the newest seal's anchor, which is
// worth keeping outside the store, and empty if there is none.
func (l Log) Seal(ctx context.Context) (string, error) {
	settled, err := l.Store.Settle(ctx)
	if err != nil {
		return "", err
	}
	for {
		current, err := l.ledger(ctx)
		newest := anchor(current.Last, current.Digest)
		if err != nil || current.Through >= settled.Through {
			return newest, err
		}
		events, err := l.Store.Events(ctx, store.EventQuery{After: current.Through, Before: settled.Through + 1, Limit: pageSize})
		if err != nil || len(events) == 0 {
			return newest, err
		}
		if err := l.addSeal(ctx, current, events); err != nil {
			return "", err
		}
	}
}

func (l Log) addSeal(ctx context.Context, current ledger, events []store.Event) error {
	header, entries := sealHeader{Through: events[len(events)-1].Position}, make([]entry, len(events))
	for i := range events {
		entries[i] = l.entryFor(&events[i])
		header.Latest = max(header.Latest, events[i].Time.Unix())
	}
	list := encode(entries)
	header.Digest = l.Keys.Hash("seal digest", string(current.Digest[:]), string(list))
	next := current
	next.Last, next.Through, next.Digest, next.Sealed = current.Last+1, header.Through, header.Digest, time.Now().UTC()
	added := l.record(l.sealRow(next.Last), sealKind, append(encode(header), list...))
	return l.advance(ctx, current, next, store.Change{Records: []store.Record{added}})
}

func (l Log) record(row store.Key, kind string, data []byte) store.Record {
	return store.Record{Key: row, Kind: kind, Created: time.Now(), Data: l.Keys.Seal(row, data)}
}

// errDamaged marks a ledger or seal that someone without the key has changed.
var errDamaged = errors.New("was edited or removed")

func (l Log) seal(ctx context.Context, number int64) (s seal, err error) {
	record, err := l.Store.Record(ctx, l.sealRow(number))
	if err != nil {
		return s, err
	}
	var data []byte
	if record != nil {
		data, _ = l.Keys.Open(record.Key, record.Data)
	}
	headerSize, err := binary.Decode(data, binary.LittleEndian, &s.sealHeader)
	if err != nil {
		return s, fmt.Errorf("seal %d %w", number, errDamaged)
	}
	s.entries = make([]entry, (len(data)-headerSize)/binary.Size(entry{}))
	_, err = binary.Decode(data[headerSize:], binary.LittleEndian, s.entries)
	return s, err
}

func encode(fixedSize any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, fixedSize)
	return data
}
