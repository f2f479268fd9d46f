// Package peers runs the built binary with the official conformance suite, SDK clients and
// reference servers. .ci/setup/mcp.sh installs those, and .ci/checks/mcp.sh switches this on.
package peers

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// machine is a scratch home, with a clean environment for whatever runs in it.
type machine struct {
	t                          *testing.T
	home, project, peers, self string
}

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, home: t.TempDir(), peers: os.Getenv("MCP_PEERS"), self: os.Getenv("SAIDWHO_BIN")}
	if m.peers == "" || m.self == "" || os.Getenv("TEST_MCP_PEERS") == "" {
		t.Skip("run .ci/run mcp")
	}
	m.project = filepath.Join(m.home, "project")
	m.check(os.Mkdir(m.project, 0o700))
	return m
}

func (m *machine) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) peer(path string) string { return filepath.Join(m.peers, path) }

func (m *machine) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = m.project, []string{"HOME=" + m.home, "PATH=/usr/bin:/bin", "NODE_PATH=" + m.peer("node_modules")}
	return cmd
}

func (m *machine) run(input string, argv ...string) string {
	m.t.Helper()
	var stderr strings.Builder
	cmd := m.command(argv...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", argv[0], err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// start runs a program until the test ends. It is not stopped by an interrupt, which the children
// of a background job ignore.
func (m *machine) start(stderr io.Writer, argv ...string) {
	cmd := m.command(argv...)
	cmd.Stderr = stderr
	m.check(cmd.Start())
	m.t.Cleanup(func() { _ = cmd.Process.Signal(syscall.SIGTERM); _ = cmd.Wait() })
}

func (m *machine) write(name, text string) string {
	path := filepath.Join(m.home, name)
	m.check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func toJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// serve starts the service, and returns its address and an agent's token.
func (m *machine) serve(policy string) (url, token string) {
	token = m.run("", m.self, "tokens", "create", "--role", "agent")
	stderr, log, err := os.Pipe()
	m.check(err)
	m.start(log, m.self, "serve", "--listen", "127.0.0.1:0", "--policy", m.write("policy.yaml", policy))
	log.Close()
	var said strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		var line struct{ Msg, URL string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Msg == "listening" {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return line.URL, token
		}
		fmt.Fprintln(&said, lines.Text())
	}
	m.t.Fatal(&said)
	return "", ""
}
