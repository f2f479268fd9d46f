package sqlstore

import (
	"context"
	"fmt"
	"time"

	"saidwho/internal/storage/store"
)

const (
	span = 1024 // positions in a slot of the counts that index the log

	// Names are cut where they are counted, since PostgreSQL limits the size of a key.
	labelLength  = 160
	labelColumns = `substr(tenant, 1, 160) AS tenant, type, substr(action, 1, 160) AS action, decision,
		substr(rule, 1, 160) AS rule, observed`

	// Days are also counted without actions and rules, under this step: a few rows each, not a thousand.
	namelessDay     = -int64(store.Day / time.Microsecond)
	namelessColumns = `substr(tenant, 1, 160), type, CAST('' AS TEXT), decision, CAST('' AS TEXT), observed`
)

func label(text string) string { return fmt.Sprintf("%.*s", labelLength, escape(text)) }

func selectCounted(into *int64) Statement { return statement(`SELECT through FROM counted`).into(into) }

// Counts implements store.Store. One statement reads the counts and the events that they do not
// cover yet, so no event is missed or counted twice.
func (s *Store) Counts(ctx context.Context, q store.CountQuery) (found []store.Count, err error) {
	step, since, until := q.Bounds()
	var c store.Count
	var slot int64
	micros := step.Microseconds()
	stored, groups, targets := micros, "type, decision, observed", []any{&c.Type, &c.Decision, &c.Observed}
	if !q.WithoutNames {
		groups, targets = "action, rule, "+groups, append([]any{&c.Action, &c.Rule}, targets...)
	} else if step == store.Day {
		stored = namelessDay
	}
	if !q.WithoutStart {
		groups, targets = "slot, "+groups, append([]any{&slot}, targets...)
	}
	query := statement(`SELECT `+groups+`, CAST(sum(events) AS BIGINT) FROM (
			SELECT slot, tenant, type, action, decision, rule, observed, events FROM counts WHERE step = $1
			UNION ALL SELECT time / $2, `+labelColumns+`, 1 FROM events WHERE position > (SELECT through FROM counted)
		) AS sums WHERE slot >= $3 AND slot < $4`, stored, micros, since.UnixMicro()/micros, deadline(until)/micros)
	query.matchEvents(store.EventQuery{Tenant: q.Tenant, Type: q.Type, Decision: q.Decision}, label)
	query.add("GROUP BY " + groups)
	targets = append(targets, &c.Events)
	err = s.read(ctx, query.each(func(row Row) error {
		err := row.Scan(targets...)
		if !q.WithoutStart {
			c.Start = timeOf(slot * micros)
		}
		unescape(&c.Type, &c.Action, &c.Decision, &c.Rule)
		found = append(found, c)
		return err
	}))
	return found, err
}

// Settle implements store.Store.
func (s *Store) Settle(ctx context.Context) (extent store.Extent, err error) {
	var counted int64
	err = s.write(ctx, func(t Transaction) ([]Statement, error) {
		var queries []Statement
		if s.dialect.Settling != "" {
			queries = append(queries, statement(s.dialect.Settling))
		}
		last := statement(`SELECT coalesce(max(position), 0) FROM events`).into(&extent.Through)
		return nil, t.Read(append(queries, last, selectCounted(&counted))...)
	})
	for err == nil && counted < extent.Through {
		counted, err = s.countSpan(ctx, extent.Through)
	}
	return extent, err
}

// countSpan adds the next span of events to the counts, and returns how far they now reach.
func (s *Store) countSpan(ctx context.Context, settled int64) (through int64, err error) {
	err = s.write(ctx, func(t Transaction) ([]Statement, error) {
		lockUpkeep(t)
		var after int64
		if err := t.Read(selectCounted(&after)); err != nil {
			return nil, err
		}
		through = max(after, min(after+span, settled))
		return []Statement{
			addCounts("position", labelColumns, span, after, through),
			addCounts("time", labelColumns, store.Hour.Microseconds(), after, through),
			addCounts("time", labelColumns, store.Day.Microseconds(), after, through),
			addCounts("time", namelessColumns, namelessDay, after, through),
			statement(`INSERT INTO session_events SELECT session, position FROM events WHERE position > $1 AND position <= $2
				ORDER BY session, position ON CONFLICT DO NOTHING`, after, through),
			statement(`UPDATE counted SET through = $1`, through),
		}, nil
	})
	return through, err
}

func addCounts(column, labels string, step, after, through int64) Statement {
	return statement(`INSERT INTO counts
		SELECT CAST($1 AS BIGINT), `+column+` / abs(CAST($1 AS BIGINT)), `+labels+`, count(*), min(time), max(time)
		FROM events WHERE position > $2 AND position <= $3 GROUP BY 2, 3, 4, 5, 6, 7, 8
		ON CONFLICT (step, slot, tenant, type, action, decision, rule, observed) DO UPDATE SET
		events = counts.events + excluded.events,
		earliest = CASE WHEN excluded.earliest < counts.earliest THEN excluded.earliest ELSE counts.earliest END,
		latest = CASE WHEN excluded.latest > counts.latest THEN excluded.latest ELSE counts.latest END`, step, after, through)
}
