package helper

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// layers keep what a project's commands write to caches. The real caches show through and never change.
//
// Two mounts must not write one layer, so each running command takes a slot of its own.
// It reads the other slots too: a build finds what was downloaded while a server held slot 0.
type layers struct {
	project string
	slot    string // "" until taken
	mounted []int  // the file systems, for forget
}

// mostSlots is how many commands of a project can run at once and still write to caches.
const mostSlots = 32

// mostOtherSlots is as many as fit in a mount option.
const mostOtherSlots = 12

func (l *layers) takeSlot() error {
	for n := 0; l.slot == "" && n < mostSlots; n++ {
		slot := l.project + "/caches/" + strconv.Itoa(n)
		if err := os.MkdirAll(slot, 0o700); err != nil {
			return err
		}
		fd, err := unix.Open(slot, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		if flock(fd, unix.LOCK_EX|unix.LOCK_NB) == nil { // held until we exit
			l.slot = slot
		} else {
			unix.Close(fd)
		}
	}
	if l.slot == "" {
		return unix.EBUSY
	}
	return nil
}

// over returns a layer for a folder. The kernel refuses one that has another mount below it,
// and then each folder of caches in it gets its own.
func (l *layers) over(dir string, r *rules) (mounts []mount) {
	if l.takeSlot() != nil {
		return nil
	}
	if tree, err := l.mount(dir); err == nil {
		return []mount{{dir, tree}}
	}
	entries, _ := os.ReadDir(dir) // what we cannot list stays read-only
	for _, entry := range entries {
		below := dir + "/" + entry.Name()
		if z := r.zoneOf(below); entry.IsDir() && z.isLayered() && r.isPrivate(z, below) && !r.isUntouchable(below) {
			if tree, err := l.mount(below); err == nil {
				mounts = append(mounts, mount{below, tree})
			}
		}
	}
	return mounts
}

func (l *layers) mount(dir string) (tree int, err error) {
	name := shortHash(dir)
	others, _ := filepath.Glob(l.project + "/caches/*/" + name + "/upper") // a bad pattern finds nothing
	own := l.slot + "/" + name
	others = slices.DeleteFunc(others, func(upper string) bool { return upper == own+"/upper" })
	lower := append(others[:min(len(others), mostOtherSlots)], dir)
	if tree, err = l.overlay(lower, own); err == nil {
		return tree, nil
	}
	// A network drive cannot hold a layer. One in memory lasts for this command.
	memory := own + "/memory"
	if err := errors.Join(os.MkdirAll(memory, 0o700), unix.Mount("cache", memory, "tmpfs", 0, "")); err != nil {
		return 0, err
	}
	return l.overlay([]string{dir}, memory)
}

func (l *layers) overlay(lower []string, own string) (tree int, err error) {
	// "volatile" spares a sync of the whole disk after each command. It leaves a mark that stops the next mount.
	_ = os.RemoveAll(own + "/work/work/incompat") // the mount says what is wrong
	if err := errors.Join(os.MkdirAll(own+"/upper", 0o700), os.MkdirAll(own+"/work", 0o700)); err != nil {
		return 0, err
	}
	// Options have little room and their own escapes, so folders go by their open files.
	var short []string
	for _, dir := range append([]string{own + "/upper", own + "/work"}, lower...) {
		fd, err := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return 0, err
		}
		defer unix.Close(fd)
		short = append(short, ownFile(fd))
	}
	fs, err := unix.Fsopen("overlay", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	err = errors.Join(
		unix.FsconfigSetString(fs, "upperdir", short[0]), unix.FsconfigSetString(fs, "workdir", short[1]),
		unix.FsconfigSetString(fs, "lowerdir", strings.Join(short[2:], ":")),
		unix.FsconfigSetFlag(fs, "userxattr"), unix.FsconfigSetFlag(fs, "volatile"))
	if err == nil {
		err = unix.FsconfigCreate(fs)
	}
	if err != nil {
		return 0, errors.Join(err, unix.Close(fs))
	}
	l.mounted = append(l.mounted, fs)
	return unix.Fsmount(fs, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
}

// forget drops what the layers remember of the real folders, such as that a name is missing.
func (l *layers) forget() {
	for _, fs := range l.mounted {
		_ = unix.FsconfigReconfigure(fs) // at worst the command does not see the new name
	}
}
