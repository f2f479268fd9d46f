package proxy

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"saidwho/internal/proxy/wire"
)

// relay filters a successful reply on its way to the client. It returns an error only if nothing was sent.
func (h *Handler) relay(w http.ResponseWriter, reply *http.Response, format wire.Format, t *turn) error {
	describeBody := []string{"Content-Length", "Etag", "Content-Digest", "Repr-Digest", "Content-Md5"} // which may change
	for name, values := range reply.Header {
		if !slices.Contains(describeBody, name) {
			w.Header()[name] = values
		}
	}
	kind := reply.Header.Get("Content-Type")
	if strings.Contains(kind, "event-stream") || t.streams && !strings.Contains(kind, "json") {
		t.client = newClient(w, reply.StatusCode, wire.KeepAlive(format), h.o.KeepAlive)
		defer t.client.close()
		t.client.begin()
		if err := wire.FilterStream(format, t.client, flushing{reply.Body, t.client}, t); err != nil {
			h.logFailure(t.ctx, err)
		}
		return nil
	}
	body, err := h.readReply(reply)
	if err != nil {
		return err
	}
	// JSON may start with white space, so newlines keep the connection alive while a call waits for approval.
	t.client = newClient(w, reply.StatusCode, "\n", h.o.KeepAlive)
	body, err = wire.FilterReply(format, body, t)
	begun := t.client.close()
	if err != nil {
		return err
	}
	t.end()
	if !begun {
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		w.WriteHeader(reply.StatusCode)
	}
	_, _ = io.WriteString(w, body) // nobody is left to tell
	return nil
}

// checkError lets an error pass as it is, unless a client that ignores the status would find a reply in it.
func (h *Handler) checkError(reply *http.Response) error {
	body, err := h.readReply(reply)
	if err == nil && wire.HoldsReply(body) {
		return fmt.Errorf("it sent a reply under the status %d", reply.StatusCode)
	}
	_ = reply.Body.Close() // it has been read
	reply.Body = io.NopCloser(strings.NewReader(body))
	return err
}

func (h *Handler) readReply(reply *http.Response) (string, error) {
	var text strings.Builder
	err := h.readInto(&text, io.LimitReader(reply.Body, wire.MaxBytes+1), min(reply.ContentLength, wire.MaxBytes))
	if text.Len() > wire.MaxBytes {
		return "", fmt.Errorf("its reply is larger than %d MiB", wire.MaxBytes>>20)
	}
	return text.String(), err
}
