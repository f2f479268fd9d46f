package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	memoryEvents      = 1 << 14 // older ones are dropped
	memorySessionIdle = 24 * time.Hour
)

// ErrClosed is returned by a store after Close.
var ErrClosed = errors.New("the store is closed")

// Memory is a Store for one process. Its zero value is ready.
type Memory struct {
	mu       sync.Mutex
	closed   bool
	sessions map[Key]*memorySession
	records  map[Key]Record
	bits     map[Key]uint64
	events   []Event // a ring
	position int64
	history  memoryHistory
	sweepAt  int // the number of sessions and records at which expired ones are next dropped
}

type memorySession struct {
	state *Session
	facts map[Key]Fact
}

func (m *Memory) locked(ctx context.Context, fn func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return ErrClosed
	}
	if m.sessions == nil {
		m.sessions, m.records, m.bits = map[Key]*memorySession{}, map[Key]Record{}, map[Key]uint64{}
	}
	return fn()
}

// Update implements Store.
func (m *Memory) Update(ctx context.Context, key Key, fn func(Tx) (Change, error)) error {
	return m.locked(ctx, func() error {
		session := m.sessions[key]
		if session == nil {
			session = &memorySession{facts: map[Key]Fact{}}
		}
		change, err := fn(memoryTx{m, session})
		if err != nil {
			return err
		}
		if change.Session != nil {
			session.state, m.sessions[key] = change.Session, session
		}
		maps.Copy(session.facts, change.Facts)
		for key, bits := range change.Bits {
			m.bits[key] |= bits
		}
		for _, r := range change.Records {
			m.records[r.Key] = r
		}
		for _, key := range change.Delete {
			delete(m.records, key)
		}
		for _, e := range change.Events {
			m.log(e)
		}
		if _, isOff := m.records[HistoryOff()]; !isOff {
			for _, e := range change.History {
				m.history.add(e)
			}
		}
		m.sweep()
		return nil
	})
}

func (m *Memory) log(e Event) {
	slot := int(m.position % memoryEvents)
	m.position++
	e.Position = m.position
	if slot == len(m.events) {
		m.events = append(m.events, e)
	} else {
		m.events[slot] = e
	}
}

// sweep runs each time the store has doubled, so its cost per write is constant.
func (m *Memory) sweep() {
	if len(m.sessions)+len(m.records) < m.sweepAt {
		return
	}
	now := time.Now()
	m.drop(now, now.Add(-memorySessionIdle))
	m.sweepAt = 2*(len(m.sessions)+len(m.records)) + 64
}

// Record implements Store.
func (m *Memory) Record(ctx context.Context, key Key) (r *Record, err error) {
	err = m.locked(ctx, func() error {
		r = m.record(key)
		return nil
	})
	return r, err
}

func (m *Memory) record(key Key) *Record {
	if r, ok := m.records[key]; ok && !r.Expired(time.Now()) {
		found := r // only a hit allocates
		return &found
	}
	return nil
}

// Records implements Store.
func (m *Memory) Records(ctx context.Context, q RecordQuery) (found []Record, err error) {
	err = m.locked(ctx, func() error {
		now := time.Now()
		for _, r := range m.records {
			if r.Kind == q.Kind && matches(q.Tenant, r.Tenant) && matches(q.State, r.State) && !r.Expired(now) {
				if q.WithoutData {
					r.Data = nil
				}
				found = append(found, r)
			}
		}
		return nil
	})
	slices.SortFunc(found, func(a, b Record) int {
		return cmp.Or(a.Created.Compare(b.Created), slices.Compare(a.Key[:], b.Key[:]))
	})
	return limited(found, q.Limit), err
}

// limited takes a limit of zero as none.
func limited[T any](list []T, limit int) []T {
	return list[:min(len(list), cmp.Or(limit, len(list)))]
}

// Events implements Store.
func (m *Memory) Events(ctx context.Context, q EventQuery) (found []Event, err error) {
	err = m.locked(ctx, func() error {
		kept := int64(len(m.events))
		for i := int64(0); i < kept && (q.Limit == 0 || len(found) < q.Limit); i++ {
			slot := m.position - kept + i
			if q.NewestFirst {
				slot = m.position - 1 - i
			}
			if e := &m.events[slot%memoryEvents]; q.matches(e) {
				found = append(found, *e)
			}
		}
		return nil
	})
	return found, err
}

// Close implements Store.
func (m *Memory) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed, m.sessions, m.records, m.bits, m.events = true, nil, nil, nil, nil
	m.history = memoryHistory{}
	return nil
}

// memoryTx needs no locks of its own: Update holds the only one.
type memoryTx struct {
	store   *Memory
	session *memorySession
}

func (tx memoryTx) Session() *Session               { return tx.session.state }
func (tx memoryTx) Record(key Key) (*Record, error) { return tx.store.record(key), nil }
func (tx memoryTx) Bits(key Key) (uint64, error)    { return tx.store.bits[key], nil }
func (tx memoryTx) Lock(Key) error                  { return nil }

func (tx memoryTx) Fact(key Key) Fact { return tx.session.facts[key] }

func (tx memoryTx) Facts(keys []Key) ([]Fact, error) {
	facts := make([]Fact, len(keys))
	for i, key := range keys {
		facts[i] = tx.session.facts[key]
	}
	return facts, nil
}
