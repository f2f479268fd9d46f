package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// Sessions implements Store.
func (m *Memory) Sessions(ctx context.Context, q SessionQuery) (found []SessionEntry, err error) {
	err = m.locked(ctx, func() error {
		for key, s := range m.sessions {
			entry := SessionEntry{key, *s.state}
			isPastCursor := q.After == nil || newestFirst(*q.After, entry) < 0
			if isPastCursor && matches(q.Tenant, entry.Tenant) && matches(q.Key, key) {
				found = append(found, entry)
			}
		}
		return nil
	})
	slices.SortFunc(found, newestFirst)
	return limited(found, q.Limit), err
}

func newestFirst(a, b SessionEntry) int {
	return cmp.Or(b.Updated.Compare(a.Updated), slices.Compare(b.Key[:], a.Key[:]))
}

// Counts implements Store.
func (m *Memory) Counts(ctx context.Context, q CountQuery) ([]Count, error) {
	step, since, until := q.Bounds()
	events, err := m.Events(ctx, EventQuery{Tenant: q.Tenant, Type: q.Type, Decision: q.Decision, Since: since, Until: until})
	sums := map[Count]int64{}
	for _, e := range events {
		count := Count{Type: e.Type, Decision: e.Decision, Observed: e.Observed}
		if !q.WithoutNames {
			count.Action, count.Rule = e.Action, e.Rule
		}
		if !q.WithoutStart {
			count.Start = e.Time.UTC().Truncate(step)
		}
		sums[count]++
	}
	var counts []Count
	for count, sum := range sums {
		count.Events = sum
		counts = append(counts, count)
	}
	return counts, err
}

// Settle implements Store.
func (m *Memory) Settle(ctx context.Context) (extent Extent, err error) {
	err = m.locked(ctx, func() error {
		extent = Extent{m.position - int64(len(m.events)), m.position}
		return nil
	})
	return extent, err
}

// Expire implements Store.
func (m *Memory) Expire(ctx context.Context, e Expiry) error {
	return m.locked(ctx, func() error {
		m.drop(time.Now(), e.SessionsBefore)
		m.history.expire(e.HistoryBefore)
		for i := range m.events {
			if m.events[i].Position <= e.EventsThrough {
				m.events[i] = Event{} // no query matches position 0
			}
		}
		return nil
	})
}

// ClearBits implements Store.
func (m *Memory) ClearBits(ctx context.Context, chosen func(Key) bool) error {
	return m.locked(ctx, func() error {
		maps.DeleteFunc(m.bits, func(key Key, _ uint64) bool { return chosen(key) })
		return nil
	})
}

func (m *Memory) drop(now, sessionsBefore time.Time) {
	maps.DeleteFunc(m.records, func(_ Key, r Record) bool { return r.Expired(now) })
	maps.DeleteFunc(m.sessions, func(_ Key, s *memorySession) bool { return s.state.Updated.Before(sessionsBefore) })
}
