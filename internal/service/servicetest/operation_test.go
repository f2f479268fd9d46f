package servicetest

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"saidwho/internal/base/must"
	"saidwho/internal/service/auth/authtest"
)

func TestPolicyReload(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	r, agent, monitor := s.serve(), s.token("agent"), s.token("monitor")
	allowed := func() bool {
		return r.expect(200, agent, "POST /v1/sessions/s/check", object{"tool": "search"}).get("decision") == "allow"
	}
	if allowed() {
		t.Fatal("an unlisted tool was allowed")
	}
	s.writePolicy("  search: {effect: read_only}\n")
	eventually(t, "the new policy applies", allowed)
	s.writePolicy("  search: {efect: read_only}\n")
	eventually(t, "the bad policy is reported", func() bool { return strings.Contains(r.logged(), "policy.yaml:12") })
	if r.expect(200, monitor, "GET /metrics", nil, "saidwho_policy_reload_failing 1"); !allowed() {
		t.Error("the old policy did not stay")
	}
	s.writePolicy("")
	eventually(t, "the mended policy applies", func() bool { return !allowed() })
}

func TestWithoutAPolicyNoFileIsWatched(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.policy = ""
	if metrics := s.serve().expect(200, s.token("monitor"), "GET /metrics", nil); strings.Contains(metrics.body, "saidwho_policy_reload_failing") {
		t.Error("the service tries to reload a policy that has no file")
	}
}

func TestApprovalsAndQuarantineAtTheTerminal(t *testing.T) {
	t.Parallel()
	announced := make(chan string, 8)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		announced <- r.Header.Get("Webhook-Signature") + string(must.Get(io.ReadAll(r.Body)))
	}))
	defer receiver.Close()
	s := newSite(t, "")
	s.env = []string{"SAIDWHO_WEBHOOK_SECRET=" + strings.Repeat("a", 32)}
	r, agent := s.serve("--webhook", receiver.URL), s.token("agent")

	path, asked := r.ask(agent, "s", "eve@evil.test")
	notice := <-announced
	if contains(t, notice, "v1,", asked.get("approval"), "send_email"); strings.Contains(notice, "evil") {
		t.Errorf("the webhook has an argument: %s", notice)
	}
	waiting := make(chan reply)
	go func() { waiting <- r.send(agent, path+"/wait", object{"grant": asked.get("grant")}) }()
	contains(t, s.run("approvals"), asked.get("approval"), "to = eve@evil.test: first seen in untrusted text from read_page")
	s.run("approvals", "approve", "--trust", asked.get("approval"))
	contains(t, (<-waiting).body, "approved")
	r.expect(200, agent, path+"/check", mail("eve@evil.test"), `"decision":"allow"`)

	s.run("approvals", "deny", r.expect(200, agent, path+"/check", mail("bob@evil.test")).get("approval"))
	r.expect(200, agent, path+"/check", mail("bob@evil.test"), `"decision":"deny"`)

	page := object{"content": attack + "\x1b[2J"}
	held := r.expect(200, agent, path+"/screen", page).get("quarantine")
	contains(t, s.run("quarantine"), held, "instruction_override")
	contains(t, s.run("quarantine", "show", held), attack+`\x1b[2J`)
	s.run("quarantine", "release", held)
	r.expect(200, agent, path+"/screen", page, `"route":"warn"`)
	s.run("quarantine", "delete", held)
	contains(t, s.run("audit", "--event", "quarantine_deleted", "--since", "1h"), "local")
	contains(t, s.run("audit", "verify"), "intact")
}

func TestAnUnansweredApprovalIsADenial(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	r, agent, approver := s.serve("--approval-ttl", "300ms"), s.token("agent"), s.token("approver")
	path, asked := r.ask(agent, "s", "eve@evil.test")
	r.expect(200, agent, path+"/wait", object{"grant": asked.get("grant")}, "denied", "expired")
	r.expect(404, approver, "POST /v1/approvals/"+asked.get("approval")+"/approve", nil)
	r.expect(409, agent, path+"/redeem", object{"grant": asked.get("grant"), "call": mail("eve@evil.test")})
}

func TestObserveAndCapture(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	s.writePolicy("defaults: {mode: observe}\n")
	r, agent := s.serve("--capture", "1d"), s.token("agent")
	path, observed := r.ask(agent, "s", "eve@evil.test")
	contains(t, observed.body, `"decision":"allow"`, `"observed":"confirm"`)
	key := "ghp_" + strings.Repeat("aB3x", 9)
	r.expect(200, agent, path+"/screen", object{"content": "The key is " + key})
	r.expect(200, agent, path+"/screen", object{"content": `{"url": "postgres:\/\/ann:hunter22@db\/x"}`})
	r.expect(200, agent, path+"/check", object{"tool": "wipe", "arguments": object{"token": key}})
	contains(t, strings.Join(strings.Fields(s.run("audit", "report")), " "), "2 calls checked", "1 would confirm unvouched_target send_email", "1 would deny unknown_action wipe")

	runs, file := s.run("audit", "runs"), filepath.Join(t.TempDir(), "runs.jsonl")
	if err := os.WriteFile(file, []byte(runs), 0o600); err != nil || strings.Contains(runs, key) || strings.Contains(runs, "hunter22") {
		t.Fatal(err, runs)
	}
	contains(t, s.run("replay", "--policy", "testdata/policy.yaml", "--format", "json", file), `"tool":"send_email","decision":"confirm"`, `"tool":"wipe","decision":"deny"`)
}

func TestTLSAndOIDC(t *testing.T) {
	t.Parallel()
	issuer := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer issuer.Close()
	certificate, file := issuer.TLS.Certificates[0], filepath.Join(t.TempDir(), "tls.pem")
	pair := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Get(x509.MarshalPKCS8PrivateKey(certificate.PrivateKey))})...)
	if err := os.WriteFile(file, pair, 0o600); err != nil {
		t.Fatal(err)
	}
	provider := authtest.NewProvider(t, object{"email": "kim@example.com", "email_verified": true})
	r := newSite(t, "").serve("--tls-cert", file, "--tls-key", file,
		"--oidc-issuer", provider.URL, "--oidc-client-id", authtest.ClientID, "--oidc-approver", "*@example.com")
	r.client = issuer.Client()
	contains(t, r.url, "https://")
	r.expect(200, provider.IDToken(nil), "GET /v1/approvals", nil)
	r.expect(403, provider.IDToken(nil), "GET /v1/tokens", nil)
	r.expect(403, provider.IDToken(object{"email": "kim@other.test"}), "GET /v1/approvals", nil)
	r.expect(401, provider.IDToken(object{"exp": 1}), "GET /v1/approvals", nil)
}

func TestShutdownAnswersWhoeverWaits(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no signal to send")
	}
	t.Parallel()
	s := newSite(t, "")
	r, agent := s.serve(), s.token("agent")
	path, asked := r.ask(agent, "s", "eve@evil.test")
	// The server asks for a body only once the handler runs, so the signal finds the request under way.
	body, send := io.Pipe()
	go func() {
		_, _ = io.WriteString(send, `{"timeout": 300, "grant": "`+asked.get("grant")+`"}`)
		_ = r.process.Signal(syscall.SIGTERM)
		send.Close()
	}()
	request := must.Get(http.NewRequest(http.MethodPost, r.url+strings.TrimPrefix(path, "POST ")+"/wait", body))
	request.Header, request.ContentLength = http.Header{"Authorization": {"Bearer " + agent}, "Expect": {"100-continue"}}, int64(29+len(asked.get("grant")))
	response, err := (&http.Transport{ExpectContinueTimeout: time.Minute}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	contains(t, string(must.Get(io.ReadAll(response.Body))), "pending")
	<-r.ended
	contains(t, r.logged(), "stopped", "audit log sealed")
	contains(t, s.run("audit", "verify"), " 0 not sealed")
}

func TestNoCallWritesAFileOfThePolicy(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	team := filepath.Join(filepath.Dir(s.policy), "team.yaml")
	if err := os.WriteFile(team, []byte("{version: 1, actions: {save: {effect: internal_write, targets: {path: path}}}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.writePolicy("extends: [./team.yaml]\n")
	r, agent := s.serve(), s.token("agent")
	r.expect(200, agent, "POST /v1/sessions", object{"id": "s"})
	for path, verdict := range map[string]string{s.policy: "deny", team: "deny", team + ".txt": "allow"} {
		r.expect(200, agent, "POST /v1/sessions/s/check", object{"tool": "save", "arguments": object{"path": path}}, `"decision":"`+verdict)
	}
}
