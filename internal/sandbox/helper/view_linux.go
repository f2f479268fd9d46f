package helper

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A view is the machine's files as the command sees them: read-only, each at its usual path.
type view struct {
	*walls
	mounts namespace
	// root is the view's, and machine is the helper's own, which is writable.
	root, machine int
	layers        *layers
	// shown are the real files and folders that lie over a part of /tmp or of a layer.
	shown []string
}

// mountOwnProc makes the helper's /proc count processes as its own namespace does.
func mountOwnProc() error {
	// Mounts that come later must not appear in the view, where they would be writable.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return lacking(Namespaces, "mounting", err)
	}
	const flags = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	return lacking(Namespaces, "mounting /proc", unix.Mount("proc", "/proc", "proc", flags, ""))
}

// A mount is made ready on the machine, and then put in its place in the view.
type mount struct {
	place string
	tree  int
}

func newView(w *walls) (v *view, err error) {
	v = &view{walls: w, layers: &layers{project: w.Project}}
	if v.machine, err = unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return nil, err
	}
	mounts, err := v.prepare()
	if err != nil {
		return nil, err
	}
	return v, onOwnThread(func() (err error) {
		if v.mounts, err = newNamespace(unix.CLONE_NEWNS, "mnt"); err != nil {
			return err
		}
		if err := v.build(mounts); err != nil {
			return err
		}
		v.root, err = unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
		return err
	})
}

// prepare returns the mounts in an order in which none covers an earlier one.
func (v *view) prepare() (mounts []mount, err error) {
	temp, err := copyTree(v.session.temp(), 0)
	if err != nil {
		return nil, err
	}
	mounts = append(mounts, mount{"/tmp", temp})
	show := v.session.shownInTemp(append(v.zonePaths(), slices.Concat(v.Shown, v.Sockets, []string{v.Dir})...))
	for _, z := range v.rules.zones {
		if z.isLayered() {
			// Without a layer a cache is read-only, which costs time and opens nothing.
			mounts = append(mounts, v.layers.over(z.path, v.rules)...)
		} else if z.isReal() && v.isCovered(z.path) {
			show = append(show, z.path)
		}
	}
	for _, file := range show {
		if tree, err := copyTree(file, readOnly); err == nil {
			mounts, v.shown = append(mounts, mount{file, tree}), append(v.shown, file)
		} else if !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.EACCES) {
			return nil, err
		}
	}
	slices.SortStableFunc(mounts, func(a, b mount) int { return len(a.place) - len(b.place) })
	return mounts, nil
}

func (v *view) zonePaths() (paths []string) {
	for _, z := range v.rules.zones {
		paths = append(paths, z.path)
	}
	return paths
}

// isCovered reports a real path that a layer, or the view's own /tmp or /dev, would hide.
func (v *view) isCovered(file string) bool {
	return file == "/tmp" || Within("/dev/shm", file) || slices.ContainsFunc(v.rules.zones, func(z zone) bool {
		return z.isLayered() && Within(z.path, file)
	})
}

// isShown reports a path of a private zone at which the command sees the real file.
func (v *view) isShown(z zone, file string) bool {
	return slices.ContainsFunc(v.shown, func(shown string) bool {
		return Within(z.path, shown) && shown != z.path && Within(shown, file)
	})
}

const readOnly = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV

func copyTree(file string, attributes uint64) (int, error) {
	const flags = unix.OPEN_TREE_CLONE | unix.OPEN_TREE_CLOEXEC | unix.AT_RECURSIVE | unix.AT_SYMLINK_NOFOLLOW
	tree, err := unix.OpenTree(unix.AT_FDCWD, file, flags)
	if err == nil && attributes != 0 {
		err = unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	}
	if err != nil {
		return 0, fmt.Errorf("mounting %s: %w", file, err)
	}
	return tree, nil
}

func makeReadOnly(dir string, flags uint) error {
	return unix.MountSetattr(unix.AT_FDCWD, dir, flags, &unix.MountAttr{Attr_set: readOnly})
}

func (v *view) build(mounts []mount) error {
	devices, err := v.copyDevices()
	if err != nil {
		return err
	}
	if err := makeReadOnly("/", unix.AT_RECURSIVE); err != nil {
		return lacking(Kernel, "making the machine read-only", err)
	}
	if os.Geteuid() != 0 { // root could set the kernel's parameters there
		err := unix.MountSetattr(unix.AT_FDCWD, "/proc", 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
		if err != nil {
			return err
		}
	}
	covers, err := v.makeDev(devices)
	if err != nil {
		return fmt.Errorf("making /dev: %w", err)
	}
	for _, m := range mounts {
		if err := m.put(); err != nil {
			return err
		}
	}
	return v.cover(covers)
}

// put makes the mount point if it must. That is never on the machine, which is read-only by now.
func (m mount) put() error {
	defer unix.Close(m.tree)
	move := func() error { return unix.MoveMount(m.tree, "", unix.AT_FDCWD, m.place, unix.MOVE_MOUNT_F_EMPTY_PATH) }
	err := move()
	if errors.Is(err, unix.ENOENT) {
		var stat unix.Stat_t
		if _ = unix.Fstat(m.tree, &stat); stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			_ = os.MkdirAll(m.place, 0o700) // move says what is wrong
		} else {
			_ = unix.Mknod(m.place, unix.S_IFREG|0o600, 0)
		}
		err = move()
	}
	if err != nil {
		return fmt.Errorf("mounting %s: %w", m.place, err)
	}
	return nil
}

func (v *view) copyDevices() (devices []mount, err error) {
	sources := map[string]string{}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		sources["/dev/"+name] = "/dev/" + name
	}
	if v.Program != "" {
		sources[SSHProgram] = v.Program
	}
	for place, source := range sources {
		tree, err := copyTree(source, unix.MOUNT_ATTR_RDONLY)
		if err != nil {
			return nil, err
		}
		devices = append(devices, mount{place, tree})
	}
	return devices, nil
}

// makeDev makes a /dev with no disk or terminal of the machine's. It returns, for each of
// Plan.Files, the file in OwnFolder that is to cover it.
func (v *view) makeDev(devices []mount) (covers map[string]string, err error) {
	const flags = unix.MS_NOSUID | unix.MS_NODEV
	err = errors.Join(
		unix.Mount("dev", "/dev", "tmpfs", flags, "mode=755"),
		unix.Mkdir("/dev/shm", 0o755), unix.Mount("shm", "/dev/shm", "tmpfs", flags, ""),
		unix.Mkdir("/dev/pts", 0o755), unix.Mount("pts", "/dev/pts", "devpts", unix.MS_NOSUID, "ptmxmode=666,mode=620"),
		unix.Symlink("pts/ptmx", "/dev/ptmx"), unix.Symlink("/proc/self/fd", "/dev/fd"),
		unix.Symlink("fd/0", "/dev/stdin"), unix.Symlink("fd/1", "/dev/stdout"), unix.Symlink("fd/2", "/dev/stderr"),
		unix.Mkdir(OwnFolder, 0o755), unix.Mkdir(emptyFolder, 0o755))
	covers = map[string]string{}
	for file, content := range v.Files {
		covers[file] = OwnFolder + "/" + strconv.Itoa(len(covers))
		err = errors.Join(err, os.WriteFile(covers[file], content, 0o600))
	}
	err = errors.Join(err, os.WriteFile(emptyFolder+"/README", []byte(v.Note), 0o644))
	if v.Authority != nil {
		bundle, _ := os.ReadFile(v.Bundle) // a machine may have none
		covers[v.Bundle] = TrustFile
		err = errors.Join(err, os.WriteFile(TrustFile, append(v.Authority, bundle...), 0o644))
	}
	for _, device := range devices {
		err = errors.Join(err, device.put())
	}
	return covers, errors.Join(err, makeReadOnly("/dev", 0))
}

const emptyFolder = OwnFolder + "/empty"

// cover hides what must be hidden. A path that is not in the view needs no cover.
func (v *view) cover(covers map[string]string) error {
	for _, dir := range v.Hidden {
		if covers[dir] == "" {
			covers[dir] = emptyFolder
		}
	}
	for file, cover := range covers {
		err := unix.Mount(cover, file, "", unix.MS_BIND, "")
		if err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.EACCES) && !errors.Is(err, unix.ENOTDIR) {
			return fmt.Errorf("hiding %s: %w", file, err)
		}
	}
	return nil
}

// refresh shows the command a real zone that has just been made, replaced or removed
// where the view is not the machine's own. If that fails, the command only sees less.
func (v *view) refresh(file string) {
	isTop := path.Dir(file) == "/tmp" && v.rules.zoneOf("/tmp").kind == temporary
	isZone := v.rules.zoneOf(file).path == file
	isOutOfSight := (isZone || v.rules.leadsToOpening(file)) && v.isCovered(file)
	if !isTop && !isOutOfSight {
		return
	}
	if slices.ContainsFunc(v.Hidden, func(hidden string) bool { return Within(file, hidden) }) {
		return
	}
	wasShown := slices.Contains(v.shown, file)
	v.shown = slices.DeleteFunc(v.shown, func(shown string) bool { return shown == file })
	_ = onOwnThread(func() error {
		tree, missing := copyTree(file, readOnly)
		if isTop {
			v.session.shownInTemp([]string{file})
		}
		if err := v.mounts.enter(); err != nil {
			return err
		}
		if wasShown {
			_ = unix.Unmount(file, unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW)
		}
		if v.layers.forget(); missing != nil && isTop {
			return os.Remove(file)
		} else if missing != nil {
			return missing
		} else if !isTop && !isZone {
			return unix.Close(tree)
		}
		v.shown = append(v.shown, file)
		return mount{file, tree}.put()
	})
}

// removeUnseenDrafts returns those that were never renamed. Later commands would take them for real files.
func (v *view) removeUnseenDrafts() (lost []string) {
	for file := range v.rules.unseen {
		if inFolder(v.root, file, func(dir int, name string) error { return unix.Unlinkat(dir, name, 0) }) == nil {
			lost = append(lost, file)
		}
	}
	clear(v.rules.unseen)
	return lost
}

// topOfTemp returns the entry of /tmp that holds a path, or "".
func topOfTemp(file string) string {
	rest, inTemp := strings.CutPrefix(path.Clean(file), "/tmp/")
	if !inTemp {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return name
}
