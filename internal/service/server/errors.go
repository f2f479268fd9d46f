package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"saidwho/internal/service/auth"
	"saidwho/internal/storage/store"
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
