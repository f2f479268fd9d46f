//go:build unix

package transport

import (
	"io"
	"os/exec"
	"testing"
	"time"
)

// When the gateway is killed outright, all that happens is that its files close.
func TestChildrenEndWithTheGatewaysFiles(t *testing.T) {
	cmd := exec.Command("sh", "-c", `trap '' TERM; sleep 600 & echo up; wait`)
	inherited, err := cmd.StdoutPipe() // it ends when the last descendant has gone
	wantError(t, err, "")
	group, err := startInGroup(cmd)
	wantError(t, err, "")
	defer group.kill()
	_, err = io.ReadFull(inherited, make([]byte, len("up")))
	wantError(t, err, "")
	group.lifeline.Close()
	gone := make(chan struct{})
	go func() { _, _ = io.ReadAll(inherited); close(gone) }()
	if !waitFor(gone, 20*time.Second) {
		t.Fatal("a descendant is left")
	}
	_ = cmd.Wait()
}
