package helper

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

func olderCalls() []systemCall {
	return []systemCall{
		always(unix.SYS_RENAMEAT, func(c *call) error { return c.rename(c.at(0, 1), c.at(2, 3), 0) }),
	}
}
