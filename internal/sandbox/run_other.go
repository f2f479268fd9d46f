//go:build !linux

package sandbox

import (
	"context"
	"fmt"
	"runtime"
)

// Run runs nothing here: the walls are made of parts of Linux.
func Run(context.Context, Command) (Result, error) {
	return Result{}, &UnavailableError{
		Cause:  fmt.Errorf("the walls need Linux, and this is %s", runtime.GOOS),
		Remedy: "use the agent's own sandbox, or work in WSL or a Linux machine",
	}
}

// EndSession has nothing to end.
func EndSession(Walls) error { return nil }

// TakeTemp finds nothing.
func (Walls) TakeTemp(string) []byte { return nil }

// Raise does nothing.
func (Result) Raise() {}
