//go:build unix

package gateway

import (
	"io"
	"os"
	"strings"
	"testing"

	"saidwho/internal/policy"
)

// stubborn ignores the end of its input and SIGTERM, and so does the process that it starts.
const stubborn = `trap '' TERM; sleep 600 & echo "up $SAIDWHO_KEY" >&2; wait`

// gone waits on the pipe that every descendant inherits: it ends when the last has gone.
func gone(t *testing.T, inherited io.Reader) {
	done := make(chan error, 1)
	go func() { _, err := io.ReadAll(inherited); done <- err }()
	check(t, await(t, done))
}

func readUp(t *testing.T, from io.Reader) {
	line := make([]byte, 64)
	n, err := from.Read(line)
	check(t, err)
	if got := strings.TrimSpace(string(line[:n])); got != "up" {
		t.Errorf("the child said %q", got)
	}
}

func TestNoChildIsLeftBehind(t *testing.T) {
	t.Setenv("SAIDWHO_KEY", "not for servers")
	r, w, err := os.Pipe()
	check(t, err)
	g := newWorld(t).gateway("", NewServer("s", policy.Server{Command: []string{"sh", "-c", stubborn}}))
	g.Stderr = w
	c := dial(t, g)
	readUp(t, r)
	c.out.Close()
	check(t, await(t, c.ended))
	w.Close()
	gone(t, r)
}
