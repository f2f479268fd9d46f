package audit

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"saidwho/internal/storage/store"
)

// Report is what Verify found.
type Report struct {
	Events   int `json:"events"`
	Sessions int `json:"sessions"`
	Unsealed int `json:"unsealed"` // events that only their session's chain covers so far
	// Seal is the newest seal's anchor.
	Seal     string    `json:"seal,omitempty"`
	Problems []Problem `json:"problems"`
}

// ErrAnchor is returned for text that is not an anchor.
var ErrAnchor = errors.New("a seal is written NUMBER:DIGEST, as verification and the service's log print it")

// Verify checks the whole log against its chains, its seals and the sessions. If known is the anchor
// of an earlier seal, the log must still hold that seal.
func (l Log) Verify(ctx context.Context, known string) (Report, error) {
	var knownNumber int64
	if known != "" {
		number, digest, _ := strings.Cut(known, ":")
		knownNumber, _ = strconv.ParseInt(number, 10, 64)
		var key store.Key
		if knownNumber <= 0 || key.UnmarshalText([]byte(digest)) != nil {
			return Report{}, ErrAnchor
		}
		known = anchor(knownNumber, key)
	}
	for {
		v := verifier{Log: l, known: known, knownNumber: knownNumber, chains: map[store.Key]chain{}}
		if err := v.run(ctx); err != nil {
			return Report{}, err
		}
		v.report.Sessions, v.report.Problems = len(v.chains), v.findings.problems()
		if len(v.report.Problems) == 0 || !v.wasOvertaken(ctx) {
			return v.report, nil
		}
	}
}

type verifier struct {
	Log
	known       string
	knownNumber int64
	ledger      ledger
	truncated   bool // a session may have lost its first events to retention
	chains      map[store.Key]chain
	findings    findings
	report      Report
}

// wasOvertaken reports whether retention removed events under the reader.
func (v *verifier) wasOvertaken(ctx context.Context) bool {
	now, err := v.Log.ledger(ctx)
	return err == nil && now.Dropped != v.ledger.Dropped
}

// run reads the sessions before it settles the log, so that the log holds all that they count.
func (v *verifier) run(ctx context.Context) (err error) {
	v.ledger, err = v.Log.ledger(ctx)
	if errors.Is(err, errDamaged) {
		v.findings.badSeal(err.Error())
	} else if err != nil {
		return err
	}
	ends, err := v.sessionEnds(ctx)
	if err != nil {
		return err
	}
	extent, err := v.Store.Settle(ctx)
	if err != nil {
		return err
	}
	after := max(extent.After, v.ledger.DroppedThrough)
	v.truncated, v.report.Seal = after > 0, anchor(v.ledger.Last, v.ledger.Digest)
	if after, err = v.checkSeals(ctx, after); err != nil {
		return err
	}
	sealed := v.report.Events
	if err := v.walk(ctx, after, extent.Through, func(*store.Event) {}); err != nil {
		return err
	}
	v.report.Unsealed = v.report.Events - sealed
	v.checkEnds(ends)
	return nil
}

// checkSeals returns the last position that it has read.
func (v *verifier) checkSeals(ctx context.Context, after int64) (int64, error) {
	found, adjoins := v.knownNumber <= v.ledger.Dropped, true
	for number := v.ledger.Dropped + 1; number <= v.ledger.Last; number++ {
		s, err := v.seal(ctx, number)
		if errors.Is(err, errDamaged) {
			v.findings.badSeal(err.Error())
			adjoins = false
			continue
		} else if err != nil {
			return 0, err
		}
		found = found || anchor(number, s.Digest) == v.known
		if !adjoins { // the events of a damaged seal have only their chains
			err = v.walk(ctx, after, s.entries[0].Position-1, func(*store.Event) {})
			after, adjoins = max(after, s.entries[0].Position-1), true
		}
		if err = errors.Join(err, v.checkSeal(ctx, after, s)); err != nil {
			return 0, err
		}
		after = max(after, s.Through)
	}
	if !found {
		v.findings.badSeal(fmt.Sprintf("seal %s is not in this log: the store was rolled back or replaced", v.known))
	}
	return after, nil
}

func (v *verifier) checkSeal(ctx context.Context, after int64, s seal) error {
	listed := s.entries
	passOver := func(before int64) {
		for ; len(listed) > 0 && listed[0].Position < before; listed = listed[1:] {
			if listed[0].Position > after {
				v.findings.absent = append(v.findings.absent, listed[0])
			}
		}
	}
	err := v.walk(ctx, after, s.Through, func(e *store.Event) {
		passOver(e.Position)
		if actual := v.entryFor(e); len(listed) > 0 && listed[0] == actual {
			listed = listed[1:]
		} else {
			v.findings.unlisted = append(v.findings.unlisted, actual)
		}
	})
	passOver(s.Through + 1)
	return err
}

// walk holds each event of a stretch to its chain, and passes it on.
func (v *verifier) walk(ctx context.Context, after, through int64, each func(*store.Event)) error {
	for after < through {
		events, err := v.Store.Events(ctx, store.EventQuery{After: after, Before: through + 1, Limit: pageSize})
		if err != nil || len(events) == 0 {
			return err
		}
		for i := range events {
			v.checkChain(&events[i])
			each(&events[i])
		}
		v.report.Events += len(events)
		after = events[len(events)-1].Position
	}
	return nil
}
