//go:build unix

package judge

import (
	"time"

	"golang.org/x/sys/unix"
)

// lastChange is the time of a file's last change of any kind, which no program can set back.
func lastChange(file string) (changed time.Time, exists bool) {
	var info unix.Stat_t
	err := unix.Stat(file, &info)
	return time.Unix(info.Ctim.Unix()), err == nil
}
