// Package authtest is an OpenID Connect provider for tests.
package authtest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

// ClientID is the client that a Provider issues tokens to.
const ClientID = "saidwho"

// Provider signs in one person without asking.
type Provider struct {
	*httptest.Server
	key    *rsa.PrivateKey
	person map[string]any
	codes  sync.Map // the query that each code was issued for
}

// NewProvider starts a provider whose person has the given claims.
func NewProvider(t *testing.T, person map[string]any) *Provider {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	p := &Provider{key: key, person: person}
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "1", Algorithm: oidc.RS256}}}
	mux := http.NewServeMux()
	mux.Handle("/", discovery)
	mux.HandleFunc("/auth", p.authorize)
	mux.HandleFunc("/token", p.exchange)
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	discovery.SetIssuer(p.URL)
	return p
}

// IDToken returns the person's ID token, with some claims replaced.
func (p *Provider) IDToken(replaced map[string]any) string {
	claims := map[string]any{"iss": p.URL, "aud": ClientID, "sub": "1", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, p.person)
	maps.Copy(claims, replaced)
	text, _ := json.Marshal(claims)
	return oidctest.SignIDToken(p.key, "1", oidc.RS256, string(text))
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	query, code := r.URL.Query(), rand.Text()
	p.codes.Store(code, query)
	back := url.Values{"code": {code}, "state": {query.Get("state")}}
	http.Redirect(w, r, query.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (p *Provider) exchange(w http.ResponseWriter, r *http.Request) {
	issued, _ := p.codes.LoadAndDelete(r.FormValue("code"))
	query, _ := issued.(url.Values)
	if query.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{"access_token": "unused", "token_type": "Bearer",
		"id_token": p.IDToken(map[string]any{"nonce": query.Get("nonce")})})
}
