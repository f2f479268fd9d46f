package helper

import (
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// This file has the calls that make, remove and move names.

// create makes a name that must be new.
func (c *call) create(n name, what change, do func(t *target, dir int, name string) error) error {
	t, err := c.resolve(n.itself())
	if err != nil {
		return err
	}
	return c.createAt(t, what, do)
}

func (c *call) createAt(t *target, what change, do func(t *target, dir int, name string) error) error {
	if t.exists {
		return unix.EEXIST
	}
	switch how, err := c.judge(t, what); {
	case err != nil:
		return err
	case how < really:
		return errKernel
	case how == ifVetted:
		return c.refuse(t.path)
	}
	c.adoptUmask()
	defer c.view.refresh(t.path)
	return c.onMachine(t, func(dir int, name string) error { return do(t, dir, name) })
}

func (c *call) mkdir(n name, mode uint32) error {
	return c.create(n, makeFolder, func(_ *target, dir int, name string) error { return unix.Mkdirat(dir, name, mode) })
}

func (c *call) mknod(n name, mode uint32) error {
	if kind := mode & unix.S_IFMT; kind != unix.S_IFIFO && kind != unix.S_IFREG && kind != 0 {
		return unix.EPERM
	}
	return c.create(n, makeOther, func(_ *target, dir int, name string) error {
		return unix.Mknodat(dir, name, mode&^(unix.S_ISUID|unix.S_ISGID), 0)
	})
}

func (c *call) symlink(address uint64, n name) error {
	text, err := c.text(address)
	if err != nil {
		return err
	}
	t, err := c.resolve(n.itself())
	if err != nil {
		return err
	}
	if c.git.checksOutLink(c, t, text) {
		return c.onMachine(t, func(dir int, name string) error { return unix.Symlinkat(text, dir, name) })
	}
	return c.createAt(t, makeOther, func(t *target, dir int, name string) error {
		if c.rules.isNeededAsItIs(c.rules.zoneOf(t.path), t.path) {
			return c.refuse(t.path)
		}
		return unix.Symlinkat(text, dir, name)
	})
}

func (c *call) link(from, to name, flags int) error {
	if from = from.with(flags & unix.AT_EMPTY_PATH); flags&unix.AT_SYMLINK_FOLLOW == 0 {
		from = from.itself()
	}
	source, err := c.resolve(from)
	if err != nil {
		return err
	} else if !source.exists {
		return unix.ENOENT
	}
	return c.create(to, writeFile, func(t *target, dir int, name string) error {
		// Callers copy when they cannot link.
		if how, refused := c.rule(source, remove); how != really || refused != "" || !source.is(unix.S_IFREG) {
			return unix.EXDEV
		}
		return c.onMachine(source, func(sourceDir int, sourceName string) error {
			return unix.Linkat(sourceDir, sourceName, dir, name, 0)
		})
	})
}

func (c *call) remove(n name, flags int) error {
	if text, _ := c.text(n.address); text == "." || strings.HasSuffix(text, "/.") {
		return unix.EINVAL
	}
	t, err := c.resolve(n.itself())
	switch {
	case err != nil:
		return err
	case !t.exists:
		return unix.ENOENT
	case t.is(unix.S_IFDIR) && flags&unix.AT_REMOVEDIR == 0:
		return unix.EISDIR
	}
	switch how, err := c.judge(t, remove); {
	case err != nil:
		return err
	case how < really:
		return errKernel
	case how == ifVetted:
		if err := c.git.setAside(t); err != nil {
			return c.refuse(t.path)
		}
	}
	defer c.view.refresh(t.path)
	return c.onMachine(t, func(dir int, name string) error { return unix.Unlinkat(dir, name, flags) })
}

func (c *call) rename(from, to name, flags int) error {
	source, err := c.resolve(from.itself())
	if err != nil {
		return err
	}
	t, err := c.resolve(to.itself())
	if err != nil {
		return err
	} else if !source.exists {
		return unix.ENOENT
	} else if flags&unix.RENAME_NOREPLACE != 0 && t.exists {
		return unix.EEXIST
	}
	leaving, err := c.judge(source, remove)
	if err != nil {
		return err
	}
	arriving, err := c.judge(t, replace)
	isPlain := source.is(unix.S_IFREG) && flags&^unix.RENAME_NOREPLACE == 0
	switch {
	case err != nil:
		return err
	case leaving < really && arriving < really:
		return errKernel
	case leaving == ifVetted:
		return c.refuse(source.path)
	case arriving == ifVetted && leaving == really && isPlain:
		return c.git.renameVetted(c, source, t)
	case arriving == ifVetted:
		return c.refuse(t.path)
	case leaving == privately && isPlain:
		return c.moveOut(source, t)
	case leaving != arriving:
		return unix.EXDEV
	}
	return c.move(source, t, flags)
}

// moveOut moves a private file onto the machine, as sed -i does with an opened file in /tmp.
func (c *call) moveOut(source, t *target) error {
	if err := c.copyOnto(c.view.root, source, t.path); err != nil {
		return err
	}
	c.view.refresh(t.path)
	return inFolder(c.view.root, source.path, func(dir int, name string) error { return unix.Unlinkat(dir, name, 0) })
}

func (c *call) move(source, t *target, flags int) error {
	if flags&unix.RENAME_WHITEOUT != 0 {
		return unix.EPERM
	}
	err := c.checkCargo(source, t)
	if flags&unix.RENAME_EXCHANGE != 0 {
		err = errors.Join(err, c.checkCargo(t, source))
	}
	if err != nil {
		return err
	}
	defer c.view.refresh(source.path)
	defer c.view.refresh(t.path)
	return c.onMachine(source, func(sourceDir int, sourceName string) error {
		return c.onMachine(t, func(dir int, name string) error {
			return unix.Renameat2(sourceDir, sourceName, dir, name, uint(flags))
		})
	})
}

// checkCargo refuses to move a folder or a link if that would move, make or uncover a protected path.
func (c *call) checkCargo(from, to *target) error {
	// What we saw in the command's view may have changed before we held the project's lock.
	if info, err := os.Lstat(from.path); err != nil || info.Mode().IsRegular() {
		return err
	}
	r := c.rules
	for _, file := range []string{from.path, to.path} {
		if r.isNeededAsItIs(r.zoneOf(file), file) || !r.zoneOf(file).isReal() {
			return c.refuse(file)
		}
	}
	if found := r.carriesProtected(from.path, to.path); found != "" {
		return c.refuse(found)
	}
	return nil
}
