package api

import (
	"cmp"
	"net/http"

	"saidwho"
	"saidwho/internal/service/auth"
	"saidwho/internal/service/server"
)

// admin sees what the caller may see.
func (a *api) admin(r *http.Request) *saidwho.Admin {
	return a.everyone.ForTenant(auth.From(r.Context()).Tenant)
}

func person(r *http.Request) string { return auth.From(r.Context()).Name }

// tenant is the one asked for, unless the caller is confined to another.
func tenant(r *http.Request, asked string) (string, error) {
	own := auth.From(r.Context()).Tenant
	if own != "" && asked != "" && asked != own {
		return "", server.Errorf(http.StatusForbidden, "forbidden", "this token is confined to another tenant")
	}
	return cmp.Or(own, asked), nil
}

type listQuery struct {
	Limit  uint16 `json:"limit,omitempty" jsonschema:"100 by default, at most 1000. A page of very large entries has fewer."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The previous page's next. The last page has none."`
}

func (q *listQuery) page() saidwho.Page {
	return saidwho.Page{After: q.Cursor, Limit: pageLength(q.Limit)}
}

func pageLength(asked uint16) int { return min(cmp.Or(int(asked), 100), 1000) }

// pageEnd says what a page leaves out.
type pageEnd struct {
	Total int    `json:"total"`
	Next  string `json:"next,omitempty"`
}

type approvalList struct {
	Approvals []saidwho.Approval `json:"approvals"`
	pageEnd
}

func (a *api) approvals(r *http.Request, in *listQuery) (approvalList, error) {
	list, err := a.admin(r).Approvals(r.Context(), in.page())
	return approvalList{list.Items, pageEnd{list.Total, list.Next}}, err
}

func (a *api) approval(r *http.Request, _ *nothing) (saidwho.Approval, error) {
	return a.admin(r).Approval(r.Context(), r.PathValue("id"))
}

type approveRequest struct {
	Trust bool `json:"trust,omitempty" jsonschema:"Also vouch for the call's targets, for that action and argument, for the rest of the session."`
}

func (a *api) approve(r *http.Request, in *approveRequest) (done, error) {
	return done{true}, a.admin(r).Approve(r.Context(), r.PathValue("id"), person(r), in.Trust)
}

func (a *api) deny(r *http.Request, _ *nothing) (done, error) {
	return done{true}, a.admin(r).Deny(r.Context(), r.PathValue("id"), person(r))
}

type quarantineList struct {
	Quarantine []saidwho.Quarantined `json:"quarantine"`
	pageEnd
}

func (a *api) quarantine(r *http.Request, in *listQuery) (quarantineList, error) {
	list, err := a.admin(r).Quarantine(r.Context(), in.page())
	return quarantineList{list.Items, pageEnd{list.Total, list.Next}}, err
}

func (a *api) quarantined(r *http.Request, _ *nothing) (saidwho.Quarantined, error) {
	return a.admin(r).Quarantined(r.Context(), r.PathValue("id"))
}

func (a *api) release(r *http.Request, _ *nothing) (saidwho.Quarantined, error) {
	return a.admin(r).Release(r.Context(), r.PathValue("id"), person(r))
}

func (a *api) discard(r *http.Request, _ *nothing) (done, error) {
	return done{true}, a.admin(r).Delete(r.Context(), r.PathValue("id"), person(r))
}
