package helper

import (
	"errors"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// layers keep what a project's commands write to caches. The real caches show through and never change.
//
// Two mounts must not write one layer, so each running command takes a slot of its own.
// It reads the other slots too: a build finds what was downloaded while a server held slot 0.
type layers struct {
	project string
	slot    string // "" until taken
	lock    int    // the slot, open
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
		if flock(fd, unix.LOCK_EX|unix.LOCK_NB) == nil {
			l.slot, l.lock = slot, fd
			_ = unix.UtimesNano(path.Dir(slot), nil) // or they are thrown away early
		} else {
			unix.Close(fd)
		}
	}
	if l.slot == "" {
		return unix.EBUSY
	}
	return nil
}

// layersLast is how long the layers of an idle project are kept.
const layersLast = 30 * 24 * time.Hour

func removeOldLayers(projects string) {
	entries, _ := os.ReadDir(projects) // the next session tries again
	for _, entry := range entries {
		caches := projects + "/" + entry.Name() + "/caches"
		if info, err := os.Stat(caches); err != nil || time.Since(info.ModTime()) < layersLast {
			continue
		}
		slots, _ := os.ReadDir(caches) // removeTree fails too
		if !slices.ContainsFunc(slots, func(slot os.DirEntry) bool { return isLocked(caches + "/" + slot.Name()) }) {
			_ = removeTree(caches)
		}
	}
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
	own := l.slot + "/" + shortHash(dir)
	if tree, err = l.writable(own, l.below(dir, own)); err == nil {
		return tree, nil
	} else if tree, err = l.writable(own, []string{dir}); err == nil {
		return tree, nil
	}
	// A network drive cannot hold a layer. One in memory lasts for this command.
	memory := own + "/memory"
	if err := errors.Join(os.MkdirAll(memory, 0o700), unix.Mount("cache", memory, "tmpfs", 0, "")); err != nil {
		return 0, err
	}
	return l.writable(memory, []string{dir})
}

// below returns the other slots' layers for a folder, and then the folder.
func (l *layers) below(dir, own string) (lower []string) {
	slots, _ := os.ReadDir(path.Dir(l.slot)) // without them, a download is repeated
	for _, slot := range slots {
		other := path.Join(path.Dir(l.slot), slot.Name(), path.Base(own))
		if other != own && len(lower) < mostOtherSlots && exists(other+"/upper") && !isEmpty(other+"/upper") {
			lower = append(lower, other+"/upper")
		}
	}
	if len(lower) == 0 || !Within(dir, own) {
		return append(lower, dir)
	}
	// The kernel refuses layers that lie in one another, as these do in the home folder.
	// Seen through an overlay of its own, that folder is another file system.
	// That overlay takes two folders, so an empty one is added.
	again := path.Dir(l.project) + "/again"
	if os.MkdirAll(again, 0o700) != nil || unix.Mount("empty", again, "tmpfs", unix.MS_RDONLY, "") != nil {
		return []string{dir}
	}
	tree, err := l.overlay(map[string][]string{"lowerdir": {dir, again}})
	if err != nil || (mount{again, tree}).put() != nil {
		return []string{dir}
	}
	return append(lower, again)
}

func (l *layers) writable(own string, lower []string) (tree int, err error) {
	// "volatile" spares a sync of the whole disk after each command. It leaves a mark that stops the next mount.
	_ = os.RemoveAll(own + "/work/work/incompat") // the mount says what is wrong
	if err := errors.Join(os.MkdirAll(own+"/upper", 0o700), os.MkdirAll(own+"/work", 0o700)); err != nil {
		return 0, err
	}
	folders := map[string][]string{"upperdir": {own + "/upper"}, "workdir": {own + "/work"}, "lowerdir": lower}
	return l.overlay(folders, "volatile")
}

func (l *layers) overlay(folders map[string][]string, flags ...string) (tree int, err error) {
	fs, err := unix.Fsopen("overlay", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	for option, dirs := range folders {
		var short []string // options have little room and their own escapes, so folders go by their open files
		for _, dir := range dirs {
			fd, openErr := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0)
			defer unix.Close(fd)
			short, err = append(short, ownFile(fd)), errors.Join(err, openErr)
		}
		err = errors.Join(err, unix.FsconfigSetString(fs, option, strings.Join(short, ":")))
	}
	for _, flag := range append(flags, "userxattr") {
		err = errors.Join(err, unix.FsconfigSetFlag(fs, flag))
	}
	if err == nil {
		err = unix.FsconfigCreate(fs)
	}
	if err != nil {
		return 0, errors.Join(err, unix.Close(fs))
	}
	l.mounted = append(l.mounted, fs)
	return unix.Fsmount(fs, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
}

// release frees the slot for the next command, which may start before the helper has gone.
func (l *layers) release() {
	if l.slot != "" {
		_ = flock(l.lock, unix.LOCK_UN) // it cannot fail
	}
}

// forget drops what the layers remember of the real folders, such as that a name is missing.
func (l *layers) forget() {
	for _, fs := range l.mounted {
		_ = unix.FsconfigReconfigure(fs) // at worst the command does not see the new name
	}
}
