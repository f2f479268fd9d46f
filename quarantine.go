package saidwho

import (
	"context"
	"time"

	"saidwho/internal/guard/delivery"
	"saidwho/internal/guard/session"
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

func (a *Admin) quarantined(r store.Record) (Quarantined, error) {
	held, text, err := delivery.ReadHeld(a.keys, r)
	return Quarantined{
		ID: r.Key.String(), Tenant: r.Tenant, Session: r.Session.String(), Created: r.Created, Expires: r.Expires,
		Released: r.State == delivery.Released, Tool: held.Tool, Source: Source(held.Source), Findings: held.Findings, Text: text,
	}, err
}

// Quarantine lists a page of the texts that are held, without their Text.
func (a *Admin) Quarantine(ctx context.Context, p Page) (List[Quarantined], error) {
	return list(ctx, a, delivery.Kind, delivery.Held, p, func(r store.Record) (Quarantined, error) {
		q, err := a.quarantined(r)
		q.Text = ""
		return q, err
	})
}

// Quarantined reads one, with its Text.
func (a *Admin) Quarantined(ctx context.Context, id string) (Quarantined, error) {
	record, err := a.find(ctx, delivery.Kind, id)
	if err != nil {
		return Quarantined{}, err
	}
	return a.quarantined(*record)
}

// Release returns the text, and lets it through, with a warning, when its session screens it again.
// It stays untrusted.
func (a *Admin) Release(ctx context.Context, id, by string) (q Quarantined, err error) {
	err = a.change(ctx, delivery.Kind, id, func(t *session.Txn, record store.Record) (err error) {
		if record.State != delivery.Released {
			record.State = delivery.Released
			t.Put(record)
			t.Log(store.Event{Type: store.EventReleased, Subject: record.Key.String(), By: by})
		}
		q, err = a.quarantined(record)
		return err
	})
	return q, err
}

// Delete removes the text for good.
func (a *Admin) Delete(ctx context.Context, id, by string) error {
	return a.change(ctx, delivery.Kind, id, func(t *session.Txn, record store.Record) error {
		t.Delete(record.Key)
		t.Log(store.Event{Type: store.EventDiscarded, Subject: record.Key.String(), By: by})
		return nil
	})
}
