package saidwho

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"saidwho/internal/storage/store"
	"saidwho/scan"
)

// Quarantined is a text that was withheld from the model.
type Quarantined struct {
	ID       string    `json:"id"`
	Tenant   string    `json:"tenant,omitempty"`
	Session  string    `json:"session"` // its Ref
	Released bool      `json:"released"`
	Created  time.Time `json:"created"`
	Expires  time.Time `json:"expires"`

	Tool     string      `json:"tool,omitempty"`
	Source   Source      `json:"source"`
	Findings scan.Result `json:"findings"` // with spans in code points only
	Text     string      `json:"text,omitempty"`
}

// quarantined reads a record: a line of JSON, and then the text byte for byte.
func (a *Admin) quarantined(r store.Record) (q Quarantined, err error) {
	data, err := a.keys.Open(r.Key, r.Data)
	if err != nil {
		return q, err
	}
	header, text, _ := bytes.Cut(data, []byte("\n"))
	err = json.Unmarshal(header, &q)
	q.ID, q.Tenant, q.Session = r.Key.String(), r.Tenant, r.Session.String()
	q.Created, q.Expires = r.Created, r.Expires
	q.Released, q.Text = r.State == stateReleased, string(text)
	return q, err
}

// Quarantine lists a page of the texts that are held, without their Text.
func (a *Admin) Quarantine(ctx context.Context, p Page) (List[Quarantined], error) {
	return list(ctx, a, kindQuarantine, stateHeld, p, func(r store.Record) (Quarantined, error) {
		q, err := a.quarantined(r)
		q.Text = ""
		return q, err
	})
}

// Quarantined reads one, with its Text.
func (a *Admin) Quarantined(ctx context.Context, id string) (Quarantined, error) {
	record, err := a.find(ctx, kindQuarantine, id)
	if err != nil {
		return Quarantined{}, err
	}
	return a.quarantined(*record)
}

// Release returns the text, and lets it through, with a warning, when its session screens it again.
// It stays untrusted.
func (a *Admin) Release(ctx context.Context, id, by string) (q Quarantined, err error) {
	err = a.change(ctx, kindQuarantine, id, func(t *txn, record store.Record) (err error) {
		if record.State != stateReleased {
			record.State = stateReleased
			t.put(record)
			t.log(store.Event{Type: store.EventReleased, Subject: record.Key.String(), By: by})
		}
		q, err = a.quarantined(record)
		return err
	})
	return q, err
}

// Delete removes the text for good.
func (a *Admin) Delete(ctx context.Context, id, by string) error {
	return a.change(ctx, kindQuarantine, id, func(t *txn, record store.Record) error {
		t.deleted = append(t.deleted, record.Key)
		t.log(store.Event{Type: store.EventDiscarded, Subject: record.Key.String(), By: by})
		return nil
	})
}
