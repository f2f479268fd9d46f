package proxy

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"saidwho/internal/proxy/wire"
)

// Large requests share a fixed amount of memory, and wait their turn for it. Parsing takes more
// memory than the text does, so each reserves a multiple of its length, up to wire.MaxBytes.
const (
	room      = 3 * wire.MaxBytes
	smallBody = 512 << 10 // it needs no reservation
	expansion = 16
	turnWait  = time.Minute // for room, and then for the body
)

var errTooLarge = failf(http.StatusRequestEntityTooLarge, "the request is larger than %d MiB", wire.MaxBytes>>20)

// A body is the text of a request, and the room that it takes until the upstream has read it.
type body struct {
	mu       sync.Mutex // the transport may still read while the handler closes
	text     string
	room     *semaphore.Weighted
	reserved int64
}

// admit reads a request's body once there is room for it. The caller closes it.
func (h *Handler) admit(w http.ResponseWriter, r *http.Request) (*body, error) {
	if r.ContentLength > wire.MaxBytes {
		return nil, errTooLarge
	}
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, failf(http.StatusUnsupportedMediaType,
			"a compressed request cannot be inspected; send it without Content-Encoding")
	}
	b, source := &body{room: h.room}, http.MaxBytesReader(w, r.Body, wire.MaxBytes)
	var text strings.Builder
	var err error
	length := r.ContentLength
	if length <= smallBody {
		err = h.readInto(&text, io.LimitReader(source, smallBody+1), length)
	}
	if err == nil && max(length, int64(text.Len())) > smallBody {
		if length < 0 {
			length = wire.MaxBytes
		}
		if err := b.reserve(r.Context(), min(expansion*length, wire.MaxBytes)); err != nil {
			return nil, err
		}
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(turnWait)) // on failure the server's applies
		err = h.readInto(&text, source, length)
	}
	b.text = text.String()
	if err != nil {
		_ = b.Close() // it cannot fail
		return nil, failf(http.StatusBadRequest, "reading the request: %w", err)
	}
	return b, nil
}

func (h *Handler) readInto(text *strings.Builder, r io.Reader, length int64) error {
	text.Grow(max(int(length)-text.Len(), 0))
	buffer := h.buffers.Get()
	defer h.buffers.Put(buffer)
	_, err := io.CopyBuffer(text, r, buffer)
	return err
}

func (b *body) reserve(ctx context.Context, bytes int64) error {
	ctx, cancel := context.WithTimeout(ctx, turnWait)
	defer cancel()
	if b.room.Acquire(ctx, bytes) != nil {
		return failf(http.StatusServiceUnavailable, "too many large requests are waiting; try again")
	}
	b.reserved = bytes
	return nil
}

// set replaces the text, and gives back the room that it does not need.
func (b *body) set(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if spare := b.reserved - int64(len(text)); spare > 0 {
		b.room.Release(spare)
		b.reserved -= spare
	}
	b.text = text
}

func (b *body) Close() error {
	b.set("")
	return nil
}

func (b *body) Read(buffer []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.text == "" {
		return 0, io.EOF
	}
	n := copy(buffer, b.text)
	b.text = b.text[n:]
	return n, nil
}

// attach makes b the body of an outgoing request. A small body can be sent again for a retry.
func (b *body) attach(r *http.Request) {
	r.ContentLength, r.TransferEncoding, r.Body = int64(len(b.text)), nil, b
	if len(b.text) > smallBody {
		return // the transport closes it once it is sent, so it cannot send it again
	}
	r.GetBody = func() (io.ReadCloser, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch {
		case b.text == "":
			return http.NoBody, nil
		case len(b.text) < 8<<10: // the transport sends this type in one write with the header
			return io.NopCloser(strings.NewReader(b.text)), nil
		}
		return &body{text: b.text}, nil
	}
	r.Body, _ = r.GetBody()
}
