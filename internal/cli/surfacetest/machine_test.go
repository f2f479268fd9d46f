package surfacetest

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"saidwho/internal/base/must"
	"saidwho/internal/cli"
)

// TestMain puts this binary on the path as saidwho.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"saidwho": func() { os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

type object = map[string]any

// A machine runs saidwho's commands, with a home folder and a store of its own.
type machine struct {
	*testing.T
	home, project string
}

func newMachine(t *testing.T) machine { return machine{t, t.TempDir(), t.TempDir()} }

func (m machine) check(err error) {
	if m.Helper(); err != nil {
		m.Fatal(err)
	}
}

func (m machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.Context(), program, args...)
	cmd.Dir = m.project
	cmd.Env = []string{"HOME=" + m.home, "USERPROFILE=" + m.home, "SAIDWHO_HOME=" + filepath.Join(m.home, "state"), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// run gives a command its input, if any, as JSON.
func (m machine) run(input any, program string, args ...string) []byte {
	m.Helper()
	var stderr strings.Builder
	cmd := m.command(program, args...)
	if cmd.Stderr = &stderr; input != nil {
		cmd.Stdin = bytes.NewReader(must.Get(json.Marshal(input)))
	}
	out, err := cmd.Output()
	if err != nil {
		m.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return out
}

// serve starts the service and returns its URL.
func (m machine) serve(args ...string) string {
	cmd := m.command("saidwho", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	log := must.Get(cmd.StderrPipe())
	m.check(cmd.Start())
	m.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	var seen []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var entry struct{ Msg, URL string }
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "listening" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return entry.URL
		}
		seen = append(seen, lines.Text())
	}
	m.Fatalf("serve did not start: %q", seen)
	return ""
}

func (m machine) post(url, token, body string) []byte {
	m.Helper()
	request := must.Get(http.NewRequestWithContext(m.Context(), http.MethodPost, url, strings.NewReader(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	m.check(err)
	defer response.Body.Close()
	reply := must.Get(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		m.Fatalf("%s: %s: %s", url, response.Status, reply)
	}
	return reply
}

func (m machine) agentToken() string {
	return strings.TrimSpace(string(m.run(nil, "saidwho", "tokens", "create", "--role", "agent")))
}

func (m machine) approve(id string) { m.run(nil, "saidwho", "approvals", "approve", id) }

// logged returns the audit log's answer to each call.
func (m machine) logged() []answer {
	return decodeAll[answer](m.run(nil, "saidwho", "audit", "export", "--event", "call_checked"))
}

func decodeAll[T any](lines []byte) (all []T) {
	for line := range bytes.Lines(lines) {
		all = append(all, decode[T](line))
	}
	return all
}

func decode[T any](data []byte) (value T) {
	err := json.Unmarshal(data, &value)
	return must.Get(value, err)
}
