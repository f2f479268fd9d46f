package helper

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// gitWrites lets git check out a protected file, but only as a version that no confined command
// made up. Git writes a draft, which is put in place once it is closed and has been vetted.
// Callers hold walls.writing.
type gitWrites struct {
	*walls
	history *history            // of the workspace's repository
	others  map[string]*history // of clones and submodules, by git folder
	staged  []staged
	removed map[string]*removed // by path
	// dismantled are worktrees that git is removing. It may take their .git first.
	dismantled map[string]bool
}

func newGitWrites(w *walls) *gitWrites {
	return &gitWrites{
		walls: w, history: &history{walls: w, record: w.ownRecord(), gitFolder: w.GitFolder},
		others: map[string]*history{}, removed: map[string]*removed{}, dismantled: map[string]bool{},
	}
}

// A staged file is written through a mount of its own. Making that read-only succeeds once no
// writer is left, and rules out a later one.
type staged struct {
	path, draft string
	mount       int
}

// removed is a protected file that git has deleted, mostly to write another version.
type removed struct {
	content []byte
	mode    uint32
	refused bool // that other version
}

// A tracked file is one in a checkout whose history we know.
type tracked struct {
	*history
	root, name string // of the checkout, and of the file in it
}

func (g *gitWrites) checkoutOf(file string) (in tracked, ok bool) {
	z := g.rules.zoneOf(file)
	for root := path.Dir(file); Within(z.path, root) && root != "/"; root = path.Dir(root) {
		if exists(root+"/.git") || g.dismantled[root] {
			h := g.historyOf(root)
			return tracked{h, root, file[len(root)+1:]}, h != nil
		}
	}
	return in, false
}

func (g *gitWrites) historyOf(root string) *history {
	folder := root + "/.git"
	marked := g.markedFolder(folder, SmallFile(folder))
	switch {
	case g.dismantled[root] || root == g.Workspace || folder == g.GitFolder || path.Dir(marked) == g.GitFolder+"/worktrees":
		return g.history
	case marked != "":
		folder = marked
	case !g.isClone(root):
		return nil
	}
	if g.others[folder] == nil {
		g.others[folder] = &history{walls: g.walls, record: g.othersRecord(), gitFolder: folder}
	}
	return g.others[folder]
}

func (g *gitWrites) ruleOnProtected(c *call, t *target, what change) (ruling, bool) {
	if what == remove && g.isInClone(t.path) {
		return really, true
	}
	switch _, isTracked := g.checkoutOf(t.path); {
	case !isTracked || !c.isGit():
		return 0, false
	case path.Base(t.path) == ".git": // it would make a worktree of a protected folder, and so lift its protection
		return 0, false
	case what == makeFolder || what == remove && t.is(unix.S_IFDIR):
		return really, true
	}
	return ifVetted, what == remove || what == writeFile && !t.exists
}

// stage returns the file that git is to write in place of t.
func (g *gitWrites) stage(c *call, t *target, mode uint32) (fd int, err error) {
	if _, inGit := g.rules.inGitFolder(g.rules.zoneOf(t.path), t.path); inGit && path.Base(t.path) == "commondir" {
		// Git reads this at once, and it has only one harmless text.
		if err := g.replaceWith(t.path, strings.NewReader("../..\n"), 0o644); err != nil {
			return 0, err
		}
		return unix.MemfdCreate("commondir", unix.MFD_CLOEXEC)
	}
	folder := g.GitFolder
	if path.Base(t.path) != ".git" {
		in, ok := g.checkoutOf(t.path)
		if !ok || !in.mayHave(in.name) {
			return 0, c.refuse(t.path)
		}
		folder = in.gitFolder
	}
	draft := draftPrefix + rand.Text()
	s := staged{path: t.path, draft: folder + "/" + draft}
	err = onOwnThread(func() (err error) { // the supervisor's thread may not mount
		s.mount, err = copyTree(folder, 0)
		return err
	})
	if err != nil {
		return 0, c.refuse(t.path)
	}
	if fd, err = unix.Openat(s.mount, draft, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, mode); err != nil {
		return 0, errors.Join(err, unix.Close(s.mount))
	}
	g.staged = append(g.staged, s)
	return fd, nil
}

// settle puts in place the drafts that git has closed. It comes before every other write, and git
// writes its index after a checkout, so git and its hooks find the files there.
func (g *gitWrites) settle() {
	g.staged = slices.DeleteFunc(g.staged, func(s staged) bool {
		err := onOwnThread(func() error {
			return unix.MountSetattr(s.mount, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
		})
		if err != nil {
			return false
		}
		g.discard(s, g.rules.lock() == nil && g.admit(s) == nil)
		return true
	})
}

func (g *gitWrites) admit(s staged) error {
	content, mode, err := readVersion(s.draft)
	if err != nil {
		return err
	}
	if dir, name := path.Split(s.path); name == ".git" {
		if g.markedFolder(s.path, string(content)) == "" {
			return unix.EROFS
		} else if dir = path.Clean(dir); g.rules.isProtected(g.rules.zoneOf(dir), dir) {
			g.rules.add(checkout, dir) // an agent's worktree, as later commands will find it
		}
	} else if in, ok := g.checkoutOf(s.path); !ok || !in.has(in.name, content, mode) {
		return unix.EROFS
	} else if g.removed[s.path] == nil && in.root == g.Workspace {
		in.noteMissing(s.path)
	}
	return inFolder(g.view.machine, s.path, func(dir int, name string) error {
		return unix.Renameat(unix.AT_FDCWD, s.draft, dir, name)
	})
}

func (g *gitWrites) discard(s staged, admitted bool) {
	unix.Close(s.mount)
	if admitted {
		return
	}
	_ = unix.Unlink(s.draft) // it is harmless where it lies
	g.report(Protected, s.path)
	if old := g.removed[s.path]; old != nil {
		old.refused = true
	}
}

// checksOutLink reports a protected link that git may make.
func (g *gitWrites) checksOutLink(c *call, t *target, text string) bool {
	z := g.rules.zoneOf(t.path)
	if !z.isReal() || t.exists || g.rules.isUntouchable(t.path) || !g.rules.isProtected(z, t.path) {
		return false
	}
	_, inGit := g.rules.inGitFolder(z, t.path)
	in, ok := g.checkoutOf(t.path)
	return ok && !inGit && c.isGit() && g.rules.lock() == nil && in.has(in.name, []byte(text), unix.S_IFLNK)
}

// setAside keeps a tracked, protected file that git is about to delete.
func (g *gitWrites) setAside(t *target) error {
	in, ok := g.checkoutOf(t.path)
	content, mode, err := readVersion(t.path)
	if err != nil {
		return err
	}
	if !ok || !in.isIn(in.head(in.root), in.name) && !in.mayHave(in.name) {
		return unix.EROFS
	}
	if g.removed[t.path] == nil {
		g.removed[t.path] = &removed{content: content, mode: mode}
	}
	return in.noteVersion(in.name, content, mode)
}

// finish brings back each deleted file, unless git went to a commit that rightly lacks it.
func (g *gitWrites) finish() {
	defer g.rules.unlock()
	g.settle()
	for _, s := range g.staged {
		g.discard(s, false)
	}
	g.staged = nil
	clear(g.dismantled)
	for file, old := range g.removed {
		if in, ok := g.checkoutOf(file); ok && !exists(file) && (old.refused || !in.mayLack(in.root, in.name)) {
			g.report(Protected, file)
			_ = g.restore(file, old) // git still has it
		}
	}
	clear(g.removed)
	g.history.close()
	for _, other := range g.others {
		other.close()
	}
}

func (g *gitWrites) restore(file string, old *removed) error {
	if err := errors.Join(g.rules.lock(), g.makeFolders(path.Dir(file))); err != nil {
		return err
	}
	if old.mode&unix.S_IFMT != unix.S_IFLNK {
		return g.replaceWith(file, bytes.NewReader(old.content), old.mode)
	}
	return inFolder(g.view.machine, file, func(dir int, name string) error {
		return unix.Symlinkat(string(old.content), dir, name)
	})
}

// makeFolders is MkdirAll that follows no link.
func (g *gitWrites) makeFolders(folder string) error {
	if exists(folder) {
		return nil
	}
	return errors.Join(g.makeFolders(path.Dir(folder)),
		inFolder(g.view.machine, folder, func(dir int, name string) error { return unix.Mkdirat(dir, name, 0o777) }))
}

// largestVersion bounds what we hold in memory. Some projects keep their package manager in a protected folder.
const largestVersion = 64 << 20

// readVersion returns a file or a link as git would store it.
func readVersion(file string) (content []byte, mode uint32, err error) {
	var stat unix.Stat_t
	switch err := unix.Lstat(file, &stat); {
	case err != nil:
		return nil, 0, err
	case stat.Mode&unix.S_IFMT == unix.S_IFLNK:
		text, err := os.Readlink(file)
		return []byte(text), stat.Mode, err
	case stat.Mode&unix.S_IFMT != unix.S_IFREG || stat.Size > largestVersion:
		return nil, 0, unix.EINVAL
	}
	content, err = os.ReadFile(file)
	return content, stat.Mode, err
}
