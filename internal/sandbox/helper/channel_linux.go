package helper

import (
	"encoding/json"
	"io"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// A Channel carries Messages, each with at most one open file. Sends may overlap.
type Channel struct{ conn *net.UnixConn }

// NewChannel returns one end as a Channel, and the other as a file for the helper.
func NewChannel() (*Channel, *os.File, error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	channel, err := channelOf(fds[0])
	return channel, os.NewFile(uintptr(fds[1]), "channel"), err
}

func channelOf(fd int) (*Channel, error) {
	conn, err := connOf(fd)
	if err != nil {
		return nil, err
	}
	return &Channel{conn.(*net.UnixConn)}, nil
}

// connOf takes over a connected socket.
func connOf(fd int) (net.Conn, error) {
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	return net.FileConn(file)
}

// Send sends a message, and a copy of file unless that is nil.
func (c *Channel) Send(m Message, file *os.File) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	var rights []byte
	if file != nil {
		rights = unix.UnixRights(int(file.Fd()))
	}
	_, _, err = c.conn.WriteMsgUnix(data, rights, nil)
	return err
}

// longestMessage has room for a path with every byte escaped.
const longestMessage = 7 * unix.PathMax

// Receive waits for a message.
func (c *Channel) Receive() (m Message, file *os.File, err error) {
	data, rights := make([]byte, longestMessage), make([]byte, unix.CmsgSpace(4))
	n, rightsLength, _, _, err := c.conn.ReadMsgUnix(data, rights)
	if err != nil {
		return m, nil, err
	} else if n == 0 {
		return m, nil, io.EOF
	}
	if control, _ := unix.ParseSocketControlMessage(rights[:rightsLength]); len(control) == 1 {
		if fds, _ := unix.ParseUnixRights(&control[0]); len(fds) == 1 {
			file = os.NewFile(uintptr(fds[0]), "connection")
		}
	}
	return m, file, json.Unmarshal(data[:n], &m)
}

// Close closes this end.
func (c *Channel) Close() { c.conn.Close() }
