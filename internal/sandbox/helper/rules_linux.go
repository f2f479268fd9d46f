package helper

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A zone is a folder with one rule for writing. The deepest zone that holds a path decides.
type zone struct {
	path string
	kind zoneKind
}

type zoneKind uint8

// Of two zones with one path, the later kind decides.
const (
	outside   zoneKind = iota
	kernels            // /dev and /proc, which are the command's own
	temporary          // the session's /tmp
	cache              // a private layer over a folder
	home               // the same, but only for the folders that tools keep
	checkout           // real, less what is protected
	opened             // real, even if the zone itself is protected
)

func (z zone) isReal() bool    { return z.kind >= checkout }
func (z zone) isLayered() bool { return z.kind == cache || z.kind == home }

// rules say where the command may write. Callers hold walls.writing.
type rules struct {
	*Plan
	zones     []zone
	protected *Patterns
	untouched []string        // Hidden and ReadOnly
	indirect  []string        // protected because a protected path leads there
	drafts    map[string]bool // files made beside an opened file, to be renamed onto it
	unseen    map[string]bool // those of the home folder, which are only in its layer
	lockFile  int             // 0 until the first real write
	locked    bool
}

func newRules(p *Plan) *rules {
	r := &rules{Plan: p, untouched: slices.Concat(p.Hidden, p.ReadOnly), drafts: map[string]bool{}, unseen: map[string]bool{}}
	r.add(kernels, "/dev", "/proc")
	r.add(temporary, "/tmp")
	r.add(home, p.Home)
	r.add(checkout, p.Workspace)
	for _, dir := range append(slices.Clip(p.Worktrees), p.GitFolder) {
		if !Within(p.Workspace+"/.git", dir) {
			r.add(checkout, dir)
		}
	}
	r.add(opened, p.Write...)
	for _, dir := range p.Caches {
		z := r.zoneOf(dir)
		isWritable := z.isReal() || z.isLayered() && r.isPrivate(z, dir)
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !isWritable && !Within(dir, "/tmp") {
			r.add(cache, dir)
		}
	}
	// Husky writes its hooks again at every npm install, and fails the install if it cannot.
	hooks := p.Workspace + "/.husky/_"
	if real, _ := filepath.EvalSymlinks(hooks); real == hooks && r.zoneOf(hooks).kind == checkout {
		r.add(cache, hooks)
	}
	return r
}

func (r *rules) add(kind zoneKind, paths ...string) {
	for _, path := range paths {
		if path != "" {
			r.zones = append(r.zones, zone{path, kind})
		}
	}
	slices.SortFunc(r.zones, func(a, b zone) int {
		if len(a.path) != len(b.path) {
			return len(a.path) - len(b.path)
		}
		return int(a.kind) - int(b.kind)
	})
}

func (r *rules) zoneOf(file string) zone {
	for _, z := range slices.Backward(r.zones) {
		if Within(z.path, file) {
			return z
		}
	}
	return zone{}
}

// isPrivate reports a path whose writes only confined commands will see. In the home folder, tools
// keep their caches in hidden folders; a write anywhere else is meant to be seen, so it is refused.
func (r *rules) isPrivate(z zone, file string) bool {
	if z.kind != home {
		return z.kind == temporary || z.kind == cache
	}
	names := strings.SplitN(strings.TrimPrefix(file, z.path+"/"), "/", 3)
	top := z.path + "/" + names[0]
	isSetting := r.patterns().Names(top) || len(names) > 1 && r.patterns().Names(top+"/"+names[1])
	return file != z.path && (strings.HasPrefix(names[0], ".") || names[0] == "go") && !isSetting
}

// patterns are indexed on first use, as many commands write nothing.
func (r *rules) patterns() *Patterns {
	if r.protected == nil {
		r.protected = NewPatterns(r.Protected, r.Home, r.Workspace)
	}
	return r.protected
}

// isUntouchable reports what no opening covers.
func (r *rules) isUntouchable(file string) bool {
	return slices.ContainsFunc(r.untouched, func(kept string) bool {
		return len(file) >= len(kept) && Within(strings.ToLower(kept), strings.ToLower(file))
	})
}

// isProtected judges a path in a real zone by its names below that zone, git's folders aside.
func (r *rules) isProtected(z zone, file string) bool {
	if z.kind == opened && Within(r.GitFolder, z.path) {
		return false
	}
	// A HEAD would make git take its folder for a repository, and obey the config beside it.
	if file != z.path && path.Base(file) == "HEAD" {
		return true
	}
	if z.kind != opened && WithinAny(r.indirect, file) {
		return true
	}
	for end := len(z.path); end < len(file); {
		next, _, _ := strings.Cut(file[end+1:], "/")
		if end += 1 + len(next); r.patterns().Names(file[:end]) {
			return true
		} else if holdsPackages(next) {
			return false
		}
	}
	return false
}

// holdsPackages reports a folder of installed packages. They come with their authors' settings
// files, and with .pth files, so no install could work if those names were protected there.
func holdsPackages(name string) bool {
	return name == "node_modules" || name == "site-packages" || name == "vendor"
}

// isNeededAsItIs reports a path that must not become a link or another folder, nor be moved,
// because something protected is or would be below it.
func (r *rules) isNeededAsItIs(z zone, file string) bool {
	// Other programs write to the machine's /tmp by names that can be guessed, and would follow a link.
	if z.kind == opened && Within("/tmp", file) && !Within(r.Workspace, file) {
		return true
	}
	holds := func(kept string) bool { return Within(file, kept) }
	if slices.ContainsFunc(r.untouched, holds) || slices.ContainsFunc(r.indirect, holds) {
		return true
	}
	inPackages := slices.ContainsFunc(strings.Split(strings.TrimPrefix(file, z.path), "/"), holdsPackages)
	return !inPackages && file != z.path && r.patterns().LeadsTo(file)
}

// carriesProtected returns a path below from that is protected there, or would be below to.
func (r *rules) carriesProtected(from, to string) (found string) {
	err := filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		for _, place := range []string{file, to + file[len(from):]} {
			z := r.zoneOf(place)
			_, inGit := r.inGitFolder(z, place)
			isLink := err == nil && entry.Type() == fs.ModeSymlink
			if err != nil || inGit || r.isProtected(z, place) || isLink && r.isNeededAsItIs(z, place) {
				found = place
				return fs.SkipAll
			}
		}
		return nil
	})
	if err != nil {
		return from
	}
	return found
}

// leadsToOpening reports a missing folder that an opened path needs.
func (r *rules) leadsToOpening(dir string) bool {
	return slices.ContainsFunc(r.Write, func(open string) bool { return open != dir && Within(dir, open) })
}

// isBesideOpening reports a path in the folder of an opened one. Editors and sed -i write there first.
func (r *rules) isBesideOpening(file string) bool {
	return !r.patterns().Names(file) && slices.ContainsFunc(r.Write, func(open string) bool {
		info, err := os.Lstat(open)
		return path.Dir(open) == path.Dir(file) && (err != nil || info.Mode().IsRegular())
	})
}

// removeDrafts returns those that were never renamed, whose content is lost.
func (r *rules) removeDrafts() (lost []string) {
	for file := range r.drafts {
		if unix.Unlink(file) == nil {
			lost = append(lost, file)
		}
	}
	clear(r.drafts)
	return lost
}

// closeProtected takes the protected openings from what the command has left running.
// The others stay, as a job may open its log a moment after the shell that started it has gone.
func (r *rules) closeProtected() {
	machine := zone{kind: checkout}
	r.Write = slices.DeleteFunc(slices.Clone(r.Write), func(open string) bool {
		_, inGit := r.inGitFolder(machine, open)
		return inGit || r.isProtected(machine, open)
	})
	r.zones = slices.DeleteFunc(r.zones, func(z zone) bool { return z.kind == opened && !slices.Contains(r.Write, z.path) })
}

// lock keeps the project's other commands from moving a folder between our check and our write.
func (r *rules) lock() (err error) {
	if r.lockFile == 0 {
		if r.lockFile, err = unix.Open(r.Project, unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
			r.lockFile = 0
			return err
		}
		r.findIndirect()
	}
	if !r.locked {
		err = flock(r.lockFile, unix.LOCK_EX)
		r.locked = err == nil
	}
	return err
}

func (r *rules) unlock() {
	if r.locked {
		_ = flock(r.lockFile, unix.LOCK_UN) // it cannot fail
		r.locked = false
	}
}

func flock(fd, how int) error {
	for {
		if err := unix.Flock(fd, how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// findIndirect protects what the workspace's protected links and git's settings point to,
// as when CLAUDE.md is a link to docs/agents.md, or core.hooksPath names scripts/hooks.
func (r *rules) findIndirect() {
	if r.Workspace == "" {
		return
	}
	var pointers []string
	for _, pattern := range []string{r.Workspace + "/*", r.Workspace + "/.*/*", r.GitFolder + "/hooks/*"} {
		found, _ := filepath.Glob(pattern) // a bad pattern finds nothing
		pointers = append(pointers, found...)
	}
	for _, link := range pointers {
		if !r.isProtected(zone{r.Workspace, checkout}, link) {
			continue
		}
		if text, err := os.Readlink(link); err == nil {
			r.addIndirect(path.Dir(link), text)
		}
	}
	for _, entry := range parseConfig(SmallFile(r.GitFolder + "/config")) {
		switch entry.key {
		case "core.hookspath":
			r.addIndirect(r.Workspace, entry.value)
		case "include.path", "includeif.*.path":
			r.addIndirect(r.GitFolder, entry.value)
		}
	}
}

func (r *rules) addIndirect(dir, file string) {
	if !path.IsAbs(file) {
		file = path.Join(dir, file)
	}
	resolved, _ := filepath.EvalSymlinks(file) // it need not exist
	for _, file := range []string{file, resolved} {
		if file != "" && !Within(file, r.Workspace) {
			r.indirect = append(r.indirect, file)
		}
	}
}
