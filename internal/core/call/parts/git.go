package parts

import (
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/shell/gitrepo"
)

// repository returns the repository that holds dir, or nil. Each is read once for a call.
func (s *splitter) repository(dir string) *gitrepo.Repo {
	repo, seen := s.repositories[dir]
	if !seen {
		if s.repositories == nil {
			s.repositories = map[string]*gitrepo.Repo{}
		}
		repo = s.top.Env.Repository(dir)
		s.repositories[dir] = repo
	}
	return repo
}

// noteWorktreeBranch notes the branch that Claude Code's EnterWorktree makes for a plain name.
func noteWorktreeBranch(c *call.Call) {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	name := c.Arguments.Get("name").Text
	if c.Tool != "EnterWorktree" || name == "" || strings.Trim(name, plain) != "" {
		return
	}
	branch := "worktree-" + name
	if repo := c.Env.Repository(c.Env.Workspace); repo == nil || !repo.HasBranch(branch) && !repo.HasRemoteBranch(branch) {
		c.NewBranches = append(c.NewBranches, branch)
	}
}
