package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"saidwho/internal/shell/gitrepo"
)

// History is what all the git commands of a line put into commits and send. Their order is not kept.
type History struct {
	gitrepo.Push
	// Pushed holds the repositories that the line pushes from. One is nil if it cannot be looked at.
	Pushed []*gitrepo.Repo
	// Messages are those of its commits and tags. ComputedMessage is set if one comes from a file or a command.
	Messages        []string
	ComputedMessage bool
}

// history returns the line's History, which one part carries.
func (r *reader) history() *History {
	if r.git.history == nil {
		r.git.history = &History{}
		r.emit(Part{Action: GitHistory, History: r.git.history})
	}
	return r.git.history
}

// followHistory notes what a git command stages, commits or brings into a branch.
func (c *invocation) followHistory(g gitCommand) {
	operands := slices.Concat(g.operands, g.paths)
	switch g.subcommand {
	case "add", "stage":
		staging := gitrepo.Staging{Untracked: !g.has("-u --update"), Ignored: g.hasAbbreviated("-f", "--force")}
		if len(operands) == 0 || g.hasAbbreviated("", "--pathspec-from-file") {
			operands = []string{":/"}
		}
		c.stage(staging, operands...)
	case "update-index", "hash-object", "mv": // these take any file, ignored or not
		if g.hasAbbreviated("", "--stdin-paths") || g.has("--stdin") && g.subcommand == "update-index" {
			operands = []string{":/"}
		}
		c.stage(gitrepo.Staging{Untracked: true, Ignored: true}, operands...)
	case "commit":
		if g.hasAbbreviated("-a", "--all") || g.hasAbbreviated("", "--pathspec-from-file") {
			operands = []string{":/"}
		}
		c.stage(gitrepo.Staging{}, operands...)
		c.commit(g)
	case "stash":
		c.bringIn("refs/stash")
		if g.hasAbbreviated("-a", "--all") {
			c.stage(gitrepo.Staging{Untracked: true, Ignored: true}, ":/")
		}
	case "update-ref", "symbolic-ref":
		// A commit that a remote seems to have already is not checked before a push.
		if g.has("--stdin") || len(operands) > 1 && (strings.Contains(operands[0], "remotes/") || !known(operands[0])) {
			c.emit(Part{Action: WallsDoNotHelp})
			c.ask()
		}
		c.bringIn(operands...)
	case "commit-tree", "merge", "cherry-pick", "revert", "rebase", "am", "tag", "notes":
		c.commit(g)
		c.bringIn(append(operands, g.valueOf("--onto"))...)
	case "reset", "branch", "worktree", "read-tree", "restore", "checkout", "switch":
		c.bringIn(append(g.operands, g.valueOf("--source -s"))...)
	}
}

// stage takes a path that git or the shell works out for the whole checkout.
func (c *invocation) stage(staging gitrepo.Staging, paths ...string) {
	for _, name := range paths {
		staging.Path = c.state.abs(name)
		if strings.HasPrefix(name, ":") || !known(staging.Path) {
			staging.Path = cmp.Or(c.checkout().root, c.place.Workspace)
		}
		staging.Path = path.Clean(staging.Path)
		if !c.spent() {
			c.history().Staged = append(c.history().Staged, staging)
		}
	}
}

func (c *invocation) commit(g gitCommand) {
	h := c.history()
	h.Commits = h.Commits || g.subcommand != "tag"
	h.ComputedMessage = h.ComputedMessage || g.hasAbbreviated("-F", "--file") || !known(c.argv...)
	h.Messages = append(h.Messages, c.argv...)
	if known(c.stdin) {
		h.Messages = append(h.Messages, c.stdin)
	}
}

// bringIn notes revisions whose commits a push in this line may send.
func (c *invocation) bringIn(revisions ...string) {
	for _, revision := range revisions {
		switch {
		case revision == "-":
			revision = "@{-1}"
		case revision == anyFile || revision == anyID || !known(revision):
			revision = "refs/*"
		}
		if revision != "" && !c.spent() {
			c.history().Revisions = append(c.history().Revisions, revision)
		}
	}
}

// sends notes the source of a refspec.
func (p *push) sends(source string) {
	h := p.history()
	if !slices.Contains(h.Pushed, p.from.repo) {
		h.Pushed = append(h.Pushed, p.from.repo)
	}
	if !slices.Contains(h.Remotes, p.remote) {
		h.Remotes = append(h.Remotes, p.remote)
	}
	p.bringIn(source)
	// A branch that is not there yet starts at HEAD, unless the line names another start.
	if p.from.repo != nil && !p.from.repo.HasBranch(shortRef(source)) || slices.Contains(p.from.created, shortRef(source)) {
		p.bringIn("HEAD")
	}
}
