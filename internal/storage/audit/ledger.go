package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"saidwho/internal/storage/store"
)

// ledger says which seals exist. Like them it is encrypted for its row, so it cannot be forged.
type ledger struct {
	Dropped, Last           int64 // the seals are numbered Dropped+1 to Last
	DroppedThrough, Through int64 // and cover these positions
	Digest                  store.Key
	Sealed                  time.Time
}

func (l Log) ledgerRow() store.Key { return l.Keys.Hash("ledger") }

// advance writes the next ledger with change, unless another process has moved it since current.
func (l Log) advance(ctx context.Context, current, next ledger, change store.Change) error {
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	change.Records = append(change.Records, l.record(l.ledgerRow(), "ledger", data))
	return l.Store.Update(ctx, l.ledgerRow(), func(tx store.Tx) (store.Change, error) {
		stored, err := l.openLedger(tx.Record(l.ledgerRow()))
		if err != nil || stored != current {
			return store.Change{}, err
		}
		return change, nil
	})
}

// ledger refuses to start afresh beside old seals, which would bless whatever was done to the log.
func (l Log) ledger(ctx context.Context) (ledger, error) {
	record, err := l.Store.Record(ctx, l.ledgerRow())
	if record != nil || err != nil {
		return l.openLedger(record, err)
	}
	seals, err := l.Store.Records(ctx, store.RecordQuery{Kind: sealKind, Limit: 1, WithoutData: true})
	if len(seals) == 0 || err != nil {
		return ledger{}, err
	}
	record, err = l.Store.Record(ctx, l.ledgerRow()) // the first seal may just have been made
	if record == nil && err == nil {
		err = damagedLedger()
	}
	return l.openLedger(record, err)
}

func (l Log) openLedger(record *store.Record, err error) (ledger, error) {
	if record == nil || err != nil {
		return ledger{}, err
	}
	data, err := l.Keys.Open(record.Key, record.Data)
	if err != nil {
		return ledger{}, damagedLedger()
	}
	var current ledger
	err = json.Unmarshal(data, &current)
	return current, err
}

func damagedLedger() error { return fmt.Errorf("the list of seals %w", errDamaged) }
