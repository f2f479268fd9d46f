package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"saidwho"
	"saidwho/internal/mcp/protocol"
	"saidwho/internal/mcp/transport"
	"saidwho/internal/policy"
)

// Given "connect ADDRESS", the test binary is a child process that joins its standard streams to
// a server inside the test.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "connect" {
		conn, err := net.Dial("tcp", os.Args[2])
		if err != nil {
			os.Exit(2)
		}
		go func() { _, _ = io.Copy(conn, os.Stdin); os.Exit(0) }()
		_, _ = io.Copy(os.Stdout, conn)
		os.Exit(3)
	}
	os.Exit(m.Run())
}

func asChild(t *testing.T, serve func(net.Conn)) policy.Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { defer conn.Close(); serve(conn) }()
		}
	}()
	self, _ := os.Executable()
	return policy.Server{Command: []string{self, "connect", listener.Addr().String()}, Env: map[string]string{"GORACE": "atexit_sleep_ms=0"}, Pack: policy.AutoPack}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if absent, negated := strings.CutPrefix(want, "!"); strings.Contains(got, absent) == negated {
			t.Errorf("want %q in %.1500s", want, got)
		}
	}
}

// script is a legacy server whose answers a test writes by hand.
type script struct {
	mu       sync.Mutex
	tools    string            // the inside of the array
	results  map[string]string // by tool name or method
	failures map[string]string // errors, by method
	// handle, if set, sees each message first, and reports whether it dealt with it.
	handle func(m message, conn net.Conn) bool
	lines  []string
}

func (s *script) serve(conn net.Conn) {
	protocol.ReadMessages(conn, func(line string, _ error) {
		m := protocol.Compose(line)
		s.mu.Lock()
		s.lines = append(s.lines, line)
		result, known := s.results[protocol.Subject(m).Text]
		if !known {
			result, known = s.results[m.Method()]
		}
		tools := s.tools
		s.mu.Unlock()
		switch {
		case s.handle != nil && s.handle(m, conn), m.IsResponse(), m.IsNotification():
			return
		case s.failures[m.Method()] != "":
			fmt.Fprintf(conn, `{"jsonrpc":"2.0","id":%s,"error":%s}`+"\n", m.ID().Raw(line), s.failures[m.Method()])
			return
		case known:
		case m.Method() == "initialize":
			result = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"s","version":"1"}}`
		case m.Method() == "tools/list":
			result = `{"tools":[` + tools + `]}`
		case m.Method() == "tools/call":
			result = textResult("done")
		default:
			fmt.Fprintln(conn, protocol.ErrorTo(m, protocol.Refuse(protocol.CodeMethodNotFound, "no")).JSON)
			return
		}
		fmt.Fprintf(conn, `{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", m.ID().Raw(line), protocol.OneLine(result))
	})
}

// heard returns what the server has received that holds text.
func (s *script) heard(text string) (lines []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, line := range s.lines {
		if strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return lines
}

func textResult(text string) string { return `{"content":[` + protocol.TextBlock(text) + `]}` }

func toolDef(name, description string, arguments ...string) string {
	for i, argument := range arguments {
		arguments[i] = protocol.Quote(argument) + `:{"type":"string"}`
	}
	return fmt.Sprintf(`{"name":%q,"description":%s,"inputSchema":{"type":"object","properties":{%s}}}`, name, protocol.Quote(description), strings.Join(arguments, ","))
}

// world is one machine's state, which several gateways may share.
type world struct {
	t     *testing.T
	store saidwho.Store
	key   []byte
}

func newWorld(t *testing.T) *world { return &world{t, saidwho.NewMemoryStore(), saidwho.NewKey()} }

func (w *world) gateway(policyText string, servers ...Server) *Gateway {
	p, err := policy.Parse("policy.yaml", []byte("version: 1\n"+policyText))
	check(w.t, err)
	guard, err := saidwho.New(p, saidwho.Options{Store: w.store, Key: w.key})
	check(w.t, err)
	g, err := New(Options{Guard: guard, Store: w.store, Key: w.key, Servers: servers, Stderr: os.Stderr, Logf: func(string, ...any) {}})
	check(w.t, err)
	return g
}

// wrap is a gateway before one scripted server. With no policy it chooses its own.
func (w *world) wrap(policyText string, s *script) *Gateway {
	spec := NewServer("s", asChild(w.t, s.serve))
	if spec.Identity = fmt.Sprintf("script %p", s); policyText != "" {
		spec.Pack = ""
	}
	return w.gateway(policyText, spec)
}

// stdio serves a gateway on a pair of pipes.
func stdio(t *testing.T, g *Gateway) (io.ReadCloser, io.WriteCloser, <-chan error) {
	fromGateway, out, err := os.Pipe()
	check(t, err)
	in, toGateway, err := os.Pipe()
	check(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	ended, stopped := make(chan error, 1), make(chan struct{})
	go func() {
		ended <- g.ServeStdio(ctx, in, out, transport.Caller{Principal: "tester"})
		out.Close()
		close(stopped)
	}()
	t.Cleanup(func() { cancel(); <-stopped; toGateway.Close(); fromGateway.Close() })
	_ = fromGateway.SetReadDeadline(time.Now().Add(time.Minute))
	return fromGateway, toGateway, ended
}

// rawClient is a client that writes its own bytes.
type rawClient struct {
	t     *testing.T
	in    *bufio.Reader
	out   io.WriteCloser
	ended <-chan error
	sent  int
	// answer is given to each question, and prompts keeps their texts.
	answer  string
	prompts []string
	notes   []string
}

const (
	yes = `{"action":"accept","content":{"ok":true}}`
	no  = `{"action":"decline"}`
)

func dial(t *testing.T, g *Gateway) *rawClient {
	in, out, ended := stdio(t, g)
	return &rawClient{t: t, in: bufio.NewReader(in), out: out, ended: ended}
}

// connect opens a legacy connection. With an answer, the client can show forms.
func connect(t *testing.T, g *Gateway, answer string) *rawClient {
	c, capabilities := dial(t, g), "{}"
	if c.answer = answer; answer != "" {
		capabilities = `{"elicitation":{}}`
	}
	c.request("initialize", `{"protocolVersion":"2025-11-25","capabilities":`+capabilities+`,"clientInfo":{"name":"c","version":"1"}}`)
	c.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

func (c *rawClient) send(line string) { _, _ = io.WriteString(c.out, line+"\n") }

// response reads on to the next one.
func (c *rawClient) response() message {
	c.t.Helper()
	for {
		line, err := c.in.ReadString('\n')
		check(c.t, err)
		line = strings.TrimSuffix(line, "\n")
		switch m := protocol.Compose(line); {
		case m.IsResponse():
			return m
		case m.IsNotification():
			c.notes = append(c.notes, line)
		default:
			c.prompts = append(c.prompts, m.Get("params", "message").Text)
			c.send(protocol.ResultTo(m, c.answer).JSON)
		}
	}
}

func (c *rawClient) request(method, params string) message {
	c.t.Helper()
	c.sent++
	c.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, c.sent, method, protocol.OneLine(params)))
	return c.response()
}

func (c *rawClient) call(tool, arguments string) string {
	c.t.Helper()
	return c.request("tools/call", `{"name":`+protocol.Quote(tool)+`,"arguments":`+arguments+`}`).JSON
}
