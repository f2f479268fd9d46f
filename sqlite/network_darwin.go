package sqlite

import "golang.org/x/sys/unix"

func isOnNetwork(folder string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(folder, &fs) == nil && fs.Flags&unix.MNT_LOCAL == 0
}
