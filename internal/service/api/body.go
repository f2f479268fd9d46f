package api

import (
	"bytes"
	"io"
	"net/http"
	"sync"

	"github.com/dustin/go-humanize"

	"saidwho/internal/service/server"
)

const (
	maxBody     = 64 << 20 // the longest text that is scanned, with room for escapes
	largeBody   = 1 << 20
	largeAtOnce = 4
)

var bodies sync.Pool

// readBody returns the body, which is valid until release is called. Large bodies take turns, to bound memory.
func (a *api) readBody(r *http.Request, limit int) (body []byte, release func(), err error) {
	buffer, ok := bodies.Get().(*bytes.Buffer)
	if !ok {
		buffer = new(bytes.Buffer)
	}
	buffer.Reset()
	buffer.Grow(16 << 10) // the usual body, and room behind it for its text
	release = func() { bodies.Put(buffer) }
	if r.ContentLength <= int64(limit) {
		_, err = buffer.ReadFrom(io.LimitReader(r.Body, int64(min(limit+1, largeBody))))
	}
	if buffer.Len() == largeBody {
		select {
		case a.large <- struct{}{}:
			release = func() { <-a.large }
		case <-r.Context().Done():
			return nil, release, r.Context().Err()
		}
		buffer.Grow(max(int(r.ContentLength)-largeBody, 0) + bytes.MinRead)
		_, err = buffer.ReadFrom(io.LimitReader(r.Body, int64(limit-largeBody+1)))
	}
	if r.ContentLength > int64(limit) || buffer.Len() > limit {
		return nil, release, server.Errorf(http.StatusRequestEntityTooLarge, "too_large",
			"this body has at most %s", humanize.IBytes(uint64(limit)))
	} else if err != nil {
		return nil, release, invalid("the body did not arrive in full")
	}
	return buffer.Bytes(), release, nil
}
