package helper

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A name is how a system call names a file.
type name struct {
	dir     int    // an open folder, or AT_FDCWD
	address uint64 // of the path; 0 means dir itself
	flags   int    // AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH
}

func (c *call) at(dir, path int) name { return name{dir: c.int(dir), address: c.args[path]} }
func (c *call) path(n int) name       { return name{dir: unix.AT_FDCWD, address: c.args[n]} }
func (c *call) file(n int) name       { return name{dir: c.int(n)} }
func (n name) itself() name           { return n.with(unix.AT_SYMLINK_NOFOLLOW) }

func (n name) with(flags int) name {
	n.flags |= flags
	return n
}

// A target is the file that a name leads to, as the command sees it.
type target struct {
	path   string // with no link in it, but for the last name
	exists bool
	stat   unix.Stat_t
	// asFolder is set if the name ended in a slash.
	asFolder bool
}

func (t *target) is(kind uint32) bool { return t.exists && t.stat.Mode&unix.S_IFMT == kind }

// resolve finds a name's target. A name that leads to no path, such as a pipe's, gives errKernel.
func (c *call) resolve(n name) (*target, error) {
	var text string
	if n.address != 0 {
		var err error
		if text, err = c.text(n.address); err != nil {
			return nil, err
		} else if text == "" && n.flags&unix.AT_EMPTY_PATH == 0 {
			return nil, unix.ENOENT
		}
	}
	return c.resolveText(n.dir, text, n.flags&unix.AT_SYMLINK_NOFOLLOW == 0 && text != "")
}

func (c *call) resolveText(dir int, text string, follow bool) (t *target, err error) {
	if !path.IsAbs(text) {
		start, err := c.pathOf(c.linkTo(dir))
		if err != nil {
			return nil, err
		}
		if text == "" {
			text = start
		} else {
			text = start + "/" + text
		}
	}
	if t = c.lookUpPlain(text); t == nil || follow && t.is(unix.S_IFLNK) {
		if t, err = c.walk(text, follow); err != nil {
			return nil, err
		}
	}
	if t.asFolder = strings.HasSuffix(text, "/"); t.asFolder && t.exists && !t.is(unix.S_IFDIR) {
		return nil, unix.ENOTDIR
	}
	return t, nil
}

// linkTo is the link in /proc to one of the caller's open files, or to its folder.
func (c *call) linkTo(fd int) string {
	if fd == unix.AT_FDCWD {
		return c.proc("cwd")
	}
	return c.proc("fd/" + strconv.Itoa(fd))
}

// pathOf reads a link in /proc.
func (c *call) pathOf(link string) (string, error) {
	text, err := readLink(unix.AT_FDCWD, link)
	if err != nil || !path.IsAbs(text) || strings.HasSuffix(text, " (deleted)") {
		return "", errKernel
	}
	return text, nil
}

// lookUpPlain is the quick way, for a path whose folders exist and are no links.
func (c *call) lookUpPlain(text string) *target {
	if strings.Contains(text, "/..") {
		return nil
	}
	t := &target{path: path.Clean(text)}
	dir, err := openFolder(c.view.root, path.Dir(t.path))
	if err != nil {
		return nil
	}
	defer unix.Close(dir)
	err = unix.Fstatat(dir, path.Base(t.path), &t.stat, unix.AT_SYMLINK_NOFOLLOW)
	if t.exists = err == nil; !t.exists && !errors.Is(err, unix.ENOENT) {
		return nil
	}
	return t
}

// mostLinks is the kernel's own limit.
const mostLinks = 40

// walk follows links name by name. The kernel cannot do it for us: our /proc/self is not the caller's.
func (c *call) walk(rest string, follow bool) (*target, error) {
	t := &target{path: "/"}
	for links := 0; ; {
		var step string
		step, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		isLast := strings.Trim(rest, "/") == ""
		if t.path = path.Join(t.path, step); t.path == "/proc/self" || t.path == "/proc/thread-self" {
			t.path = path.Clean(c.proc(""))
		}
		err := unix.Fstatat(c.view.root, "."+t.path, &t.stat, unix.AT_SYMLINK_NOFOLLOW)
		t.exists = err == nil
		switch {
		case err != nil && (!isLast || !errors.Is(err, unix.ENOENT)):
			return nil, err
		case t.is(unix.S_IFLNK) && (follow || !isLast):
			if links++; links > mostLinks {
				return nil, unix.ELOOP
			}
			text, err := c.follow(t.path)
			if err != nil {
				return nil, err
			}
			if t.path, rest = path.Dir(t.path), text+"/"+rest; path.IsAbs(text) {
				t.path = "/"
			}
		case isLast:
			return t, nil
		case !t.is(unix.S_IFDIR):
			return nil, unix.ENOTDIR
		}
	}
}

func (c *call) follow(link string) (string, error) {
	if !Within("/proc", link) {
		return readLink(c.view.root, "."+link)
	}
	var stat unix.Stat_t
	if Within("/proc/1", link) || unix.Stat(link, &stat) != nil || slices.Contains(c.streams, idOf(&stat)) {
		return "", errKernel
	}
	return c.pathOf(link)
}

func readLink(dir int, link string) (string, error) {
	var text [unix.PathMax]byte
	n, err := unix.Readlinkat(dir, link, text[:])
	return string(text[:max(n, 0)]), err
}

// openFolder opens an absolute path below root, and fails if a link is on the way.
func openFolder(root int, dir string) (int, error) {
	return unix.Openat2(root, "."+dir, &unix.OpenHow{
		Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
}

// inFolder calls do with the open folder of a path below root, and the path's last name.
func inFolder(root int, file string, do func(dir int, name string) error) error {
	dir, err := openFolder(root, path.Dir(file))
	if err != nil {
		return err
	}
	defer unix.Close(dir)
	return do(dir, path.Base(file))
}
