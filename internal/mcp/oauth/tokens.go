// Package oauth signs in to remote MCP servers, and keeps their tokens encrypted and fresh.
//
// The MCP SDK supplies the metadata types and client registration. Its sign-in flow is not used: that goes on without
// S256, lets a public server name an address on this machine, and renews a token without naming the resource.
// Its parser of WWW-Authenticate refuses valid headers, such as one with realm="".
package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

// requestTime bounds each request to an authorization server.
const requestTime = 20 * time.Second

// Tokens holds the sign-ins, by the URL of the MCP server that each is for.
type Tokens struct {
	vault keyring.Vault
	http  *http.Client
}

// New returns the sign-ins in a store.
func New(s store.Store, keys *keyring.Keys) Tokens {
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{Timeout: requestTime, CheckRedirect: noRedirect}
	return Tokens{keyring.Vault{Store: s, Keys: keys, Kind: "mcp-sign-in"}, client}
}

// withClient makes package oauth2 use our HTTP client.
func (t Tokens) withClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, t.http)
}

type signIn struct {
	ClientID, ClientSecret string
	Endpoint               oauth2.Endpoint
	Issuer, Resource       string
	Scopes                 []string // to ask for at the next sign-in
	Token                  *oauth2.Token
	// RenewingUntil is a lease: a refresh token may be good for one use, and processes share it.
	RenewingUntil time.Time
}

var errSignInAgain = errors.New(`has a sign-in that could not be renewed: run "saidwho mcp login URL"`)

// Token returns the access token for a server, or "" if nobody has signed in to it.
// rejected is a token that the server has just refused, or "".
func (t Tokens) Token(ctx context.Context, server, rejected string) (string, error) {
	for {
		data, s, err := t.load(ctx, server)
		if data == nil || err != nil {
			return "", err
		}
		switch {
		case s.Token.Valid() && s.Token.AccessToken != rejected:
			return s.Token.AccessToken, nil
		case s.Token.RefreshToken == "":
			return "", errSignInAgain
		case time.Now().After(s.RenewingUntil):
			if token, err := t.renew(context.WithoutCancel(ctx), server, data, s); !errors.Is(err, errOvertaken) {
				return token, err
			}
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

// load returns a sign-in, both as stored and decoded. data is nil if there is none.
func (t Tokens) load(ctx context.Context, server string) (data []byte, s signIn, err error) {
	data, err = t.vault.Get(ctx, server)
	if data != nil {
		err = json.Unmarshal(data, &s)
	}
	return data, s, err
}

// WantMore takes the headers of a refusal. If they name scopes that the token lacks, it keeps those
// for the next sign-in and reports true.
func (t Tokens) WantMore(ctx context.Context, server string, refusal http.Header) bool {
	challenge := challengeIn(refusal)
	data, s, err := t.load(ctx, server)
	// Writing now would make a renewal that is under way fail to store its new refresh token.
	if data == nil || err != nil || parameter(challenge, "error") != "insufficient_scope" || time.Now().Before(s.RenewingUntil) {
		return false
	}
	s.Scopes = union(s.Scopes, strings.Fields(parameter(challenge, "scope")))
	_, err = t.swap(ctx, server, data, s)
	return err == nil
}

var errOvertaken = errors.New("the sign-in has changed")

// swap stores s if the record is still old.
func (t Tokens) swap(ctx context.Context, server string, old []byte, s signIn) ([]byte, error) {
	data, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	return data, t.vault.Update(ctx, server, func(now []byte) ([]byte, error) {
		if string(now) != string(old) {
			return nil, errOvertaken
		}
		return data, nil
	})
}

func (t Tokens) renew(ctx context.Context, server string, old []byte, s signIn) (string, error) {
	s.RenewingUntil = time.Now().Add(2 * requestTime)
	leased, err := t.swap(ctx, server, old, s)
	if err != nil {
		return "", err
	}
	// This Config is the library's way to a token request with a parameter of our own.
	refresh := clientcredentials.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, TokenURL: s.Endpoint.TokenURL, AuthStyle: s.Endpoint.AuthStyle,
		EndpointParams: url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {s.Token.RefreshToken}, "resource": {s.Resource},
		},
	}
	token, refused := refresh.Token(t.withClient(ctx))
	s.RenewingUntil = time.Time{}
	if refused == nil {
		s.Token = token
	}
	if _, err := t.swap(ctx, server, leased, s); err != nil {
		return "", err
	}
	if refused != nil {
		return "", errSignInAgain // the cause is a stranger's text, and this error may reach the model
	}
	return token.AccessToken, nil
}

// Forget deletes the sign-in to a server, and reports whether there was one.
func (t Tokens) Forget(ctx context.Context, server string) (found bool, err error) {
	err = t.vault.Update(ctx, server, func(old []byte) ([]byte, error) {
		found = old != nil
		return nil, nil
	})
	return found, err
}
