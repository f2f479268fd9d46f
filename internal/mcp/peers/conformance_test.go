package peers

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// conformance runs the suite and returns each check's failure, or "" if it passed.
func (m *machine) conformance(address, revision string) map[string]string {
	out := m.t.TempDir()
	_ = m.command(m.peer("node/bin/node"), m.peer("node_modules/.bin/conformance"),
		"server", "--url", address, "--requirements", revision, "--output-dir", out).Run() // the files say what failed
	files, _ := filepath.Glob(out + "/*/checks.json")
	failures := map[string]string{}
	for _, file := range files {
		var checks []struct{ ID, Name, Status, ErrorMessage string }
		data, err := os.ReadFile(file)
		m.check(err)
		m.check(json.Unmarshal(data, &checks))
		scenario := filepath.Base(filepath.Dir(file))
		for _, c := range checks {
			name := scenario[:len(scenario)-len("-2026-01-01T00-00-00-000Z")] + "/" + c.ID + "/" + c.Name
			if c.Status == "SUCCESS" {
				failures[name] += ""
			} else if c.Status != "INFO" {
				failures[name] += c.Status + " " + c.ErrorMessage
			}
		}
	}
	return failures
}

// withToken adds the token that the suite cannot send. The Host and Origin headers pass as they are.
func (m *machine) withToken(address, token string) string {
	target, err := url.Parse(address)
	m.check(err)
	relay := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, ErrorHandler: func(http.ResponseWriter, *http.Request, error) {},
		Rewrite: func(r *httputil.ProxyRequest) {
			// Flushing a response closes the request's body, which must not be in use by then.
			if body, _ := io.ReadAll(r.In.Body); len(body) > 0 {
				r.Out.Body = io.NopCloser(bytes.NewReader(body))
			}
			r.SetURL(target)
			r.Out.Host = r.In.Host
			r.Out.Header.Set("Authorization", "Bearer "+token)
		}})
	m.t.Cleanup(relay.Close)
	return relay.URL
}

func (m *machine) startEverything(program string, stateless bool) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	m.check(err)
	address := free.Addr().String()
	free.Close()
	m.start(nil, program, "-http="+address, fmt.Sprint("-stateless=", stateless))
	for range 1200 {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			break
		}
		time.Sleep(25 * time.Millisecond)
	}
	return "http://" + address + "/mcp"
}

func TestConformanceHoldsThroughTheGateway(t *testing.T) {
	everything := filepath.Join(newMachine(t).home, "everything")
	if out, err := exec.Command("go", "build", "-o", everything, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			modern := revision >= "2026"
			direct := m.conformance(m.startEverything(everything, modern), revision)
			service, token := m.serve(fmt.Sprintf(`{version: 1, actions: {"*": {effect: read_only}}, servers: {http: {url: %q}, stdio: {command: [%q]}}}`,
				m.startEverything(everything, modern), everything))
			for _, server := range []string{"http", "stdio"} {
				through, passed := m.conformance(m.withToken(service, token)+"/mcp/"+server, revision), 0
				for check, failure := range direct {
					got, ran := through[check]
					if !ran && (strings.HasSuffix(check, "/ServerSSEStreamsFunctional") || strings.HasSuffix(check, "/ServerSendsRetryField")) {
						continue // the suite skips these where an answer comes as plain JSON, which ours does if nothing precedes it
					}
					if failure == "" && (got != "" || !ran) {
						t.Errorf("%s server: %s: ran %v: %s", server, check, ran, got)
					} else if failure == "" {
						passed++
					}
				}
				if t.Logf("%s server: %d checks pass both directly and through the gateway", server, passed); passed < 50 {
					t.Error("too few checks ran")
				}
			}
		})
	}
}
