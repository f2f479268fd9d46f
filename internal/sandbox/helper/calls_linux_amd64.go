package helper

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// olderCalls are those that newer processors do without.
func olderCalls() []systemCall {
	const creating = unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC
	return []systemCall{
		{unix.SYS_OPEN, func(c *call) error { return c.open(c.path(0), c.int(1), c.mode(2)) }, 1, writingFlags},
		{unix.SYS_ACCESS, func(c *call) error { return c.access(c.path(0), c.mode(1)) }, 1, unix.W_OK},
		always(unix.SYS_CREAT, func(c *call) error { return c.open(c.path(0), creating, c.mode(1)) }),
		always(unix.SYS_MKDIR, func(c *call) error { return c.mkdir(c.path(0), c.mode(1)) }),
		always(unix.SYS_MKNOD, func(c *call) error { return c.mknod(c.path(0), c.mode(1)) }),
		always(unix.SYS_UNLINK, func(c *call) error { return c.remove(c.path(0), 0) }),
		always(unix.SYS_RMDIR, func(c *call) error { return c.remove(c.path(0), unix.AT_REMOVEDIR) }),
		always(unix.SYS_SYMLINK, func(c *call) error { return c.symlink(c.args[0], c.path(1)) }),
		always(unix.SYS_LINK, func(c *call) error { return c.link(c.path(0), c.path(1), 0) }),
		always(unix.SYS_RENAME, func(c *call) error { return c.rename(c.path(0), c.path(1), 0) }),
		always(unix.SYS_RENAMEAT, func(c *call) error { return c.rename(c.at(0, 1), c.at(2, 3), 0) }),
		always(unix.SYS_CHMOD, func(c *call) error { return c.chmod(c.path(0), c.mode(1)) }),
		always(unix.SYS_CHOWN, func(c *call) error { return c.chown(c.path(0), c.int(1), c.int(2)) }),
		always(unix.SYS_LCHOWN, func(c *call) error { return c.chown(c.path(0).itself(), c.int(1), c.int(2)) }),
		always(unix.SYS_UTIMES, func(c *call) error { return c.setTimes(c.path(0), c.args[1], 1000) }),
		always(unix.SYS_FUTIMESAT, func(c *call) error { return c.setTimes(c.at(0, 1), c.args[2], 1000) }),
	}
}
