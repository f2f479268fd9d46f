package api

import "net/http"

type clearRequest struct {
	Value  string `json:"value,omitempty" jsonschema:"The address, link, account or other value to clear."`
	All    bool   `json:"all,omitempty" jsonschema:"Clear every value of the tenant, in place of one."`
	Tenant string `json:"tenant,omitempty" jsonschema:"By default the token's, or else the sessions that have none."`
}

func (a *api) clearPlanted(r *http.Request, in *clearRequest) (done, error) {
	name, err := tenant(r, in.Tenant)
	if err != nil {
		return done{}, err
	}
	admin := a.everyone.ForTenant(name)
	switch {
	case in.All == (in.Value != ""):
		return done{}, invalid("give either value or all")
	case in.All:
		return done{true}, admin.ClearAllPlanted(r.Context(), person(r))
	}
	return done{true}, admin.ClearPlanted(r.Context(), in.Value, person(r))
}
