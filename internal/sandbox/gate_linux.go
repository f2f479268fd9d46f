package sandbox

import (
	"bufio"
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"saidwho/internal/sandbox/helper"
)

// The gate takes every connection that a command makes to another machine. The command needs no
// proxy settings for that, and has no way round.
type gate struct {
	*Command
	openings  []*opening
	refused   *refusals
	authority *authority // nil if no web request could pass
	plan      *helper.Plan

	// lasts ends with the command, and with it every connection.
	lasts  context.Context
	end    context.CancelFunc
	asking sync.Mutex
	web    func() *webGate
}

func newGate(c *Command, refused *refusals) (*gate, error) {
	g := &gate{Command: c, refused: refused}
	for _, host := range c.Open.Hosts {
		o, err := parseHost(host)
		if err != nil {
			return nil, err
		}
		g.openings = append(g.openings, o)
	}
	g.lasts, g.end = context.WithCancel(context.Background())
	g.web = sync.OnceValue(func() *webGate { return newWebGate(g) })
	return g, nil
}

func (g *gate) close() {
	g.end()
	g.asking.Lock() // waits for a call of Ask
	defer g.asking.Unlock()
}

// prepare makes the command's tools trust the gate, and git use our ssh.
func (g *gate) prepare(p *helper.Plan, env *environment) (err error) {
	g.plan = p
	if len(g.openings) == 0 && g.Ask == nil {
		return nil
	}
	if g.authority, err = sessionAuthority(p.Session); err != nil {
		return err
	}
	g.authority.install(p, env)
	for _, o := range g.openings {
		if o.Purpose == Download && env.get("npm_config_audit") == "" {
			env.set("npm_config_audit", "false") // it would upload the list of packages
		}
		if o.scheme == "ssh" {
			env.set("GIT_SSH_COMMAND", helper.SSHProgram)
			env.set("GIT_SSH_VARIANT", "ssh")
			if p.Program, err = os.Executable(); err != nil {
				return err
			}
		}
	}
	return nil
}

// localPorts are those at which a Host may be on this machine.
func (g *gate) localPorts() (ports []int) {
	for _, o := range g.openings {
		if port, err := strconv.Atoi(o.port); err == nil && o.scheme != "ssh" {
			ports = append(ports, port)
		}
	}
	return ports
}

// firstWords is how long a client may take to show that it speaks HTTP or TLS.
const firstWords = 3 * time.Second

const tlsHandshake = 0x16

func (g *gate) serve(file *os.File, destination string) {
	conn, err := net.FileConn(file)
	file.Close()
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(g.lasts, func() { conn.Close() })()
	name, port, _ := net.SplitHostPort(destination) // the helper joined them
	if destination == helper.SSHAddress {
		g.serveSSH(conn)
		return
	}
	if o := g.tunnelTo(name, port); o != nil {
		if outer, err := new(net.Dialer).DialContext(g.lasts, "tcp", net.JoinHostPort(o.name, port)); err == nil {
			helper.Join(conn, outer)
		}
		return
	}
	if g.authority == nil || !g.serveWeb(conn, name, port) {
		g.refused.add(RefusedConnect, destination)
	}
}

func (g *gate) tunnelTo(name, port string) *opening {
	i := slices.IndexFunc(g.openings, func(o *opening) bool {
		return o.Purpose == Connect && o.port == port && (o.name == name || isLoopback(o.name) && isLoopback(name))
	})
	if i < 0 {
		return nil
	}
	return g.openings[i]
}

func isLoopback(name string) bool {
	address, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && address.IsLoopback()
}

// serveWeb reports whether the client spoke HTTP.
func (g *gate) serveWeb(conn net.Conn, name, port string) bool {
	_ = conn.SetDeadline(time.Now().Add(firstWords))
	reader := bufio.NewReader(conn)
	first, err := reader.Peek(4)
	if err != nil {
		return false
	}
	var client net.Conn = peekedConn{conn, reader}
	scheme := "http"
	if first[0] == tlsHandshake {
		secure := tls.Server(client, g.authority.serving(name))
		if secure.HandshakeContext(g.lasts) != nil {
			return false
		}
		client, scheme = secure, "https"
	} else if !startsRequest(string(first)) {
		return false
	}
	_ = conn.SetDeadline(time.Time{})
	g.web().serve(client, scheme, port)
	return true
}

func startsRequest(first string) bool {
	return slices.Contains([]string{"GET ", "HEAD", "POST", "PUT ", "PATC", "DELE", "OPTI"}, first)
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (g *gate) ask(r Request) bool {
	g.asking.Lock()
	defer g.asking.Unlock()
	return g.Ask != nil && g.lasts.Err() == nil && g.Ask(r)
}
