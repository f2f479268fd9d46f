package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/shell/gitrepo"
)

// This file follows which branch each checkout is on as a line runs. A switch changes the disk, so it
// outlasts a subshell, and it may fail: after `git switch a; git push` either branch may be pushed.

const (
	// unnamedBranch is the branch that a line starts on, where there is no repository to say its name.
	unnamedBranch = "HEAD"
	// printedBranch stands for that branch in a command's output. As a path it is any file.
	// It holds a noncharacter, so the same text typed by hand matches no real branch.
	printedBranch = "**/[\uFDD2]*"
	// switchedVariable and a checkout's folder name the variable of a state that holds
	// how many switches of that checkout lie behind it, the last of which succeeded.
	switchedVariable = "-switched "
)

// gitState is what a reader knows about the checkouts that a line works in.
type gitState struct {
	checkouts map[string]*checkout // by top folder
	history   *History
	// justSwitched is the checkout that the last command moves to another branch, if it succeeds.
	justSwitched *checkout
	// rewired is set once the line may have changed what a branch's name stands for or tracks.
	rewired bool
	// usesEarlierBranch is set once a command depends on the branch, and switchesLater if a switch follows.
	usesEarlierBranch, switchesLater bool
}

// A checkout is a working folder of git's.
type checkout struct {
	root string
	repo *gitrepo.Repo // nil where there is none to look at
	// branches holds the branch that the line starts on, then each that it switches to.
	// One is "" for a detached HEAD, and Unknown if it cannot be told.
	branches []string
	created  []string
}

// checkoutAt returns the checkout that holds dir.
func (r *reader) checkoutAt(dir string) *checkout {
	dir = path.Clean(dir)
	found := &checkout{repo: r.repositoryAt(dir), branches: []string{Unknown}}
	switch {
	case found.repo != nil:
		found.root, found.branches[0] = found.repo.Root, found.repo.Branch()
	case known(dir) && !r.seesRepository():
		found.root, found.branches[0] = r.place.Workspace, unnamedBranch
	}
	for root, other := range r.git.checkouts { // the line may have made a worktree that is not there yet
		isCloser := len(root) >= len(found.root) || !within(dir, found.root)
		if root == found.root || within(dir, root) && isCloser {
			found = other
		}
	}
	return r.remember(found)
}

func (r *reader) remember(k *checkout) *checkout {
	if r.git.checkouts == nil {
		r.git.checkouts = map[string]*checkout{}
	}
	r.git.checkouts[k.root] = k
	return k
}

func (r *reader) repositoryAt(dir string) *gitrepo.Repo {
	if r.place.Repository == nil || !known(dir) || IsGlob(strings.TrimPrefix(dir, r.place.Workspace)) {
		return nil
	}
	return r.place.Repository(dir)
}

// seesRepository reports whether the workspace's repository can be read. If so, nothing is assumed about any other.
func (r *reader) seesRepository() bool { return r.repositoryAt(r.place.Workspace) != nil }

// checkout returns the one that the command works in.
func (c *invocation) checkout() *checkout {
	_, dirIsSet := c.state.vars["GIT_DIR"]
	if dirIsSet || c.name == "git" && readGitCommand(c.argv).namesGitDir {
		return &checkout{branches: []string{Unknown}}
	}
	return c.checkoutAt(c.state.dir)
}

// switchTo notes a switch. If it is certain, the checkout is on that branch whenever the command succeeds.
func (r *reader) switchTo(k *checkout, branch string, certain bool) {
	k.branches = append(k.branches, branch)
	r.git.switchesLater = r.git.switchesLater || r.git.usesEarlierBranch
	if certain {
		r.git.justSwitched = k
	}
}

// afterProgram returns the outcome of a program that ran in state s.
func (r *reader) afterProgram(program string, s state, stdout string) outcome {
	result, k := printing(s, stdout), r.git.justSwitched
	r.git.justSwitched = nil
	if k != nil && program == "git" { // a wrapper may succeed although git failed
		result.ok = []state{s.with(switchedVariable+k.root, strconv.Itoa(len(k.branches)-1))}
	}
	return result
}

// currentBranches returns the branches that a checkout may be on when the command runs.
func (c *invocation) currentBranches(k *checkout) []string {
	c.git.usesEarlierBranch = true
	lastCertain, _ := strconv.Atoi(c.state.vars[switchedVariable+k.root]) // without one, all are possible
	c.steps += len(k.branches)
	return slices.Compact(slices.Sorted(slices.Values(k.branches[min(lastCertain, len(k.branches)-1):])))
}

// printCurrentBranch returns the output of `git branch --show-current`.
func (c *invocation) printCurrentBranch() string {
	switch branches := c.currentBranches(c.checkout()); {
	case len(c.operands)+len(c.values) > 0 || len(branches) > 1 || branches[0] == "" || !known(branches...):
		return anyFile
	case branches[0] == unnamedBranch:
		return printedBranch
	default:
		return branches[0]
	}
}

// checkBranchOrder refuses a script in which a switch may run before a command that stands ahead of it,
// as in `(sleep 1; git push) & git switch main`.
func (r *reader) checkBranchOrder(script *syntax.File) {
	if !r.git.switchesLater {
		return
	}
	for node := range syntax.Preorder(script) {
		if runsOutOfOrder(node) {
			r.unresolved("it may switch branches while it uses the current one")
		}
	}
}

func runsOutOfOrder(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.WhileClause, *syntax.ForClause, *syntax.ProcSubst:
		return true
	case *syntax.Stmt:
		return node.Background || node.Coprocess
	case *syntax.BinaryCmd:
		isPipe := node.Op == syntax.Pipe || node.Op == syntax.PipeAll
		return isPipe && !isPlainFilter(node.Y)
	}
	return false
}

func isPlainFilter(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return false
	}
	for node := range syntax.Preorder(stmt) {
		if _, runs := node.(*syntax.CmdSubst); runs {
			return false
		}
	}
	return wordlist.Has("cat cut grep head sort tail tee tr wc", call.Args[0].Lit())
}

// isDefault reports whether a ref is, or takes in, a remote's default branch. Main and master
// always count, since `git remote set-head` can change what the repository has noted.
func (k *checkout) isDefault(remote, ref string) bool {
	return ref == "main" || ref == "master" || IsGlob(ref) || k.repo != nil && ref == k.repo.DefaultBranch(remote)
}
