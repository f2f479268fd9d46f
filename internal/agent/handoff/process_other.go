//go:build !linux && !darwin && !windows

package handoff

import "errors"

func inspect(int) (process, error) { return process{}, errors.ErrUnsupported }

func commandLine(int) []string { return nil }
