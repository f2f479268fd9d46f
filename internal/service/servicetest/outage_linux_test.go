package servicetest

import (
	"testing"

	"golang.org/x/sys/unix"
)

// TestNoRoomToWrite stands a limit on the size of the service's files in for a full disk.
func TestNoRoomToWrite(t *testing.T) {
	t.Parallel()
	limit := func(size uint64) func(*replica) {
		return func(r *replica) {
			if err := unix.Prlimit(r.process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil); err != nil {
				t.Fatal(err)
			}
		}
	}
	outage(newSite(t, ""), "disk", limit(1), limit(unix.RLIM_INFINITY))
}
