package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// ErrProvider marks a failure to reach the OpenID Connect provider.
var ErrProvider = errors.New("the sign-in provider is unavailable")

// OIDC signs people in with an OpenID Connect provider, which it first contacts when needed.
// It gives nobody the agent's role.
type OIDC struct {
	Issuer, ClientID, ClientSecret string
	Scopes                         []string // besides openid and email
	Audiences                      []string // that an ID token may name besides the client
	// Approvers and Admins list a verified address, *@DOMAIN, group:NAME or sub:SUBJECT each.
	Approvers, Admins []string
	// TenantClaim, if set, names the claim that holds a person's tenant. Without it they are refused.
	TenantClaim string

	provider atomic.Pointer[oidc.Provider]
}

// Begin starts a sign-in. The browser goes to address and keeps pending, in a cookie, for Finish.
func (o *OIDC) Begin(ctx context.Context, callback string) (address, pending string, err error) {
	config, err := o.config(ctx, callback)
	if err != nil {
		return "", "", err
	}
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	return config.AuthCodeURL(state, oidc.Nonce(state), oauth2.S256ChallengeOption(verifier)), state + "." + verifier, nil
}

// Finish ends a sign-in, given the query with which the browser came back to callback.
func (o *OIDC) Finish(ctx context.Context, callback, pending string, query url.Values) (Identity, error) {
	state, verifier, _ := strings.Cut(pending, ".")
	isThisBrowsers := state != "" && subtle.ConstantTimeCompare([]byte(state), []byte(query.Get("state"))) == 1
	isFromIssuer := !query.Has("iss") || query.Get("iss") == o.Issuer
	if !isThisBrowsers || !isFromIssuer || query.Get("code") == "" {
		return Identity{}, ErrUnknown
	}
	config, err := o.config(ctx, callback)
	if err != nil {
		return Identity{}, err
	}
	granted, err := config.Exchange(withClient(ctx), query.Get("code"), oauth2.VerifierOption(verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // whose body may echo the code
		kind := ErrUnknown
		if refusal.Response.StatusCode >= http.StatusInternalServerError {
			kind = ErrProvider
		}
		return Identity{}, fmt.Errorf("%w: the provider answered %d %.40q", kind, refusal.Response.StatusCode, refusal.ErrorCode)
	} else if err != nil {
		return Identity{}, fmt.Errorf("%w: %w", ErrProvider, err)
	}
	text, _ := granted.Extra("id_token").(string)
	return o.identify(ctx, text, state)
}

// Identify returns the person named by an ID token that was issued to this client.
func (o *OIDC) Identify(ctx context.Context, idToken string) (Identity, error) {
	return o.identify(ctx, idToken, "")
}

func (o *OIDC) identify(ctx context.Context, text, nonce string) (Identity, error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	token, err := provider.Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, text)
	if err != nil && strings.Contains(err.Error(), "signature: fetching keys") { // the library keeps only the cause's text
		return Identity{}, fmt.Errorf("%w: %w", ErrProvider, err)
	}
	var claims map[string]any
	if err != nil || token.Claims(&claims) != nil {
		return Identity{}, ErrUnknown
	}
	isForThisSignIn := nonce == "" || token.Nonce == nonce
	isLogoutToken := claims["events"] != nil
	if !isForThisSignIn || isLogoutToken || token.Subject == "" || !o.isIssuedToUs(token.Audience, claims["azp"]) {
		return Identity{}, ErrUnknown
	}
	return o.person(token.Subject, claims)
}

// isIssuedToUs makes the checks of OpenID Connect Core 3.1.3.7 that the library leaves out. Any
// audience can present the token here as its bearer, so each must be trusted.
func (o *OIDC) isIssuedToUs(audiences []string, party any) bool {
	isUntrusted := func(audience string) bool { return audience != o.ClientID && !slices.Contains(o.Audiences, audience) }
	if slices.ContainsFunc(audiences, isUntrusted) {
		return false
	}
	return party == o.ClientID || party == nil && len(audiences) == 1
}

func (o *OIDC) config(ctx context.Context, callback string) (*oauth2.Config, error) {
	provider, err := o.discover(ctx)
	if err != nil {
		return nil, err
	}
	return &oauth2.Config{ClientID: o.ClientID, ClientSecret: o.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: callback, Scopes: append([]string{oidc.ScopeOpenID, "email"}, o.Scopes...)}, nil
}

func (o *OIDC) discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := o.provider.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(withClient(ctx), o.Issuer)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrProvider, err)
	}
	var endpoints struct {
		Keys string `json:"jwks_uri"`
	}
	_ = provider.Claims(&endpoints) // it has just been parsed
	isPlain := func(address string) bool { return strings.HasPrefix(strings.ToLower(address), "http:") }
	addresses := []string{endpoints.Keys, provider.Endpoint().AuthURL, provider.Endpoint().TokenURL}
	if !isPlain(o.Issuer) && slices.ContainsFunc(addresses, isPlain) {
		return nil, fmt.Errorf("%w: it names an endpoint without https", ErrProvider)
	}
	o.provider.Store(provider)
	return provider, nil
}

func withClient(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second})
}
