package console

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"saidwho/internal/storage/store"
)

type auditPage struct {
	Filter         url.Values
	Filtered       bool
	Mistake, Older string
	Types          []string
	Events         []store.Event
	Verification   *verification
}

func (c *console) audit(v *visit) (err error) {
	data := auditPage{Filter: v.Form, Types: []string{
		store.EventChecked, store.EventScreened, store.EventTold, store.EventRecalled, store.EventDecided,
		store.EventRedeemed, store.EventReleased, store.EventConfirmed, store.EventDiscarded,
		store.EventCleared, store.EventOpened,
		store.EventAllowed, store.EventDisallowed, store.EventTokenCreated, store.EventTokenRevoked,
	}}
	p := page{template: "audit", Title: "Audit log", Data: &data}
	q, mistake := eventQuery(v)
	data.Filtered, data.Mistake = q != (store.EventQuery{}), mistake
	if mistake != "" {
		p.status = http.StatusBadRequest
	} else {
		q.NewestFirst, q.Limit = true, pageSize
		if data.Events, err = v.admin.Events(v.ctx, q); err != nil {
			return err
		}
	}
	if len(data.Events) == pageSize {
		data.Older = v.withParameter("before", data.Events[pageSize-1].Position)
	}
	data.Verification = c.verification(v, verificationLife)
	return c.render(v, p)
}

func eventQuery(v *visit) (q store.EventQuery, mistake string) {
	field := func(name string) string { return strings.TrimSpace(v.Form.Get(name)) }
	q = store.EventQuery{Tenant: field("tenant"), Type: field("event"), Action: field("action"), Decision: field("decision"),
		Rule: strings.ReplaceAll(strings.ToLower(field("rule")), " ", "_"), Before: v.integer("before")}
	if ref := field("session"); ref != "" && q.Session.UnmarshalText([]byte(ref)) != nil {
		mistake = "A session is named by 32 hexadecimal digits. Its page shows them."
	}
	day := func(name string, offset time.Duration) time.Time {
		date, err := time.Parse(time.DateOnly, field(name))
		if err == nil {
			return date.Add(offset)
		} else if field(name) != "" {
			mistake = "A date is written as 2026-03-01."
		}
		return time.Time{}
	}
	q.Since, q.Until = day("from", 0), day("to", store.Day)
	return q, mistake
}
