package api

import (
	"net/http"

	"saidwho"
)

type allowanceRequest struct {
	Kind    string `json:"kind" jsonschema:"host, upload, port, path, package, command, action, tool or address"`
	Value   string `json:"value"`
	Project string `json:"project,omitempty" jsonschema:"The workspace in which it holds. By default it holds in all sessions."`
	Tenant  string `json:"tenant,omitempty" jsonschema:"By default the token's, or else the sessions that have none."`
}

type allowanceList struct {
	Allowances []saidwho.Allowance `json:"allowances"`
}

func (in *allowanceRequest) read(r *http.Request) (saidwho.Allowance, error) {
	name, err := tenant(r, in.Tenant)
	return saidwho.Allowance{Kind: in.Kind, Value: in.Value, Project: in.Project, Tenant: name}, err
}

func (a *api) allow(r *http.Request, in *allowanceRequest) (done, error) {
	given, err := in.read(r)
	if err != nil {
		return done{}, err
	}
	return done{true}, a.everyone.Allow(r.Context(), given, person(r))
}

func (a *api) disallow(r *http.Request, in *allowanceRequest) (done, error) {
	given, err := in.read(r)
	if err != nil {
		return done{}, err
	}
	return done{true}, a.everyone.Disallow(r.Context(), given, person(r))
}

func (a *api) allowances(r *http.Request, _ *nothing) (list allowanceList, err error) {
	list.Allowances, err = a.admin(r).Allowances(r.Context())
	return list, err
}
