package api

import (
	"net/http"
	"strconv"
	"strings"

	"saidwho"
)

type historyQuery struct {
	reportQuery
	Session   string `json:"session,omitempty" jsonschema:"The application's own id, or a ref. It takes in the session's children."`
	Principal string `json:"principal,omitempty"`
	Agent     string `json:"agent,omitempty"`
	Project   string `json:"project,omitempty" jsonschema:"A session's workspace."`
	Decision  string `json:"decision,omitempty" jsonschema:"allow, confirm or deny"`
	Limit     uint16 `json:"limit,omitempty" jsonschema:"100 by default, at most 1000."`
	Cursor    int64  `json:"cursor,omitempty" jsonschema:"The previous page's next."`
}

type historyPage struct {
	Entries []saidwho.Entry `json:"entries"`
	Next    int64           `json:"next,omitempty" jsonschema:"The cursor for the next page, if there may be one."`
}

func (a *api) history(r *http.Request, in *historyQuery) (page historyPage, err error) {
	name, err := tenant(r, in.Tenant)
	if err != nil {
		return page, err
	}
	q := saidwho.HistoryQuery{
		Session: in.Session, Principal: in.Principal, Agent: in.Agent, Project: in.Project,
		Decision: strings.ToLower(in.Decision), Since: in.Since, Until: in.Until,
		Before: max(in.Cursor, 0), Limit: pageLength(in.Limit),
	}
	page.Entries, err = a.everyone.ForTenant(name).History(r.Context(), q)
	if len(page.Entries) == q.Limit {
		page.Next = page.Entries[q.Limit-1].ID
	}
	return page, err
}

func (a *api) entry(r *http.Request, _ *nothing) (saidwho.Entry, error) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no entry has the id 0
	return a.admin(r).Entry(r.Context(), id)
}
