//go:build linux && !amd64 && !arm64

package helper

// With no architecture, no filter is installed and nothing runs.
const architecture = 0

func olderCalls() []systemCall { return nil }
