package console

import (
	"fmt"
	"slices"
	"time"

	"saidwho/internal/storage/store"
)

type sessionView struct {
	store.SessionEntry
}

// Labels names the marks that matter to a person.
func (s sessionView) Labels() (labels []string) {
	for i, name := range []string{"tainted", "private", "restricted"} {
		if s.Marks.Has([]store.Marks{store.Tainted, store.Private, store.Restricted}[i]) {
			labels = append(labels, name)
		}
	}
	return labels
}

func (c *console) sessions(v *visit) error {
	q := store.SessionQuery{Tenant: v.person.Tenant, Limit: pageSize}
	var last store.SessionEntry
	if last.Key.UnmarshalText([]byte(v.Form.Get("after"))) == nil {
		last.Updated, q.After = time.UnixMicro(v.integer("updated")), &last
	}
	entries, err := c.Store.Sessions(v.ctx, q)
	if err != nil {
		return err
	}
	var data struct {
		Sessions []sessionView
		Older    string
	}
	for _, last = range entries {
		data.Sessions = append(data.Sessions, sessionView{last})
	}
	if len(entries) == pageSize {
		data.Older = fmt.Sprintf("?after=%s&updated=%d", last.Key, last.Updated.UnixMicro())
	}
	return c.render(v, page{template: "sessions", Title: "Sessions", Data: data})
}

const eventsInPicture = 200

// session draws the latest events of a session from the audit log, which holds no text.
func (c *console) session(v *visit) error {
	var data struct {
		sessionView
		Picture picture
		Earlier string
	}
	if data.Key.UnmarshalText([]byte(v.PathValue("ref"))) != nil || data.Key.IsZero() {
		return errNoPage
	}
	events, err := v.admin.Events(v.ctx, store.EventQuery{
		Session: data.Key, Before: v.integer("before"), NewestFirst: true, Limit: eventsInPicture,
	})
	if err != nil {
		return err
	} else if len(events) == 0 {
		return errGone
	}
	entries, err := c.Store.Sessions(v.ctx, store.SessionQuery{Tenant: v.person.Tenant, Key: data.Key})
	if err != nil {
		return err
	} else if len(entries) > 0 { // the log outlives a session's state
		data.SessionEntry = entries[0]
	}
	slices.Reverse(events)
	if len(events) == eventsInPicture && events[0].Seq > 1 {
		data.Earlier = v.withParameter("before", events[0].Position)
	}
	taintedEarlier := !v.Form.Has("before") && data.Marks.Has(store.Tainted) && !slices.ContainsFunc(events, taints)
	data.Picture = draw(events, taintedEarlier)
	return c.render(v, page{template: "session", Title: "Session", Data: data})
}
