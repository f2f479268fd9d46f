package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"saidwho/bench/rig"
	"saidwho/internal/base/must"
)

// process is a running server. Its CPU time and memory come from Linux's /proc.
type process struct {
	cmd            *exec.Cmd
	address, token string
	standard       bool // load it through net/http's client
}

func start(cmd *exec.Cmd) *process {
	log := json.NewDecoder(must.Get(cmd.StderrPipe()))
	rig.Check(cmd.Start())
	var line struct{ URL string }
	for line.URL == "" {
		rig.Check(log.Decode(&line))
	}
	go func() {
		for log.Decode(new(any)) == nil {
		}
	}()
	return &process{cmd: cmd, address: strings.TrimPrefix(line.URL, "http://")}
}

func (b bench) serve(db string, flags ...string) *process {
	token := must.Get(exec.Command(b.path("saidwho"), "tokens", "create", "--role", "agent", "--db", db).Output())
	serve := []string{"serve", "--listen", "127.0.0.1:0", "--policy", b.path("policy.yaml"), "--db", db}
	p := start(exec.Command(b.path("saidwho"), append(serve, flags...)...))
	p.token = strings.TrimSpace(string(token))
	return p
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func cpu(pid int) time.Duration {
	fields := strings.Fields(string(must.Get(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))
	return time.Duration(must.Get(strconv.Atoi(fields[13]))+must.Get(strconv.Atoi(fields[14]))) * 10 * time.Millisecond
}

func (p *process) memory() string {
	return fmt.Sprintf("%.1f MB (%.1f MB private)", rig.MemoryMB(p.cmd, "VmRSS"), rig.MemoryMB(p.cmd, "RssAnon"))
}

// connection is one client. Unless standard, it is lean, so that its own cost does not hide the server's.
type connection struct {
	*process
	net.Conn
	in        *bufio.Reader
	request   []byte
	transport http.Transport
	body      bytes.Buffer
}

func (p *process) dial() *connection {
	conn := must.Get(net.Dial("tcp", p.address))
	return &connection{process: p, Conn: conn, in: bufio.NewReaderSize(conn, 16<<10),
		transport: http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}}
}

// post panics unless the answer is 200 and holds want.
func (c *connection) post(path, body, want string) {
	response, err := c.exchange(path, body)
	rig.Check(err)
	defer response.Body.Close()
	c.body.Reset()
	must.Get(io.Copy(&c.body, response.Body))
	if response.StatusCode != http.StatusOK || !bytes.Contains(c.body.Bytes(), []byte(want)) {
		panic(response.Status + " " + c.body.String())
	}
}

func (c *connection) exchange(path, body string) (*http.Response, error) {
	if c.standard {
		request := must.Get(http.NewRequest(http.MethodPost, "http://"+c.address+path, strings.NewReader(body)))
		request.Header.Set("Authorization", "Bearer "+c.token)
		return c.transport.RoundTrip(request)
	}
	c.request = fmt.Appendf(c.request[:0],
		"POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s",
		path, c.address, c.token, len(body), body)
	must.Get(c.Write(c.request))
	return http.ReadResponse(c.in, nil)
}

func (p *process) post(path, body string) {
	c := p.dial()
	defer c.Close()
	c.post(path, body, "")
}

func (p *process) load(count int, length time.Duration, want string, request func(client, i int) (path, body string)) rate {
	connections := make([]*connection, count)
	for i := range connections {
		connections[i] = p.dial()
		defer connections[i].Close()
	}
	before, own := cpu(p.cmd.Process.Pid), cpu(os.Getpid())
	r := repeat(count, length, func(client int) func(int) {
		return func(i int) {
			path, body := request(client, i)
			connections[client].post(path, body, want)
		}
	})
	r.cpu, r.clientCPU = cpu(p.cmd.Process.Pid)-before, cpu(os.Getpid())-own
	return r
}

type rate struct {
	done                 int64
	took, cpu, clientCPU time.Duration
}

func repeat(count int, length time.Duration, client func(int) func(i int)) rate {
	var all sync.WaitGroup
	var done atomic.Int64
	started := time.Now()
	for number := range count {
		all.Go(func() {
			for i, step := 0, client(number); time.Since(started) < length; i++ {
				step(i)
				done.Add(1)
			}
		})
	}
	all.Wait()
	return rate{done: done.Load(), took: time.Since(started)}
}

func (r *rate) add(other rate) {
	*r = rate{r.done + other.done, r.took + other.took, r.cpu + other.cpu, r.clientCPU + other.clientCPU}
}

func (r rate) perSecond() float64 { return float64(r.done) / r.took.Seconds() }

func (r rate) print(name string, clients int) {
	each := " | "
	if r.cpu > 0 {
		each = fmt.Sprintf("%.1f µs | %.1f µs", r.cpu.Seconds()*1e6/float64(r.done), r.clientCPU.Seconds()*1e6/float64(r.done))
	}
	fmt.Printf("| %s | %d | %.0f | %s |\n", name, clients, r.perSecond(), each)
}
