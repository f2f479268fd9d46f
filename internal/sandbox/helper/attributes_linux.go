package helper

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// This file has the calls that change or ask about a file's attributes.

func (c *call) alter(n name, do func(t *target, dir int, name string) error) error {
	if n.address == 0 { // an open file: one that we opened for the command is on a writable mount
		var mount unix.Statfs_t
		if unix.Statfs(c.linkTo(n.dir), &mount) != nil || mount.Flags&unix.ST_RDONLY == 0 {
			return errKernel
		}
	}
	t, err := c.resolve(n)
	if err != nil {
		return err
	} else if !t.exists {
		return unix.ENOENT
	}
	if how, err := c.judge(t, alter); err != nil {
		return err
	} else if how < really {
		return errKernel
	}
	return c.onMachine(t, func(dir int, name string) error { return do(t, dir, name) })
}

func (c *call) chmod(n name, mode uint32) error {
	if c.isAlready(n, func(stat *unix.Stat_t) bool { return stat.Mode&0o7777 == mode }) {
		return nil
	}
	return c.alter(n, func(t *target, dir int, name string) error {
		if err := c.unshareFile(t); err != nil {
			return err
		}
		// fchmodat would follow a link.
		fd, err := unix.Openat(dir, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		if t.is(unix.S_IFLNK) {
			return unix.EOPNOTSUPP
		}
		return unix.Chmod(ownFile(fd), mode&^unix.S_ISUID)
	})
}

// isAlready reports a change that changes nothing. chmod -R and chown -R ask for many, also of protected files.
func (c *call) isAlready(n name, holds func(*unix.Stat_t) bool) bool {
	if n.address == 0 {
		return false
	}
	t, err := c.resolve(n)
	return err == nil && t.exists && holds(&t.stat)
}

func (c *call) chown(n name, user, group int) error {
	keeps := func(wanted int, id uint32) bool { return wanted == -1 || wanted == int(id) }
	if c.isAlready(n, func(stat *unix.Stat_t) bool { return keeps(user, stat.Uid) && keeps(group, stat.Gid) }) {
		return nil
	}
	return c.alter(n, func(_ *target, dir int, name string) error {
		return unix.Fchownat(dir, name, user, group, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// setTimes takes two times, each as seconds and a fraction of that many nanoseconds.
func (c *call) setTimes(n name, address uint64, unit int64) error {
	return c.alter(n, func(_ *target, dir int, name string) error {
		var times []unix.Timespec
		if address != 0 {
			data, err := c.bytes(address, 32)
			if err != nil {
				return err
			}
			times = make([]unix.Timespec, 2)
			if _, err := binary.Decode(data, binary.NativeEndian, times); err != nil {
				return err
			}
			for i, time := range times {
				if seconds, fraction := time.Unix(); unit != 1 {
					times[i] = unix.NsecToTimespec(seconds*1e9 + fraction*unit)
				}
			}
		}
		return unix.UtimesNanoAt(dir, name, times, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// longestAttribute is the kernel's own limit.
const longestAttribute = 64 << 10

func (c *call) setAttribute(n name) error {
	return c.alter(n, func(_ *target, dir int, name string) error {
		key, err := c.text(c.args[1])
		if err != nil {
			return err
		} else if c.args[3] > longestAttribute {
			return unix.E2BIG
		}
		value, err := c.bytes(c.args[2], int(c.args[3]))
		if err != nil {
			return err
		}
		return unix.Lsetxattr(inPlace(dir, name), key, value, c.int(4))
	})
}

func (c *call) removeAttribute(n name) error {
	return c.alter(n, func(_ *target, dir int, name string) error {
		key, err := c.text(c.args[1])
		if err != nil {
			return err
		}
		return unix.Lremovexattr(inPlace(dir, name), key)
	})
}

// access answers for the real file, as the command's mount would say that nothing can be written.
func (c *call) access(n name, mode uint32) error {
	t, err := c.resolve(n)
	if err != nil || !t.exists {
		return errKernel
	}
	if how, err := c.judge(t, inquire); err != nil {
		return err
	} else if how < really {
		return errKernel
	}
	return unix.Faccessat2(unix.AT_FDCWD, t.path, mode, unix.AT_EACCESS|unix.AT_SYMLINK_NOFOLLOW)
}
