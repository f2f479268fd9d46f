package audit

import (
	"context"
	"time"

	"saidwho/internal/storage/store"
)

const historyNote = "history"

// HistoryPeriod is how long the history keeps a call. It is zero if the history is off.
func (l Log) HistoryPeriod(ctx context.Context) (time.Duration, error) {
	if off, err := l.Store.Record(ctx, store.HistoryOff()); off != nil || err != nil {
		return 0, err
	}
	data, err := l.settings().Get(ctx, historyNote)
	if data == nil {
		return 30 * store.Day, err
	}
	return time.ParseDuration(string(data))
}

// KeepHistory changes that period.
func (l Log) KeepHistory(ctx context.Context, period time.Duration) error {
	off := store.HistoryOff()
	change := store.Change{Records: []store.Record{{Key: off, Kind: "history_off", Created: time.Now()}}}
	if period > 0 {
		if err := l.settings().Put(ctx, historyNote, []byte(period.String())); err != nil {
			return err
		}
		change = store.Change{Delete: []store.Key{off}}
	}
	return l.Store.Update(ctx, off, func(store.Tx) (store.Change, error) { return change, nil })
}
