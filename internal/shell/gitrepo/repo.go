// Package gitrepo looks at a git repository on this machine, and never changes it.
//
// Branches are read straight from .git, since starting git costs more than a whole hook.
// Git itself is only started for the rare commands that send something.
package gitrepo

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"saidwho/internal/text/textfile"
)

// The prefixes of full ref names.
const (
	Heads   = "refs/heads/"
	Tags    = "refs/tags/"
	remotes = "refs/remotes/"
)

const maxFileBytes = 64 << 20

// A Repo is one checkout. It remembers what it has read, so it serves one call.
type Repo struct {
	// Root is the top folder of the checkout.
	Root string

	gitDir    string // holds HEAD
	commonDir string // holds the refs, which all worktrees share
	home      string
	workspace string
	packed    func() string
	config    func() (Config, error)
}

// Find returns the repository that holds dir, or nil. The user's settings are looked for
// under home, and no program in the workspace is taken for git.
func Find(dir, home, workspace string) *Repo {
	if !filepath.IsAbs(dir) {
		return nil
	}
	for dir = path.Clean(dir); ; dir = path.Dir(dir) {
		if gitDir := gitDirOf(dir); gitDir != "" {
			r := &Repo{Root: dir, gitDir: gitDir, home: home, workspace: workspace}
			r.commonDir = joined(gitDir, readText(gitDir+"/commondir"))
			r.packed, r.config = sync.OnceValue(r.readPackedRefs), sync.OnceValues(r.readConfig)
			return r
		}
		if dir == path.Dir(dir) {
			return nil
		}
	}
}

// gitDirOf returns where the checkout at dir keeps its HEAD, or "" if dir is not the top of one.
func gitDirOf(dir string) string {
	gitDir := path.Join(dir, ".git")
	if link, ok := strings.CutPrefix(readText(gitDir), "gitdir: "); ok { // a worktree or a submodule
		gitDir = joined(dir, link)
	}
	for _, candidate := range []string{gitDir, dir} { // a bare repository has no .git
		if readText(candidate+"/HEAD") != "" && (candidate == gitDir || isFolder(dir+"/objects") && isFolder(dir+"/refs")) {
			return candidate
		}
	}
	return ""
}

// Folder returns the git folder that all the repository's checkouts share.
func (r *Repo) Folder() string { return path.Clean(r.commonDir) }

// Branch returns the current branch, or "" if HEAD is detached.
func (r *Repo) Branch() string {
	branch, _ := strings.CutPrefix(r.pointsTo(r.gitDir, "HEAD"), Heads)
	return r.Follow(branch)
}

// Follow returns the branch that a branch stands for: itself, unless it is a symbolic ref.
func (r *Repo) Follow(branch string) string {
	const maxLinks = 5 // git's own limit
	for range maxLinks {
		target := r.pointsTo(r.commonDir, Heads+branch)
		if target == "" {
			break
		}
		branch = strings.TrimPrefix(target, Heads)
	}
	return branch
}

// HasBranch reports whether there is such a local branch.
func (r *Repo) HasBranch(name string) bool { return r.has(Heads + name) }

// HasRemoteBranch reports whether any remote is known to have such a branch.
func (r *Repo) HasRemoteBranch(name string) bool { return r.has(remotes + "*/" + name) }

// DefaultBranch returns the default branch of a remote, or "" if the repository has not noted it.
func (r *Repo) DefaultBranch(remote string) string {
	return strings.TrimPrefix(r.pointsTo(r.commonDir, remotes+remote+"/HEAD"), remotes+remote+"/")
}

func (r *Repo) has(pattern string) bool {
	loose, _ := fs.Glob(os.DirFS(r.commonDir), pattern) // a bad pattern is no ref's name
	for _, name := range loose {
		if !isFolder(r.commonDir + "/" + name) {
			return true
		}
	}
	for line := range strings.Lines(r.packed()) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if found, _ := path.Match(pattern, name); found {
			return true
		}
	}
	return false
}

// pointsTo returns the target of a symbolic ref, or "" for any other.
func (r *Repo) pointsTo(dir, ref string) string {
	if !fs.ValidPath(ref) {
		return ""
	}
	if r.usesReftable() {
		target, _ := r.output("symbolic-ref", "--quiet", ref) // it fails for any other ref
		return strings.TrimSpace(target)
	}
	if target, ok := strings.CutPrefix(readText(dir+"/"+ref), "ref:"); ok {
		return strings.TrimSpace(target)
	}
	return ""
}

// usesReftable reports whether the refs are in git's binary format, which only git reads.
func (r *Repo) usesReftable() bool { return isFolder(r.commonDir + "/reftable") }

func (r *Repo) readPackedRefs() string {
	if r.usesReftable() {
		refs, _ := r.output("show-ref") // it fails where there are none
		return refs
	}
	return readText(r.commonDir + "/packed-refs")
}

// readText returns a file's text without the blanks around it. It is "" for
// anything that is missing, huge, or could keep a reader waiting.
func readText(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := textfile.ReadFile(name, maxFileBytes)
	return strings.TrimSpace(string(text))
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func joined(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.ToSlash(name)
	}
	return path.Join(dir, name)
}
