package helper

import "golang.org/x/sys/unix"

// systemCalls maps each call's arguments to the few things that the helper knows how to do.
func systemCalls() []systemCall {
	return append(olderCalls(), []systemCall{
		{unix.SYS_OPENAT, func(c *call) error { return c.open(c.at(0, 1), c.int(2), c.mode(3)) }, 2, writingFlags},
		{unix.SYS_FACCESSAT, func(c *call) error { return c.access(c.at(0, 1), c.mode(2)) }, 2, unix.W_OK},
		{unix.SYS_FACCESSAT2, func(c *call) error { return c.access(c.at(0, 1).with(c.int(3)), c.mode(2)) }, 2, unix.W_OK},
		always(unix.SYS_MKDIRAT, func(c *call) error { return c.mkdir(c.at(0, 1), c.mode(2)) }),
		always(unix.SYS_MKNODAT, func(c *call) error { return c.mknod(c.at(0, 1), c.mode(2)) }),
		always(unix.SYS_UNLINKAT, func(c *call) error { return c.remove(c.at(0, 1), c.int(2)) }),
		always(unix.SYS_SYMLINKAT, func(c *call) error { return c.symlink(c.args[0], c.at(1, 2)) }),
		always(unix.SYS_LINKAT, func(c *call) error { return c.link(c.at(0, 1), c.at(2, 3), c.int(4)) }),
		always(unix.SYS_RENAMEAT2, func(c *call) error { return c.rename(c.at(0, 1), c.at(2, 3), c.int(4)) }),
		always(unix.SYS_TRUNCATE, func(c *call) error { return c.truncate(c.path(0), int64(c.args[1])) }),
		always(unix.SYS_FCHMOD, func(c *call) error { return c.chmod(c.file(0), c.mode(1)) }),
		always(unix.SYS_FCHMODAT, func(c *call) error { return c.chmod(c.at(0, 1), c.mode(2)) }),
		always(unix.SYS_FCHMODAT2, func(c *call) error { return c.chmod(c.at(0, 1).with(c.int(3)), c.mode(2)) }),
		always(unix.SYS_FCHOWN, func(c *call) error { return c.chown(c.file(0), c.int(1), c.int(2)) }),
		always(unix.SYS_FCHOWNAT, func(c *call) error { return c.chown(c.at(0, 1).with(c.int(4)), c.int(2), c.int(3)) }),
		always(unix.SYS_UTIMENSAT, func(c *call) error { return c.setTimes(c.at(0, 1).with(c.int(3)), c.args[2], 1) }),
		always(unix.SYS_SETXATTR, func(c *call) error { return c.setAttribute(c.path(0)) }),
		always(unix.SYS_LSETXATTR, func(c *call) error { return c.setAttribute(c.path(0).itself()) }),
		always(unix.SYS_FSETXATTR, func(c *call) error { return c.setAttribute(c.file(0)) }),
		always(unix.SYS_REMOVEXATTR, func(c *call) error { return c.removeAttribute(c.path(0)) }),
		always(unix.SYS_LREMOVEXATTR, func(c *call) error { return c.removeAttribute(c.path(0).itself()) }),
		always(unix.SYS_FREMOVEXATTR, func(c *call) error { return c.removeAttribute(c.file(0)) }),
		always(unix.SYS_UMASK, (*call).noteUmask),
		always(unix.SYS_CONNECT, (*call).connect),
		always(unix.SYS_BIND, (*call).bind),
		always(unix.SYS_LISTEN, (*call).listen),
		always(unix.SYS_KILL, (*call).kill),
	}...)
}

func always(number uint32, answer func(*call) error) systemCall {
	return systemCall{number: number, answer: answer}
}
