package cli

import (
	"errors"
	"fmt"
	"strings"

	"saidwho/internal/text/words"
)

// hintedError is an error with advice on what to do about it.
type hintedError struct {
	error
	hint string
}

func (e hintedError) Unwrap() error { return e.error }

func withHint(err error, format string, args ...any) error {
	return hintedError{err, fmt.Sprintf(format, args...)}
}

// notef writes one message to standard error. Messages quote files, so controls are escaped.
func (env *environment) notef(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = words.Visible(line)
	}
	fmt.Fprintf(env.stderr, "saidwho: %s\n", strings.Join(lines, "\n"))
}

// report writes an error and its hint to standard error.
func (env *environment) report(err error) {
	env.notef("%v", err)
	if hinted, ok := errors.AsType[hintedError](err); ok {
		env.notef("hint: %s", hinted.hint)
	}
}
