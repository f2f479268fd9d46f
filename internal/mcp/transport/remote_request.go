package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"saidwho/internal/mcp/protocol"
)

func newHTTPClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
			MaxIdleConnsPerHost: 64, IdleConnTimeout: 90 * time.Second, TLSHandshakeTimeout: 20 * time.Second},
		// A redirect to another origin would take the credentials and the arguments with it.
		CheckRedirect: func(req *http.Request, via []*http.Request) error {
			if first := via[0]; len(via) > 3 || req.Method != first.Method || origin(req.URL) != origin(first.URL) {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

// do makes one HTTP request, and once more with a renewed token if the first was refused.
func (r *remote) do(ctx context.Context, method string, m message, lastEvent string) (*http.Response, error) {
	response, token, err := r.attempt(ctx, method, m, lastEvent, "")
	if err == nil && response.StatusCode == http.StatusUnauthorized && token != "" {
		response.Body.Close()
		response, token, err = r.attempt(ctx, method, m, lastEvent, token)
	}
	if err != nil {
		return nil, err
	}
	if err := r.refusalIn(ctx, response, token != ""); err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

// attempt sends m once, and also returns the stored token that it used. rejected is a token that the server has refused.
func (r *remote) attempt(
	ctx context.Context, method string, m message, lastEvent, rejected string,
) (_ *http.Response, token string, _ error) {
	req, err := http.NewRequestWithContext(ctx, method, r.link.URL, strings.NewReader(m.JSON))
	if err != nil {
		return nil, "", err
	}
	req.Header = r.header(lastEvent, m)
	if req.Header.Get("Authorization") == "" {
		if token, err = r.link.Tokens.Token(ctx, r.link.URL, rejected); err != nil {
			return nil, "", r.link.errorf("%w", err)
		}
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := r.http.Do(req)
	if err != nil {
		return nil, "", r.link.errorf("cannot be reached: %s", networkCause(err))
	}
	return response, token, nil
}

// refusalIn words the statuses that are about the sign-in or the session, and not about the message.
func (r *remote) refusalIn(ctx context.Context, response *http.Response, signedIn bool) error {
	session := response.Request.Header.Get(protocol.HeaderSession)
	switch status := response.StatusCode; {
	case status == http.StatusForbidden && signedIn && r.link.Tokens.WantMore(ctx, r.link.URL, response.Header):
		return r.link.errorf(`needs more access for this than was granted: run "saidwho mcp login URL" again`)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return r.link.errorf(`refused access (HTTP status %d): check its token, or sign in with "saidwho mcp login URL"`, status)
	case status == http.StatusNotFound && session != "" && response.Request.Method == http.MethodPost:
		return r.link.errorf("%w", expiredError{session})
	}
	return nil
}

// networkCause words a failure without the URL, which may hold a secret, or a server's own text.
func networkCause(err error) string {
	if dial, ok := errors.AsType[*net.OpError](err); ok {
		return dial.Error()
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not valid"
	}
	return "the connection broke, or does not speak HTTP"
}

func (r *remote) header(lastEvent string, m message) http.Header {
	h := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for name, value := range r.link.Headers {
		h.Set(name, value)
	}
	if protocol.IsModern(m) {
		protocol.MirrorHeaders(h, m)
		return h
	}
	if m.Method() == "initialize" {
		return h
	}
	session, version := r.session.current()
	headers := map[string]string{protocol.HeaderSession: session, protocol.HeaderVersion: version, "Last-Event-ID": lastEvent}
	for name, value := range headers {
		if value != "" {
			h.Set(name, value)
		}
	}
	return h
}
