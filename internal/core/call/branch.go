package call

import "saidwho/internal/shell/gitrepo"

// RefArgument is the argument that names the branch or tag which a git or forge action works on.
const RefArgument = "ref"

// Branch is what is known about the value of a RefArgument.
type Branch struct {
	// IsRef is set if the value comes from a git or forge command, and so the fields below are known.
	IsRef bool
	// Default is set for the remote's default branch, for main and master, and for a glob that takes in every branch.
	Default bool
	// AssumedCurrent is set where there is no repository to look at, and the command means
	// the current branch or pushes a branch to its own name. An unnamed one has the text "HEAD".
	AssumedCurrent bool
}

// SetBranch describes the call's ref.
func (c *Call) SetBranch(branch Branch) {
	c.branch = branch
	for i := range c.Leaves {
		if c.Leaves[i].Argument == RefArgument {
			c.Leaves[i].Branch = branch
		}
	}
}

// Repository returns the repository that holds dir. It is nil if there is none, or if the session is not on this machine.
func (e *Env) Repository(dir string) *gitrepo.Repo {
	if e.Resolve == nil {
		return nil
	}
	return gitrepo.Find(e.Resolve(dir), e.Home, e.Workspace)
}

// Branch returns the workspace's current branch, or "" if HEAD is detached or there is no repository to look at.
func (e *Env) Branch() string {
	if repo := e.Repository(e.Workspace); repo != nil {
		return repo.Branch()
	}
	return ""
}
