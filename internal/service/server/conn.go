package server

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
)

// httpBuffer is the size of net/http's own buffer. A longer request would take two reads, and a
// longer answer would leave in two writes and wake its reader twice.
const httpBuffer = 4096

// gatheringConn reads ahead, and can send what net/http writes in pieces as one.
type gatheringConn struct {
	*net.TCPConn
	in        *bufio.Reader
	gathering bool
	gathered  []byte
}

func (c *gatheringConn) Read(data []byte) (int, error)      { return c.in.Read(data) }
func (c *gatheringConn) WriteTo(w io.Writer) (int64, error) { return c.in.WriteTo(w) }

func (c *gatheringConn) Write(data []byte) (int, error) {
	if !c.gathering {
		return c.TCPConn.Write(data)
	}
	c.gathered = append(c.gathered, data...)
	return len(data), nil
}

type gatheringListener struct{ net.Listener }

func (l gatheringListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &gatheringConn{TCPConn: tcp, in: bufio.NewReaderSize(tcp, 2*httpBuffer)}, nil
	}
	return conn, err
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// writeWhole writes a complete body. Errors mean only that the caller has left.
func writeWhole(w http.ResponseWriter, body []byte) {
	recorded, _ := w.(*recorder)
	const usualHeaders = 256
	isWorthACopy := len(body)+usualHeaders >= httpBuffer && len(body) <= 8*httpBuffer
	if recorded == nil || recorded.conn == nil || !isWorthACopy {
		_, _ = w.Write(body)
		return
	}
	conn := recorded.conn
	conn.gathering = true
	_, _ = w.Write(body)
	recorded.Flush()
	conn.gathering = false
	_, _ = conn.Write(conn.gathered)
	conn.gathered = conn.gathered[:0]
}
