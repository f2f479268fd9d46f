package sqlite

import "golang.org/x/sys/unix"

// isOnNetwork leaves out 9p and FUSE, as which sandboxes and desktop containers show local disks.
func isOnNetwork(folder string) bool {
	const lustre, gpfs = 0x0bd00bd0, 0x47504653
	var fs unix.Statfs_t
	if unix.Statfs(folder, &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.CEPH_SUPER_MAGIC, lustre, gpfs:
		return true
	}
	return false
}
