package api

import (
	"errors"
	"net/http"
	"time"

	"saidwho/internal/service/auth"
	"saidwho/internal/service/server"
)

type tokenList struct {
	Tokens []auth.Token `json:"tokens"`
}

func (a *api) tokens(r *http.Request, _ *nothing) (tokenList, error) {
	tokens, err := a.allTokens.List(r.Context(), auth.From(r.Context()).Tenant)
	return tokenList{tokens}, err
}

type tokenRequest struct {
	auth.Identity
	ExpiresIn uint32 `json:"expires_in,omitempty" jsonschema:"Its lifetime in seconds. Without one it lasts until revoked."`
}

type newToken struct {
	auth.Token
	Secret string `json:"token"`
}

func (a *api) createToken(r *http.Request, in *tokenRequest) (out newToken, err error) {
	if in.Tenant, err = tenant(r, in.Tenant); err != nil {
		return out, err
	}
	out.Token, out.Secret, err = a.allTokens.Create(r.Context(), in.Identity, time.Duration(in.ExpiresIn)*time.Second)
	return out, err
}

func (a *api) revokeToken(r *http.Request, _ *nothing) (done, error) {
	err := a.allTokens.Revoke(r.Context(), auth.From(r.Context()).Tenant, r.PathValue("id"))
	if errors.Is(err, auth.ErrUnknown) {
		err = server.Errorf(http.StatusNotFound, "not_found", "there is no token with that id")
	}
	return done{true}, err
}
