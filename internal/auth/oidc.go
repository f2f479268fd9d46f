package auth

import (
	"cmp"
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
	if state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(query.Get("state"))) != 1 || query.Get("code") == "" ||
		query.Has("iss") && query.Get("iss") != o.Issuer {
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
	var claims map[string]any
	if err != nil || nonce != "" && token.Nonce != nonce || token.Claims(&claims) != nil || !o.isOurIDToken(token, claims) {
		return Identity{}, ErrUnknown
	}
	return o.person(token.Subject, claims)
}

// isOurIDToken makes the checks that the library leaves out. It takes a token that only lists this
// client among its audiences, and a logout token, which has events.
func (o *OIDC) isOurIDToken(token *oidc.IDToken, claims map[string]any) bool {
	party, hasParty := claims["azp"]
	return token.Subject != "" && claims["events"] == nil && (party == o.ClientID || !hasParty && len(token.Audience) == 1)
}

func (o *OIDC) person(subject string, claims map[string]any) (Identity, error) {
	names := []string{"sub:" + subject}
	email, _ := claims["email"].(string)
	if at := strings.LastIndex(email, "@"); at > 0 && claims["email_verified"] == true {
		names = append(names, "mail:"+lowerASCII(email), "mail:*"+lowerASCII(email[at:]))
	} else {
		email = ""
	}
	groups, _ := claims["groups"].([]any)
	for _, group := range groups {
		names = append(names, fmt.Sprint("group:", group))
	}
	id := Identity{Name: cmp.Or(email, names[0])}
	if listed(o.Admins, names) {
		id.Role = Admin
	} else if listed(o.Approvers, names) {
		id.Role = Approver
	}
	if o.TenantClaim != "" {
		id.Tenant, _ = claims[o.TenantClaim].(string)
	}
	if id.Role == "" || o.TenantClaim != "" && id.Tenant == "" {
		return Identity{}, ErrNoRole
	}
	return id, nil
}

func listed(entries, names []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		if entry = strings.TrimSpace(entry); !strings.Contains(entry, ":") {
			entry = "mail:" + lowerASCII(entry)
		}
		return slices.Contains(names, entry)
	})
}

// lowerASCII leaves other letters, some of which Unicode would turn into ASCII ones.
func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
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
	if !isPlain(o.Issuer) && slices.ContainsFunc([]string{endpoints.Keys, provider.Endpoint().AuthURL, provider.Endpoint().TokenURL}, isPlain) {
		return nil, fmt.Errorf("%w: it names an endpoint without https", ErrProvider)
	}
	o.provider.Store(provider)
	return provider, nil
}

func withClient(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: 10 * time.Second})
}
