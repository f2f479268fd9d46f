//go:build !unix

package judge

import "time"

// lastChange takes every file for new, since a program can set back the times that this system shows.
func lastChange(string) (changed time.Time, exists bool) { return time.Now(), true }
