package helper

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A network is the command's, which has only a loopback device. A connection to anywhere else is
// made to the relay instead, and the helper passes the relay's end on.
type network struct {
	*walls
	namespace namespace

	relaying  sync.Mutex // held from connecting to the relay until accepting
	relay     int
	relayPort uint16

	names   *resolver
	mu      sync.Mutex
	servers map[int]*server // by port
	closed  map[int]bool    // local ports at which the command found nothing
}

func newNetwork(w *walls) (*network, error) {
	n := &network{walls: w, servers: map[int]*server{}, closed: map[int]bool{}}
	return n, onOwnThread(func() (err error) {
		if n.namespace, err = newNamespace(unix.CLONE_NEWNET, "net"); err != nil {
			return err
		}
		if err := startLoopback(); err != nil {
			return lacking(Namespaces, "starting the loopback device", err)
		}
		if n.names, err = startResolver(); err != nil {
			return err
		}
		return n.openRelay()
	})
}

func startLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	device, _ := unix.NewIfreq("lo") // the names are short enough
	device.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	// With no address but 127.0.0.1, the C library would look up no names.
	alias, _ := unix.NewIfreq("lo:1")
	return errors.Join(unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, device),
		alias.SetInet4Addr(ownAddress().AsSlice()), unix.IoctlIfreq(fd, unix.SIOCSIFADDR, alias))
}

func (n *network) openRelay() (err error) {
	const kind = unix.SOCK_STREAM | unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK
	if n.relay, err = unix.Socket(unix.AF_INET6, kind, 0); err != nil {
		if n.relay, err = unix.Socket(unix.AF_INET, kind, 0); err != nil {
			return err
		}
	}
	if err := unix.Listen(n.relay, 128); err != nil {
		return err
	}
	n.relayPort = localAddress(n.relay).Port()
	return nil
}

// divert connects one of the command's sockets to the relay, and returns the other end.
// The error may be EINPROGRESS, which the command expects of a socket that does not block.
func (n *network) divert(socket int, to netip.AddrPort) (end int, err error) {
	n.relaying.Lock()
	defer n.relaying.Unlock()
	err = connectTo(socket, netip.AddrPortFrom(loopbackLike(to.Addr()), n.relayPort))
	if err != nil && !errors.Is(err, unix.EINPROGRESS) {
		return -1, err
	}
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); {
		end, peer, acceptErr := unix.Accept4(n.relay, unix.SOCK_CLOEXEC)
		if acceptErr != nil {
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(n.relay), Events: unix.POLLIN}}, 100)
		} else if addressOf(peer).Port() == localAddress(socket).Port() {
			return end, err
		} else {
			unix.Close(end)
		}
	}
	return -1, unix.ETIMEDOUT
}

// toProxy hands a connection to our caller, which judges what is said on it.
func (n *network) toProxy(socket int, to netip.AddrPort) error {
	if n.ended.Load() {
		return unix.ENETUNREACH
	}
	end, err := n.divert(socket, to)
	if end >= 0 {
		file := os.NewFile(uintptr(end), "connection")
		defer file.Close()
		_ = n.channel.Send(Message{Destination: n.names.destination(to)}, file) // or the connection just ends
	}
	return err
}

// toMachine joins a socket to a local port of the machine.
func (n *network) toMachine(socket int, to netip.AddrPort) error {
	outer, err := dialLoopback(to.Addr().Unmap(), to.Port())
	if err != nil {
		return unix.ECONNREFUSED
	}
	end, err := n.divert(socket, to)
	if end < 0 {
		outer.Close()
	} else if inner, err := connOf(end); err == nil {
		go Join(inner, outer)
	}
	return err
}

// dialLoopback tries the other loopback address too, as "localhost" means either.
func dialLoopback(first netip.Addr, port uint16) (conn net.Conn, err error) {
	for _, address := range []netip.Addr{first, netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()} {
		if conn, err = net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(netip.AddrPortFrom(address, port))); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// Join copies both ways until both have ended, and closes the connections.
func Join(a, b net.Conn) {
	defer a.Close()
	defer b.Close()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
			_ = half.CloseWrite()
		} else {
			to.Close()
		}
	}
	var other sync.WaitGroup
	other.Go(func() { pass(a, b) })
	pass(b, a)
	other.Wait()
}

// loopbackLike is the loopback address in the form that a socket for address takes.
func loopbackLike(address netip.Addr) netip.Addr {
	four := netip.AddrFrom4([4]byte{127, 0, 0, 1})
	switch {
	case address.Is4():
		return four
	case address.Is4In6():
		return netip.AddrFrom16(four.As16())
	}
	return netip.IPv6Loopback()
}

func connectTo(socket int, to netip.AddrPort) error {
	if to.Addr().Is4() {
		return unix.Connect(socket, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())})
	}
	return unix.Connect(socket, &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())})
}

func localAddress(socket int) netip.AddrPort {
	address, _ := unix.Getsockname(socket) // nil gives the zero address
	return addressOf(address)
}

func addressOf(address unix.Sockaddr) netip.AddrPort {
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(a.Addr), uint16(a.Port))
	}
	return netip.AddrPort{}
}
