package policy

import (
	"maps"
	"slices"

	"saidwho/internal/core/value"
)

// WithWorktrees returns a policy that knows the workspace's other checkouts, if p knows the whole workspace.
func (p *Policy) WithWorktrees(folders []string) *Policy {
	if len(folders) == 0 || !slices.Contains(p.Known[value.Path], "$workspace") {
		return p
	}
	return p.withKnownPaths(slices.Concat(p.Known[value.Path], folders))
}

// withKnownPaths leaves p as it is: Guards that are running may share it.
func (p *Policy) withKnownPaths(paths []string) *Policy {
	changed := *p
	changed.Known = maps.Clone(p.Known)
	changed.Known[value.Path] = paths
	return &changed
}
