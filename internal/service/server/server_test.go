package server

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"saidwho/internal/service/auth"
	"saidwho/internal/storage/keyring"
	"saidwho/internal/storage/store"
)

type running struct {
	*Server
	t    *testing.T
	url  string
	stop func() error
}

func start(t *testing.T, config Config) running {
	keys, _ := keyring.New(make([]byte, keyring.KeySize))
	config.Tokens, config.Log = auth.NewTokens(new(store.Memory), keys), slog.New(slog.DiscardHandler)
	s := New(config)
	for path, access := range map[string]Access{"/admins": Admins, "/people": People, "/agents": Agents, "/any": Anyone, "/proxy": LocalOrAgents} {
		s.Handle(path, access, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get(tokenHeader) != "" && access == LocalOrAgents {
				t.Error("the token would go to the provider")
			}
		}))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, listener) }()
	return running{s, t, "http://" + listener.Addr().String(), func() error { cancel(); return <-ended }}
}

func (s running) token(role auth.Role, tenant string, ttl time.Duration) (auth.Token, string) {
	token, text, err := s.Tokens.Create(s.t.Context(), auth.Identity{Name: "n", Role: role, Tenant: tenant}, ttl)
	if err != nil {
		s.t.Fatal(err)
	}
	return token, text
}

func (s running) expect(status int, path string, headers ...string) {
	s.t.Helper()
	request, _ := http.NewRequest(http.MethodGet, s.url+path, nil)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Error(err)
		return
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != status {
		s.t.Errorf("%s %v: got %d %s, want %d", path, headers, response.StatusCode, body, status)
	}
}

func TestRoles(t *testing.T) {
	s := start(t, Config{})
	for role, allowed := range map[auth.Role]string{
		auth.Agent: "/agents /any", auth.Approver: "/people /any", auth.Admin: "/admins /people /any /metrics", auth.Monitor: "/any /metrics",
	} {
		_, text := s.token(role, "", 0)
		for _, path := range []string{"/admins", "/people", "/agents", "/any", "/metrics"} {
			s.expect(map[bool]int{true: 200, false: 403}[strings.Contains(allowed, path)], path, "Authorization: bearer "+text)
			s.expect(401, path, "Authorization: Bearer "+text+"A")
			s.expect(401, path)
		}
	}
	_, text := s.token(auth.Admin, "acme", 0)
	s.expect(403, "/metrics", "Authorization: Bearer "+text)
}

func TestTokensEnd(t *testing.T) {
	s := start(t, Config{})
	_, expiring := s.token(auth.Agent, "", 100*time.Millisecond)
	token, text := s.token(auth.Agent, "acme", 0)
	if err := s.Tokens.Revoke(t.Context(), "other", token.ID); err == nil {
		t.Error("another tenant revoked it")
	}
	s.expect(200, "/agents", "Authorization: Bearer "+text)
	if err := s.Tokens.Revoke(t.Context(), "acme", token.ID); err != nil {
		t.Fatal(err)
	}
	s.expect(401, "/agents", "Authorization: Bearer "+text)
	s.expect(401, "/agents", "Authorization: Bearer "+expiring)
}

func TestHostAndOrigin(t *testing.T) {
	s := start(t, Config{Hosts: []string{"guard.test"}})
	s.expect(200, "/healthz", "Host: GUARD.test:80")
	s.expect(200, "/healthz", "Host: [::1]:80")
	s.expect(200, "/healthz", "Origin: "+s.url)
	s.expect(403, "/healthz", "Host: localhost.other.test")
	s.expect(403, "/healthz", "Origin: http://127.0.0.1:1")
	s.expect(403, "/healthz", "Origin: null")
}

func TestTheProxyIsOpenOnlyLocally(t *testing.T) {
	local, relayed := start(t, Config{}), start(t, Config{Hosts: []string{"guard.test"}})
	local.expect(200, "/proxy", "Authorization: Bearer provider-key")
	local.expect(401, "/proxy", "X-Forwarded-For: 192.0.2.1")
	local.expect(401, "/proxy", tokenHeader+": wrong")
	_, text := relayed.token(auth.Agent, "", 0)
	relayed.expect(401, "/proxy")
	relayed.expect(200, "/proxy", tokenHeader+": "+text)
}

func TestRateIsPerCaller(t *testing.T) {
	s := start(t, Config{Rate: 1})
	_, one := s.token(auth.Agent, "one", 0)
	_, other := s.token(auth.Agent, "other", 0)
	s.expect(200, "/any", "Authorization: Bearer "+one)
	s.expect(429, "/any", "Authorization: Bearer "+one)
	s.expect(200, "/any", "Authorization: Bearer "+other)
}

func TestRefusedCallersShareOneRate(t *testing.T) {
	s := start(t, Config{Rate: 1})
	_, agent := s.token(auth.Agent, "", 0)
	_, monitor := s.token(auth.Monitor, "", 0)
	s.expect(401, "/any")
	s.expect(429, "/any", "Authorization: Bearer wrong")
	s.expect(200, "/any", "Authorization: Bearer "+agent)
	s.expect(403, "/admins", "Authorization: Bearer "+monitor)
	s.expect(429, "/admins", "Authorization: Bearer "+monitor)
}

func TestShutdownLetsRequestsFinish(t *testing.T) {
	s := start(t, Config{})
	stopped := make(chan error)
	s.Handle("/slow", Open, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		go func() { stopped <- s.stop() }()
		<-s.Stopping().Done()
		time.Sleep(50 * time.Millisecond)
		w.WriteHeader(http.StatusAccepted)
	}))
	s.expect(202, "/slow")
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}
