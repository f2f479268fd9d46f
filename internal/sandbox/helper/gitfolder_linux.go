package helper

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A repository's folder is protected, yet git must write it. So it is split: what git would
// later run or obey outside the walls is vetted or refused, and the rest is data.

// A gitPlace is a path in a git folder.
type gitPlace struct {
	folder string
	names  []string // below the folder, in lower case
}

func (r *rules) inGitFolder(z zone, file string) (gitPlace, bool) {
	end := len(z.path)
	for isGit := z.path == r.GitFolder && z.kind == checkout; !isGit; {
		if end >= len(file) {
			return gitPlace{}, false
		}
		name, _, _ := strings.Cut(file[end+1:], "/")
		end += 1 + len(name)
		name = strings.TrimRight(fold(name), ". ")
		isGit = name == ".git" || strings.HasSuffix(name, ".git") && end < len(file)
	}
	// Some agents keep their worktrees in their own protected folder, as .claude/worktrees/NAME.
	above := path.Dir(file[:end])
	isAgentsWorktree := path.Base(path.Dir(above)) == "worktrees" && path.Dir(path.Dir(path.Dir(above))) == z.path
	if len(above) > len(z.path) && r.isProtected(z, above) && (!isAgentsWorktree || end < len(file)) {
		return gitPlace{}, false
	}
	return gitPlace{file[:end], namesOf(file[end:])[1:]}, true
}

func (g *gitWrites) ruleInFolder(c *call, at gitPlace, t *target, what change) (ruling, bool) {
	if len(at.names) == 0 {
		return g.ruleOnMarker(c, t, what)
	}
	first, last := at.names[0], at.names[len(at.names)-1]
	switch {
	case at.folder == g.GitFolder && what != inquire && !g.admitsToHistory(c, first):
		return 0, false
	case what == remove && (g.isNew(at.folder) || first == "worktrees" && c.isGit()):
		return really, true
	case what == makeOther:
		return really, at.isLinkTrial() && c.isGit()
	case first == "refs" || first == "logs":
		return really, true
	case last != "config" && last != "config.worktree":
		return at.rule(c, t, what)
	case what == alter || what == inquire: // git init tries whether modes work
		return really, c.isGit() && g.isNew(at.folder)
	}
	return ifVetted, what == replace
}

// isLinkTrial reports the link that git init makes, to see whether it can.
func (at gitPlace) isLinkTrial() bool {
	return len(at.names) == 1 && len(at.names[0]) == len("tXXXXXX") && at.names[0][0] == 't'
}

// rule is for all in a git folder but its refs and settings.
func (at gitPlace) rule(c *call, t *target, what change) (ruling, bool) {
	first, last := at.names[0], at.names[len(at.names)-1]
	switch {
	case last == "commondir":
		return ifVetted, what == writeFile && len(at.names) == 3 && first == "worktrees"
	case slices.Contains(at.names, "hooks"):
		isTemplate := what == makeFolder && last == "hooks" || strings.HasSuffix(last, ".sample")
		return really, isTemplate && !t.exists && c.isGit()
	case first == "remotes" || first == "branches": // an old way to name a remote
		return really, what == makeFolder
	}
	isObeyed := last == "alternates" || last == "attributes" || last == "grafts"
	return really, !isObeyed && !c.rules.patterns().Names(t.path)
}

// admitsToHistory leaves commits and refs to git alone, so that rm -r cannot take them.
func (g *gitWrites) admitsToHistory(c *call, name string) bool {
	return !isHistory(name) || c.isGit() && (name == "index" || g.history.begin() == nil)
}

func isHistory(name string) bool {
	return slices.Contains([]string{"objects", "refs", "logs", "head", "packed-refs", "index", "reftable", "modules"}, name)
}

// ruleOnMarker rules on .git itself, which is a folder or a file that points to one.
func (g *gitWrites) ruleOnMarker(c *call, t *target, what change) (ruling, bool) {
	isInner := path.Dir(t.path) != g.Workspace
	switch what {
	case makeFolder:
		if c.isGit() && g.rules.lock() == nil {
			return really, g.markNew(t.path) == nil
		}
	case writeFile: // git writes a submodule's twice
		return ifVetted, c.isGit() && (!t.exists || isInner && g.markedFolder(t.path, SmallFile(t.path)) != "")
	case remove:
		if t.is(unix.S_IFREG) && c.isGit() && isInner {
			g.dismantled[path.Dir(t.path)] = g.markedFolder(t.path, SmallFile(t.path)) != ""
			return really, true
		}
		return really, t.is(unix.S_IFDIR)
	case inquire:
		return really, t.is(unix.S_IFDIR)
	}
	return 0, false
}

// isNew reports a repository that the session made. It may be given a remote, and be removed.
func (g *gitWrites) isNew(folder string) bool {
	return exists(g.newMark(folder)) || path.Base(folder) != ".git" && !exists(folder+"/objects")
}

// markNew also records whether the repository starts in an empty folder, as a clone does.
func (g *gitWrites) markNew(folder string) error {
	root, kind := path.Dir(folder), ""
	if path.Base(folder) == ".git" && root != g.Workspace && isEmpty(root) && !g.rules.isNeededAsItIs(zone{}, root) {
		kind = cloneMark
	}
	return ReplaceFile(g.newMark(folder), kind)
}

const cloneMark = "clone"

func (g *gitWrites) isClone(root string) bool { return SmallFile(g.newMark(root+"/.git")) == cloneMark }

// isInClone reports a file that came with one of the session's clones, and may go with it.
func (g *gitWrites) isInClone(file string) bool {
	z := g.rules.zoneOf(file)
	for root := path.Dir(file); Within(z.path, root) && root != g.Workspace && root != "/"; root = path.Dir(root) {
		if g.isClone(root) {
			return true
		}
	}
	return false
}

func (g *gitWrites) newMark(folder string) string {
	return g.Session + "/repositories/" + shortHash(folder)
}

// isGit only keeps other programs' accidents out, as a command can make git do anything.
// What is safe never rests on it.
func (c *call) isGit() bool {
	program, err := os.Readlink(c.proc("exe"))
	z := c.rules.zoneOf(program)
	return err == nil && path.Base(program) == "git" && !z.isReal() && z.kind != temporary
}

// startsWorktree lets git make a worktree beside the workspace and named after it, as APP-fix is.
func (g *gitWrites) startsWorktree(c *call, dir string) bool {
	isBeside := g.Workspace != "" && path.Dir(dir) == path.Dir(g.Workspace) && strings.HasPrefix(dir, g.Workspace+"-")
	if !isBeside || exists(dir) || !c.isGit() || !strings.Contains(SmallFile(c.proc("cmdline")), "\x00worktree\x00add\x00") {
		return false
	}
	g.rules.add(checkout, dir)
	return true
}

// renameVetted puts a copy of a new config in place, as the command may still hold the original.
func (g *gitWrites) renameVetted(c *call, source, t *target) error {
	at, _ := c.rules.inGitFolder(c.rules.zoneOf(t.path), t.path)
	text := SmallFile(source.path)
	if !changesOnlyHarmlessly(SmallFile(t.path), text, g.isNew(at.folder) && len(at.names) == 1) {
		return c.refuse(t.path)
	}
	if err := g.replaceWith(t.path, strings.NewReader(text), source.stat.Mode); err != nil {
		return err
	}
	return c.onMachine(source, func(dir int, name string) error { return unix.Unlinkat(dir, name, 0) })
}

// markedFolder returns the worktree or submodule of the workspace's repository that a .git file points to, or "".
func (g *gitWrites) markedFolder(file, text string) string {
	to, ok := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "gitdir: ")
	if !ok || to != path.Clean(to) || strings.TrimSpace(to) != to {
		return ""
	}
	if !path.IsAbs(to) {
		to = path.Join(path.Dir(file), to)
	}
	isOwn := path.Dir(to) == g.GitFolder+"/worktrees" || strings.HasPrefix(to, g.GitFolder+"/modules/")
	if resolved, _ := filepath.EvalSymlinks(to); !isOwn || resolved != to && exists(to) { // a submodule's folder comes later
		return ""
	}
	return to
}
