package saidwho

import (
	"errors"

	"saidwho/internal/guard/grant"
	"saidwho/internal/storage/keyring"
)

// Errors to test for with errors.Is. Any other error is the store's or the context's.
var (
	// ErrInvalid is wrapped by errors about what the caller passed in.
	ErrInvalid = errors.New("invalid input")
	// ErrNotFound is for an approval or a quarantined text that does not exist, or has expired.
	ErrNotFound = errors.New("not found")
	// ErrWrongKey is for a key other than the one that the Store was first used with.
	ErrWrongKey = keyring.ErrWrongKey
	// ErrDecided is for an approval that someone has already answered.
	ErrDecided = errors.New("already decided")
	// ErrPending is for a grant that no person has answered yet.
	ErrPending = grant.ErrPending
	// ErrDenied is wrapped wherever a grant gives no right to run: it was denied, has expired or
	// been used, or is for another call.
	ErrDenied = grant.ErrDenied
)

// RefusedError is how Run reports a call that did not run. Its text is fit for the model.
type RefusedError struct {
	Decision Decision
	// Cause is ErrPending, wraps ErrDenied, or is what kept the call from being checked.
	Cause error
}

func (e *RefusedError) Error() string { return e.Decision.ForModel }
func (e *RefusedError) Unwrap() error { return e.Cause }

// ToolError is how Run reports a tool's own error. Its text has been screened; the one that it wraps has not.
type ToolError struct {
	screened string
	cause    error
}

func (e *ToolError) Error() string { return e.screened }
func (e *ToolError) Unwrap() error { return e.cause }
