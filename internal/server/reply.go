package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"saidwho/internal/auth"
	"saidwho/internal/store"
)

// Error is a refusal as the caller gets it. Its Message never repeats what the caller sent.
type Error struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
	cause   error  // for the log only
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error.
func Errorf(status int, code, format string, args ...any) error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Fail answers with {"error": {"code", "message"}}, and a status that fits err.
func Fail(w http.ResponseWriter, err error) {
	refusal := classify(err)
	switch refusal.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="saidwho"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	if recorded, ok := w.(*recorder); ok {
		recorded.cause = refusal.cause
	}
	Reply(w, refusal.Status, map[string]*Error{"error": refusal})
}

const statusCallerLeft = 499

func classify(err error) *Error {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal
	}
	switch {
	case errors.Is(err, auth.ErrUnknown):
		return &Error{http.StatusUnauthorized, "unauthenticated", err.Error(), nil}
	case errors.Is(err, auth.ErrNoRole):
		return &Error{http.StatusForbidden, "forbidden", err.Error(), nil}
	case errors.Is(err, context.Canceled):
		return &Error{statusCallerLeft, "cancelled", "the request was cancelled", nil}
	case errors.Is(err, auth.ErrProvider):
		return &Error{http.StatusServiceUnavailable, "unavailable", auth.ErrProvider.Error(), err}
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, store.ErrClosed):
		return &Error{http.StatusServiceUnavailable, "unavailable", err.Error(), err}
	}
	return &Error{http.StatusInternalServerError, "internal", "an internal error; the service's log has the cause", err}
}

// Spliced is a Body whose last field is an empty string, and the JSON to send in its place.
type Spliced struct {
	Body any
	Last []byte
}

func encode(buffer *bytes.Buffer, body any) error {
	spliced, ok := body.(Spliced)
	if !ok {
		return json.MarshalWrite(buffer, body, jsontext.AllowInvalidUTF8(true), json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	}
	err := encode(buffer, spliced.Body)
	if err == nil {
		buffer.Truncate(buffer.Len() - len(`""}`))
		buffer.Write(spliced.Last)
		buffer.WriteByte('}')
	}
	return err
}

var replyBuffers sync.Pool

// Reply answers with body as JSON.
func Reply(w http.ResponseWriter, status int, body any) {
	buffer, ok := replyBuffers.Get().(*bytes.Buffer)
	if !ok {
		buffer = new(bytes.Buffer)
	}
	if err := encode(buffer, body); err != nil {
		Fail(w, err)
		return
	}
	buffer.WriteByte('\n')
	header := w.Header()
	header["Content-Type"] = []string{"application/json"}
	header["Content-Length"] = []string{strconv.Itoa(buffer.Len())}
	if recorded, ok := w.(*recorder); !ok || !recorded.isPost { // whose answer no cache keeps, and no page can load
		header["Cache-Control"] = []string{"no-store"}
		header["X-Content-Type-Options"] = []string{"nosniff"}
	}
	w.WriteHeader(status)
	writeWhole(w, buffer.Bytes())
	if buffer.Reset(); buffer.Cap() <= 1<<18 {
		replyBuffers.Put(buffer)
	}
}

// unrouted is what the mux writes to when it finds no route. Its refusals become JSON like the others.
type unrouted struct{ http.ResponseWriter }

func (w unrouted) WriteHeader(status int) {
	if status == http.StatusNotFound || status == http.StatusMethodNotAllowed {
		Fail(w.ResponseWriter, Errorf(status, "no_route", "no route has this method and path; see /openapi.json"))
	} else {
		w.ResponseWriter.WriteHeader(status)
	}
}

func (unrouted) Write(text []byte) (int, error) { return len(text), nil }
