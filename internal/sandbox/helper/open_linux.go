package helper

import (
	"crypto/rand"
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// open opens a file to write. Landlock lets the command do that itself only in /dev and /proc.
func (c *call) open(n name, flags int, mode uint32) error {
	if flags&unix.O_PATH != 0 {
		return errKernel
	}
	isExclusive := flags&(unix.O_CREAT|unix.O_EXCL) == unix.O_CREAT|unix.O_EXCL
	if isExclusive || flags&unix.O_NOFOLLOW != 0 {
		n = n.itself()
	}
	t, err := c.resolve(n)
	switch {
	case err != nil:
		return err
	case flags&unix.O_TMPFILE == unix.O_TMPFILE:
		return unix.EOPNOTSUPP // as on many file systems, so callers have another way
	case t.exists && isExclusive:
		return unix.EEXIST
	case !t.exists && flags&unix.O_CREAT == 0:
		return unix.ENOENT
	case t.is(unix.S_IFDIR) || t.asFolder:
		return unix.EISDIR
	case t.exists && flags&writingFlags == unix.O_CREAT: // it only reads
		return errKernel
	}
	c.adoptUmask()
	fd, err := c.openTarget(t, flags, mode&0o777)
	if err != nil {
		return err
	}
	return c.answerWith(fd, flags)
}

func (c *call) openTarget(t *target, flags int, mode uint32) (fd int, err error) {
	how, err := c.judge(t, writeFile)
	root := c.view.root
	switch {
	case err != nil:
		return 0, err
	case how == byKernel:
		return 0, errKernel
	case how == ifVetted:
		return c.git.stage(c, t, mode)
	case how == really:
		root = c.view.machine
		if err := c.unshareFile(t); err != nil {
			return 0, err
		}
	}
	if t.is(unix.S_IFIFO) && flags&unix.O_NONBLOCK == 0 { // it waits for a reader
		return 0, c.later(func() error {
			fd, err := openFile(root, t.path, flags&^unix.O_CREAT, 0, unix.S_IFIFO)
			if err != nil {
				return err
			}
			return c.answerWith(fd, flags)
		})
	}
	if t.is(unix.S_IFIFO) {
		return openFile(root, t.path, flags, mode, unix.S_IFIFO)
	}
	// A pipe that took the file's place just now must not keep us waiting.
	if fd, err = openFile(root, t.path, flags|unix.O_NONBLOCK, mode, unix.S_IFREG); err != nil {
		return 0, err
	}
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flags) // on a regular file the flag does nothing anyway
	if how == really && !t.exists {
		c.view.refresh(t.path)
	}
	return fd, nil
}

// openFile never gives a folder: from a folder of the writable machine, the command could write anywhere.
func openFile(root int, file string, flags int, mode, kind uint32) (fd int, err error) {
	err = inFolder(root, file, func(dir int, name string) error {
		for {
			fd, err = unix.Openat(dir, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC|unix.O_NOCTTY, mode)
			if !errors.Is(err, unix.EINTR) {
				return err
			}
		}
	})
	if err != nil {
		return 0, err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil || stat.Mode&unix.S_IFMT != kind {
		unix.Close(fd)
		return 0, unix.EACCES
	}
	return fd, nil
}

// unshareFile gives a file with several names a copy of its own before it is written. Its other
// name may be protected, or lie in the store that pnpm or uv links every project to.
func (c *call) unshareFile(t *target) error {
	if !t.is(unix.S_IFREG) || t.stat.Nlink < 2 {
		return nil
	}
	if err := unix.Faccessat(unix.AT_FDCWD, t.path, unix.W_OK, unix.AT_EACCESS); err != nil {
		return err
	}
	return c.copyOnto(c.view.machine, t, t.path)
}

// copyOnto replaces a real file with a copy of from, which lies below root.
func (c *call) copyOnto(root int, from *target, to string) error {
	fd, err := openFile(root, from.path, unix.O_RDONLY|unix.O_NONBLOCK, 0, unix.S_IFREG)
	if err != nil {
		return err
	}
	source := os.NewFile(uintptr(fd), from.path)
	defer source.Close()
	return c.replaceWith(to, source, from.stat.Mode)
}

// replaceWith puts a new real file in place, to which the command holds no handle.
func (w *walls) replaceWith(file string, content io.Reader, mode uint32) error {
	return inFolder(w.view.machine, file, func(dir int, name string) error {
		draft := draftPrefix + rand.Text()
		fd, err := unix.Openat(dir, draft, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return err
		}
		defer unix.Unlinkat(dir, draft, 0) //nolint:errcheck // it is gone if all went well
		copied := os.NewFile(uintptr(fd), draft)
		_, err = io.Copy(copied, content)
		if err := errors.Join(err, unix.Fchmod(fd, mode&0o777), copied.Close()); err != nil {
			return err
		}
		return unix.Renameat(dir, draft, dir, name)
	})
}

// draftPrefix starts the names of the helper's own passing files, which no command may touch.
const draftPrefix = ".saidwho-draft-"

func (c *call) truncate(n name, length int64) error {
	t, err := c.resolve(n)
	if err != nil {
		return err
	} else if !t.is(unix.S_IFREG) {
		return errKernel
	}
	fd, err := c.openTarget(t, unix.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Ftruncate(fd, length)
}
