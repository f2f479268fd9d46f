package helper

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A server is a port that the command listens on. The helper listens on the same port of the
// machine's loopback addresses, for the person's browser and for the session's other commands.
type server struct {
	inner netip.Addr
	open  []io.Closer
}

// serverCheck is how often we look whether a server has stopped listening.
const serverCheck = 250 * time.Millisecond

// firstEphemeralPort starts the range from which the kernel picks a port when asked for any.
const firstEphemeralPort = 32768

func (c *call) listen() error {
	socket, err := c.socket()
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if !localAddress(socket).IsValid() {
		return errKernel
	}
	if err := unix.Listen(socket, c.int(1)); err != nil {
		return err
	}
	at := localAddress(socket)
	port := int(at.Port())
	err = c.network.publish(at, c.status("Tgid", 10))
	if !errors.Is(err, unix.EADDRINUSE) || port >= firstEphemeralPort {
		return nil // at worst only this command reaches it
	}
	if pid := c.session.serverOf(port); pid != "" {
		c.report(PortInUse, fmt.Sprintf("%d, which an earlier command still serves; `kill %s` stops that", port, pid))
	}
	_ = unix.Shutdown(socket, unix.SHUT_RD) // stops listening
	return unix.EADDRINUSE
}

func (n *network) publish(at netip.AddrPort, pid int) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	port := int(at.Port())
	delete(n.closed, port)
	if n.servers[port] != nil {
		return nil
	}
	s := &server{inner: at.Addr().Unmap()}
	n.servers[port] = s
	if len(n.servers) == 1 {
		go n.watchServers()
	}
	four, err := n.listenOutside(port)
	if err != nil {
		if errors.Is(err, unix.EADDRINUSE) && port < firstEphemeralPort {
			delete(n.servers, port)
		}
		return err
	}
	listeners := []net.Listener{four}
	if six, err := net.Listen("tcp6", "[::1]:"+strconv.Itoa(port)); err == nil {
		listeners = append(listeners, six)
	} else if errors.Is(err, unix.EADDRINUSE) { // a claim would open that other server to the session
		delete(n.servers, port)
		return errors.Join(err, four.Close())
	}
	if claim, err := n.session.claimPort(port, pid); err == nil {
		s.open = append(s.open, claim)
	}
	for _, listener := range listeners {
		s.open = append(s.open, listener)
		go n.admit(listener, s.inner, at.Port())
	}
	return nil
}

// listenOutside waits a moment for the helper of a server that has just been stopped.
func (n *network) listenOutside(port int) (net.Listener, error) {
	for deadline := time.Now().Add(2 * serverCheck); ; time.Sleep(serverCheck / 10) {
		wasServed := n.session.serverOf(port) != ""
		listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port))
		if err == nil || !wasServed || time.Now().After(deadline) {
			return listener, err
		}
	}
}

// admit passes connections from outside to the server.
func (n *network) admit(listener net.Listener, inner netip.Addr, port uint16) {
	for outer, err := listener.Accept(); err == nil; outer, err = listener.Accept() {
		go func() {
			var conn net.Conn
			err := n.namespace.do(func() (err error) {
				conn, err = dialLoopback(inner, port)
				return err
			})
			if err != nil {
				outer.Close()
				return
			}
			Join(conn, outer)
		}()
	}
}

func (n *network) serves(port int) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.servers[port] != nil
}

func (n *network) watchServers() {
	for range time.Tick(serverCheck) {
		if n.closeUnusedPorts() == 0 {
			return
		}
	}
}

// closeUnusedPorts returns how many are left.
func (n *network) closeUnusedPorts() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.servers) == 0 {
		return 0
	}
	var listening map[int]bool
	if n.namespace.do(func() error { listening = listeningPorts(); return nil }) != nil {
		return len(n.servers)
	}
	for port, s := range n.servers {
		if !listening[port] {
			for _, open := range s.open {
				open.Close()
			}
			delete(n.servers, port)
		}
	}
	return len(n.servers)
}

// listeningPorts reads the tables of this thread's network.
func listeningPorts() map[int]bool {
	const listenState = "0A"
	ports := map[int]bool{}
	for line := range strings.Lines(SmallFile("/proc/thread-self/net/tcp") + SmallFile("/proc/thread-self/net/tcp6")) {
		if fields := strings.Fields(line); len(fields) > 3 && fields[3] == listenState {
			_, digits, _ := strings.Cut(fields[1], ":")
			port, _ := strconv.ParseUint(digits, 16, 16) // the kernel wrote it
			ports[int(port)] = true
		}
	}
	return ports
}

func (n *network) noteClosed(port int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.closed[port] = true
}

// reportClosedPorts reports those at which the command would have found a server, but for the walls.
func (n *network) reportClosedPorts() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.closed) == 0 {
		return
	}
	for port := range listeningPorts() {
		if n.closed[port] && n.session.serverOf(port) == "" {
			n.report(Port, strconv.Itoa(port))
		}
	}
}
