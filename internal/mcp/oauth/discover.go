package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"saidwho/internal/core/value"
)

// resource is a server's metadata, from RFC 9728.
type resource struct {
	oauthex.ProtectedResourceMetadata
	// assumed is set for a server of revision 2025-03-26, which has no metadata and is its own issuer.
	assumed bool
}

// authority is an authorization server's metadata, from RFC 8414.
type authority = oauthex.AuthServerMeta

// checkURL takes HTTPS, and this machine only for a server that is itself on this machine.
func checkURL(server *url.URL, address string) error {
	u, err := url.Parse(address)
	if err == nil {
		isLocal := value.IsLoopback(u.Hostname())
		isPublic := !isLocal && u.Scheme == "https"
		isBesideServer := isLocal && value.IsLoopback(server.Hostname()) && (u.Scheme == "https" || u.Scheme == "http")
		if isPublic || isBesideServer {
			return nil
		}
	}
	return fmt.Errorf("signing in needs a public https address, not %q", address)
}

func (t Tokens) findResource(ctx context.Context, server *url.URL) (resource, error) {
	challenge, err := t.challenge(ctx, server)
	if err != nil {
		return resource{}, err
	}
	root := server.Scheme + "://" + server.Host
	wellKnown := root + "/.well-known/oauth-protected-resource"
	places := []string{wellKnown + strings.TrimSuffix(server.EscapedPath(), "/"), wellKnown}
	if named := parameter(challenge, "resource_metadata"); named != "" {
		places = []string{named}
	}
	var r resource
	if err := t.firstDocument(ctx, server, places, &r); errors.Is(err, errNoDocument) {
		r.Resource, r.AuthorizationServers, r.assumed = root+server.EscapedPath(), []string{root}, true
	} else if err != nil {
		return r, err
	}
	// Otherwise one server could obtain a token that is meant for another.
	if !covers(r.Resource, server) {
		return r, fmt.Errorf("the server asks for a token for %q, which is not its own address", r.Resource)
	}
	if len(r.AuthorizationServers) == 0 {
		return r, errors.New("the server names no authorization server")
	}
	if scope := parameter(challenge, "scope"); scope != "" {
		r.ScopesSupported = strings.Fields(scope)
	}
	return r, nil
}

// covers reports whether a resource is the server, or stands above it on the same origin.
func covers(resource string, server *url.URL) bool {
	u, err := url.Parse(resource)
	return err == nil && u.Scheme == server.Scheme && strings.EqualFold(u.Host, server.Host) &&
		strings.HasPrefix(server.EscapedPath()+"/", strings.TrimSuffix(u.EscapedPath(), "/")+"/")
}

// challenge returns what the server says to a request without a token.
func (t Tokens) challenge(ctx context.Context, server *url.URL) (string, error) {
	response, err := t.send(ctx, http.MethodPost, server.String(), `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	if err != nil {
		return "", err
	}
	response.Body.Close()
	return challengeIn(response.Header), nil
}

func challengeIn(h http.Header) string { return strings.Join(h.Values("WWW-Authenticate"), ", ") }

// parameter reads the pairs in turn, so that what stands inside a quoted value is not taken for one.
func parameter(challenge, name string) string {
	pairs := regexp.MustCompile(`([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]+))`)
	for _, pair := range pairs.FindAllStringSubmatch(challenge, -1) {
		if strings.EqualFold(pair[1], name) {
			return pair[2] + pair[3]
		}
	}
	return ""
}

func (t Tokens) findAuthority(ctx context.Context, server *url.URL, r resource) (a authority, err error) {
	issuer := r.AuthorizationServers[0]
	u, err := url.Parse(issuer)
	if err != nil {
		return a, err
	}
	root, path := u.Scheme+"://"+u.Host, strings.TrimSuffix(u.EscapedPath(), "/")
	if err := t.firstDocument(ctx, server, []string{
		root + "/.well-known/oauth-authorization-server" + path,
		root + "/.well-known/openid-configuration" + path,
		root + path + "/.well-known/openid-configuration",
	}, &a); err != nil {
		return a, fmt.Errorf("authorization server %q: %w", issuer, err)
	}
	// RFC 8414 wants the very same string. Only where we wrote it ourselves may a final slash differ.
	if a.Issuer != issuer && (!r.assumed || a.Issuer != issuer+"/") {
		return a, fmt.Errorf("authorization server %q calls itself %q", issuer, a.Issuer)
	}
	if !slices.Contains(a.CodeChallengeMethodsSupported, "S256") {
		return a, fmt.Errorf("authorization server %q does not offer PKCE with S256", issuer)
	}
	return a, errors.Join(checkURL(server, a.AuthorizationEndpoint), checkURL(server, a.TokenEndpoint))
}

var errNoDocument = errors.New("it publishes no OAuth metadata")

func (t Tokens) firstDocument(ctx context.Context, server *url.URL, places []string, into any) error {
	for _, place := range places {
		if err := checkURL(server, place); err != nil {
			return err
		}
		if err := t.fetchJSON(ctx, place, into); !errors.Is(err, errNoDocument) {
			return err
		}
	}
	return errNoDocument
}

func (t Tokens) fetchJSON(ctx context.Context, address string, into any) error {
	response, err := t.send(ctx, http.MethodGet, address, "")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// Many sites answer any address with their front page.
	if response.StatusCode >= http.StatusMultipleChoices || strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return errNoDocument
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(into); err != nil {
		return fmt.Errorf("%q: %w", address, err)
	}
	return nil
}

func (t Tokens) send(ctx context.Context, method, address, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return t.http.Do(req)
}
