package helper

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socket returns a copy of the socket in the call's first argument.
func (c *call) socket() (int, error) {
	process, err := unix.PidfdOpen(int(c.thread), 0)
	if err != nil { // not the first thread of its process
		if process, err = unix.PidfdOpen(c.status("Tgid", 10), 0); err != nil {
			return 0, err
		}
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, c.int(0), 0)
}

// An address is a copy of the call's struct sockaddr.
type address []byte

func (c *call) address() (address, error) {
	if length := c.int(2); length >= 2 && length <= 128 {
		return c.bytes(c.args[1], length)
	}
	return nil, unix.EINVAL
}

func (a address) family() uint16 { return binary.NativeEndian.Uint16(a) }

// path is "" for all but a Unix socket in the file system. Abstract ones belong to the network namespace.
func (a address) path() string {
	if a.family() != unix.AF_UNIX {
		return ""
	}
	text, _, _ := strings.Cut(string(a[2:]), "\x00")
	return text
}

func (a address) internet() (to netip.AddrPort, ok bool) {
	switch {
	case a.family() == unix.AF_INET && len(a) >= 8:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), binary.BigEndian.Uint16(a[2:])), true
	case a.family() == unix.AF_INET6 && len(a) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])), binary.BigEndian.Uint16(a[2:])), true
	}
	return to, false
}

func (a address) connect(socket int) error {
	_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&a[0])), uintptr(len(a)))
	return asError(errno)
}

// connect is never left to the kernel: a read-only mount does not close the sockets on it, and
// the command could swap the address after we had looked.
func (c *call) connect() error {
	to, err := c.address()
	if err != nil {
		return err
	}
	connect := func(socket int) error { return c.network.connect(socket, to) }
	if to.path() != "" {
		file, err := c.openSocket(to.path())
		if err != nil {
			return err
		}
		connect = func(socket int) error {
			defer unix.Close(file)
			return unix.Connect(socket, &unix.SockaddrUnix{Name: ownFile(file)})
		}
	}
	socket, err := c.socket()
	if err != nil {
		socket = -1 // connect says so, and closes its file
	}
	return c.later(func() error {
		defer unix.Close(socket)
		return connect(socket)
	})
}

func (n *network) connect(socket int, raw address) error {
	to, isInternet := raw.internet()
	protocol, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_PROTOCOL) // connect says what is wrong
	if !isInternet || protocol != unix.IPPROTO_TCP && protocol != unix.IPPROTO_MPTCP {
		return raw.connect(socket)
	}
	port, host := int(to.Port()), to.Addr().Unmap()
	switch {
	case !host.IsLoopback() && !host.IsUnspecified() && (host != ownAddress() || port == 22):
		return n.toProxy(socket, to)
	case to.Port() == n.relayPort:
		return unix.ECONNREFUSED
	case n.serves(port):
		return raw.connect(socket)
	case slices.Contains(n.Ports, port) || n.session.serverOf(port) != "":
		return n.toMachine(socket, to)
	case slices.Contains(n.ProxiedPorts, port):
		return n.toProxy(socket, to)
	}
	n.noteClosed(port)
	return raw.connect(socket)
}

// openSocket opens a socket's file if the command may connect to it.
func (c *call) openSocket(name string) (file int, err error) {
	t, err := c.resolveText(unix.AT_FDCWD, name, true)
	if errors.Is(err, errKernel) || err == nil && !t.exists {
		return 0, unix.ENOENT
	} else if err != nil {
		return 0, err
	}
	root := c.view.root
	isOpened := WithinAny(c.Sockets, t.path) || c.isSocketOfOpenPort(t.path)
	if isOpened {
		root = c.view.machine // a layer shows a socket, and does not lead to it
	}
	if file, err = openFile(root, t.path, unix.O_PATH, 0, unix.S_IFSOCK); err != nil {
		return 0, unix.ECONNREFUSED
	}
	// Only confined commands can have made a socket on a mount that is writable in the view.
	var mount unix.Statfs_t
	isOwn := unix.Fstatfs(file, &mount) == nil && mount.Flags&unix.ST_RDONLY == 0
	if isOpened || isOwn || exists(c.session.socketMark(file, "", unix.AT_EMPTY_PATH)) {
		return file, nil
	}
	unix.Close(file)
	if !isLookupService(t.path) {
		c.report(Socket, t.path)
	}
	return 0, unix.EACCES
}

// isSocketOfOpenPort reports where psql looks for the server of a port when it is given no host.
func (c *call) isSocketOfOpenPort(file string) bool {
	port, err := strconv.Atoi(strings.TrimPrefix(path.Base(file), ".s.PGSQL."))
	return err == nil && slices.Contains(c.Ports, port) && path.Dir(file) == "/run/postgresql"
}

// isLookupService reports the sockets that the C library tries by itself, and does without.
func isLookupService(file string) bool {
	return WithinAny([]string{"/run/nscd", "/run/systemd/resolve", "/run/systemd/userdb", "/var/lib/sss"}, file)
}

// bind makes a Unix socket in the workspace. The kernel can do all the others.
func (c *call) bind() error {
	at, err := c.address()
	if err != nil || at.path() == "" {
		return errKernel
	}
	t, err := c.resolveText(unix.AT_FDCWD, at.path(), false)
	if err != nil {
		return err
	} else if t.exists {
		return unix.EADDRINUSE
	}
	return c.createAt(t, makeOther, func(_ *target, dir int, name string) error {
		socket, err := c.socket()
		if err != nil {
			return err
		}
		defer unix.Close(socket)
		if err := unix.Fchdir(dir); err != nil {
			return err
		}
		if path.IsAbs(at.path()) && len(t.path) < len(unix.RawSockaddrUnix{}.Path) {
			name = t.path // servers ask for their own address
		} else {
			name = "./" + name
		}
		if err := unix.Bind(socket, &unix.SockaddrUnix{Name: name}); err != nil {
			return err
		}
		return os.WriteFile(c.session.socketMark(dir, name, 0), nil, 0o600)
	})
}

// datagramPair gives a pair of packet sockets, which keep messages apart too and cannot send elsewhere.
func (c *call) datagramPair() error {
	var pair [2]int
	err := c.network.namespace.do(func() (err error) { // a socket keeps the network that it was made in
		pair, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|c.int(1)&unix.SOCK_NONBLOCK, 0)
		return err
	})
	if err != nil {
		return err
	}
	defer unix.Close(pair[0])
	defer unix.Close(pair[1])
	var numbers []byte
	for _, fd := range pair {
		number, err := c.give(fd, c.int(1)&unix.SOCK_CLOEXEC != 0)
		if err != nil {
			return err
		}
		numbers = binary.NativeEndian.AppendUint32(numbers, uint32(number))
	}
	local, remote := unix.Iovec{Base: &numbers[0], Len: 8}, unix.RemoteIovec{Base: uintptr(c.args[3]), Len: 8}
	_, err = unix.ProcessVMWritev(int(c.thread), []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0)
	return err
}
