package oauth

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// Login says how to sign in to a server.
type Login struct {
	Server string
	// ClientID and ClientSecret are those of a client registered by hand. Without an id, we register one.
	ClientID, ClientSecret string
	Scopes                 []string // by default, those that the server asks for
	Port                   int      // of the redirect to 127.0.0.1; zero: any
	// Show gets the address that the person must open.
	Show func(address string)
}

// Login runs the authorization code flow, with PKCE, and stores the tokens.
func (t Tokens) Login(ctx context.Context, l Login) error {
	server, err := url.Parse(l.Server)
	if err == nil {
		err = checkURL(server, l.Server)
	}
	if err != nil {
		return err
	}
	r, err := t.findResource(ctx, server)
	if err != nil {
		return err
	}
	a, err := t.findAuthority(ctx, server, r)
	if err != nil {
		return err
	}
	_, before, _ := t.load(ctx, l.Server) // one that cannot be read is replaced
	if l.ClientID != "" && l.ClientID == before.ClientID && a.Issuer != before.Issuer {
		return fmt.Errorf("this client is registered with %q, but the server now names %q: if that is right, log out first",
			before.Issuer, a.Issuer)
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", l.Port))
	if err != nil {
		return err
	}
	defer listener.Close()
	config, err := t.client(ctx, server, a, l, "http://"+listener.Addr().String()+"/callback")
	if err != nil {
		return err
	}
	config.Scopes = l.Scopes
	if l.Scopes == nil {
		config.Scopes = defaultScopes(before, r, a)
	}

	state, verifier, audience := rand.Text(), oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", r.Resource)
	l.Show(config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), audience))
	code, err := awaitCode(ctx, listener, state, a)
	if err != nil {
		return err
	}
	token, err := config.Exchange(t.withClient(ctx), code, oauth2.VerifierOption(verifier), audience)
	if err != nil {
		return fmt.Errorf("no token was given: %q", err.Error())
	}
	data, err := json.Marshal(signIn{
		ClientID: config.ClientID, ClientSecret: config.ClientSecret, Endpoint: config.Endpoint,
		Issuer: a.Issuer, Resource: r.Resource, Scopes: config.Scopes, Token: token,
	})
	if err != nil {
		return err
	}
	return t.vault.Put(ctx, l.Server, data)
}

// defaultScopes are those that the server asks for, and those of the sign-in that this one replaces.
func defaultScopes(before signIn, r resource, a authority) []string {
	scopes := union(before.Scopes, r.ScopesSupported)
	// Some servers give a refresh token only with offline_access. Asked for alone, it would displace the default scopes.
	if len(scopes) > 0 && slices.Contains(a.ScopesSupported, "offline_access") {
		scopes = union(scopes, []string{"offline_access"})
	}
	return scopes
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// client returns our identity at the authorization server, registering one if need be.
func (t Tokens) client(ctx context.Context, server *url.URL, a authority, l Login, redirect string) (*oauth2.Config, error) {
	client := &oauthex.ClientRegistrationResponse{ClientID: l.ClientID, ClientSecret: l.ClientSecret}
	if l.ClientID == "" {
		var err error
		if client, err = t.register(ctx, server, a.RegistrationEndpoint, redirect); err != nil {
			return nil, err
		}
	}
	style, method := oauth2.AuthStyleInParams, client.TokenEndpointAuthMethod
	takesPost := slices.Contains(a.TokenEndpointAuthMethodsSupported, "client_secret_post")
	if client.ClientSecret != "" && (method == "client_secret_basic" || method == "" && !takesPost) {
		style = oauth2.AuthStyleInHeader
	}
	return &oauth2.Config{ClientID: client.ClientID, ClientSecret: client.ClientSecret, RedirectURL: redirect,
		Endpoint: oauth2.Endpoint{AuthURL: a.AuthorizationEndpoint, TokenURL: a.TokenEndpoint, AuthStyle: style}}, nil
}

func (t Tokens) register(ctx context.Context, server *url.URL, at, redirect string) (*oauthex.ClientRegistrationResponse, error) {
	if at == "" {
		return nil, errors.New("the authorization server registers no clients: register one by hand and give its id")
	}
	if err := checkURL(server, at); err != nil {
		return nil, err
	}
	client, err := oauthex.RegisterClient(ctx, at, &oauthex.ClientRegistrationMetadata{
		ClientName: "saidwho", ApplicationType: "native", RedirectURIs: []string{redirect}, TokenEndpointAuthMethod: "none",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	}, t.http)
	if err != nil {
		return nil, fmt.Errorf("registering a client: %.300q", err.Error()) // it holds the server's own text
	}
	return client, nil
}

// awaitCode waits for the browser to come back with our state.
func awaitCode(ctx context.Context, listener net.Listener, state string, a authority) (string, error) {
	answers := make(chan url.Values, 1)
	receive := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that saidwho is waiting for.", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		const page = "You can return to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page))) // the page is whole before the server closes
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush() // the page is only a courtesy
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
	callback := &http.Server{ReadHeaderTimeout: requestTime, Handler: http.HandlerFunc(receive)}
	go func() { _ = callback.Serve(listener) }() // it ends with Close
	defer callback.Close()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case answer := <-answers:
		// RFC 9207: a code from another authorization server must not be sent to this one.
		namesIssuer := a.AuthorizationResponseIssParameterSupported || answer.Has("iss")
		if namesIssuer && answer.Get("iss") != a.Issuer {
			return "", fmt.Errorf("the answer came from %q, not from %q", answer.Get("iss"), a.Issuer)
		}
		if answer.Get("code") == "" {
			return "", fmt.Errorf("the sign-in was refused: %q", answer.Get("error")+" "+answer.Get("error_description"))
		}
		return answer.Get("code"), nil
	}
}
