package auth

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"saidwho/internal/service/auth/authtest"
)

func TestOIDC(t *testing.T) {
	type claims = map[string]any
	provider := authtest.NewProvider(t, claims{"email": "Kim@example.com", "email_verified": true, "org": "acme"})
	o := &OIDC{Issuer: provider.URL, ClientID: authtest.ClientID, TenantClaim: "org", Audiences: []string{"api"},
		Approvers: []string{"*@Example.com"}, Admins: []string{"kim@example.com", "group:ops"}}

	for name, c := range map[string]struct {
		claims claims
		want   Identity
		err    error
	}{
		"listed address":      {nil, Identity{"Kim@example.com", Admin, "acme"}, nil},
		"domain":              {claims{"email": "bo@example.com"}, Identity{"bo@example.com", Approver, "acme"}, nil},
		"group":               {claims{"email": nil, "groups": []string{"ops"}}, Identity{"sub:1", Admin, "acme"}, nil},
		"Kelvin sign":         {claims{"email": "\u212aim@example.com"}, Identity{"\u212aim@example.com", Approver, "acme"}, nil},
		"unverified address":  {claims{"email_verified": false}, Identity{}, ErrNoRole},
		"another domain":      {claims{"email": "kim@example.com.test"}, Identity{}, ErrNoRole},
		"no tenant":           {claims{"org": nil}, Identity{}, ErrNoRole},
		"another client":      {claims{"aud": "other"}, Identity{}, ErrUnknown},
		"shared with another": {claims{"aud": []string{"api", authtest.ClientID}}, Identity{}, ErrUnknown},
		"issued to another":   {claims{"azp": "other"}, Identity{}, ErrUnknown},
		"untrusted audience":  {claims{"aud": []string{"other", authtest.ClientID}, "azp": authtest.ClientID}, Identity{}, ErrUnknown},
		"overlong tenant":     {claims{"org": strings.Repeat("a", longestName+1)}, Identity{}, ErrNoRole},
		"issued to us":        {claims{"aud": []string{"api", authtest.ClientID}, "azp": authtest.ClientID}, Identity{"Kim@example.com", Admin, "acme"}, nil},
		"logout token":        {claims{"events": claims{"logout": claims{}}}, Identity{}, ErrUnknown},
		"no subject":          {claims{"sub": ""}, Identity{}, ErrUnknown},
		"another issuer":      {claims{"iss": "https://other.test"}, Identity{}, ErrUnknown},
		"expired":             {claims{"exp": 1}, Identity{}, ErrUnknown},
	} {
		if got, err := o.Identify(t.Context(), provider.IDToken(c.claims)); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}

	const callback = "http://localhost/back"
	begin := func() (pending string, back url.Values) {
		address, pending, err := o.Begin(t.Context(), callback)
		if err != nil {
			t.Fatal(err)
		}
		request, _ := http.NewRequest(http.MethodGet, address, nil)
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		location, _ := response.Location()
		return pending, location.Query()
	}
	pending, back := begin()
	othersPending, _ := begin()
	if _, err := o.Finish(t.Context(), callback, othersPending, back); !errors.Is(err, ErrUnknown) {
		t.Errorf("finished in another browser: %v", err)
	}
	if got, err := o.Finish(t.Context(), callback, pending, back); got.Role != Admin {
		t.Errorf("sign-in: got %v, %v", got, err)
	}
	if _, err := o.Finish(t.Context(), callback, pending, back); !errors.Is(err, ErrUnknown) {
		t.Errorf("finished twice: %v", err)
	}
}

func TestAProviderThatIsDownIsNotABadToken(t *testing.T) {
	provider := authtest.NewProvider(t, nil)
	o := &OIDC{Issuer: provider.URL, ClientID: authtest.ClientID}
	if _, _, err := o.Begin(t.Context(), "http://localhost/back"); err != nil {
		t.Fatal(err)
	}
	provider.Close()
	if _, err := o.Identify(t.Context(), provider.IDToken(nil)); !errors.Is(err, ErrProvider) {
		t.Errorf("got %v", err)
	}
}
