package call

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"saidwho/internal/core/value"
)

// Env is what is fixed when a session starts. Its paths are in the form that value.Parse gives.
type Env struct {
	Principal string            `json:"principal,omitempty"`
	Agent     string            `json:"agent,omitempty"`
	Root      string            `json:"root,omitempty"` // in a child, the id of the session that started it all
	Workspace string            `json:"workspace,omitempty"`
	Home      string            `json:"home,omitempty"`
	Scratch   []string          `json:"scratch,omitempty"`
	Remotes   []string          `json:"remotes,omitempty"`
	Bindings  map[string]string `json:"bindings,omitempty"`

	// These belong to the process, and are not stored.
	Resolve  func(string) string `json:"-"`
	OwnPaths []string            `json:"-"` // may not be touched
	OwnFiles []string            `json:"-"` // may not be written
	// Worktrees are the workspace's other checkouts, which count as the workspace does.
	Worktrees *Worktrees `json:"-"`
}

// Worktrees is a list of folders that is safe for concurrent use. A nil one is empty.
type Worktrees struct {
	mu      sync.Mutex
	folders []string
}

// Add lists more folders.
func (w *Worktrees) Add(folders ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders = append(w.folders, folders...)
}

// checkouts returns the workspace and its worktrees.
func (e *Env) checkouts() []string {
	if e.Worktrees == nil {
		return []string{e.Workspace}
	}
	e.Worktrees.mu.Lock()
	defer e.Worktrees.mu.Unlock()
	return append([]string{e.Workspace}, e.Worktrees.folders...)
}

// InWorkspace reports whether a path lies in the workspace or one of its worktrees.
func (e *Env) InWorkspace(path string) bool {
	return slices.ContainsFunc(e.checkouts(), func(folder string) bool { return holds(folder, path) })
}

// InHome reports whether a path lies in the user's home folder.
func (e *Env) InHome(path string) bool { return holds(e.Home, path) }

func holds(folder, path string) bool {
	_, inside := value.Within(folder, path)
	return folder != "" && inside
}

// At is the place of a call that runs in dir, or in the workspace if dir is empty.
func (e *Env) At(dir string) value.Place {
	place := value.Place{Dir: e.Workspace, Home: e.Home, Resolve: e.Resolve}
	if dir != "" && dir != e.Workspace {
		v, _ := value.Parse(value.Path, dir, place)
		place.Dir = cmp.Or(v.Text, dir) // one that cannot be read stays, so that paths under it fail too
	}
	return place
}

// isOwn reports whether a path, in any letter case, is one of saidwho's own.
func (e *Env) isOwn(path string, writes bool) bool {
	holdsPath := func(own string) bool { return holds(strings.ToLower(own), strings.ToLower(path)) }
	return slices.ContainsFunc(e.OwnPaths, holdsPath) || writes && slices.ContainsFunc(e.OwnFiles, holdsPath)
}

// Match says how closely a list of patterns names a value.
type Match uint8

// The matches, loosest first.
const (
	NoMatch Match = iota
	ByWildcard
	Exactly
	ByBinding // it is the very value that the application bound to the session
)

// Match returns the closest match among the patterns. A variable that is not bound matches nothing.
func (e *Env) Match(patterns []string, v value.Value, reach value.Reach) (best Match) {
	if v.Text == "" {
		return NoMatch
	}
	place := e.At("")
	for _, pattern := range patterns {
		match := ByWildcard
		switch variable, rest, _ := strings.Cut(pattern, "/"); {
		case variable == "$workspace":
			match = matchIn(e.checkouts(), rest, v, reach)
		case variable == "$scratch":
			match = matchIn(e.Scratch, rest, v, reach)
		case pattern == "$remotes":
			match = matchBound(e.Remotes, v, place)
		case strings.HasPrefix(pattern, "$session."):
			match = matchBound([]string{e.Bindings[pattern[len("$session."):]]}, v, place)
		case !value.Pattern(pattern).Matches(v, place, reach):
			match = NoMatch
		case value.Pattern(pattern).IsExact():
			match = Exactly
		}
		best = max(best, match)
	}
	return best
}

// Unbound reports whether a pattern names a binding that the application did not set.
func (e *Env) Unbound(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		name, isBinding := strings.CutPrefix(pattern, "$session.")
		return isBinding && e.Bindings[name] == ""
	})
}

func matchIn(folders []string, pattern string, v value.Value, reach value.Reach) Match {
	for _, folder := range folders {
		if folder != "" && v.Kind == value.Path && value.Pattern("./"+pattern).Matches(v, value.Place{Dir: folder}, reach) {
			return ByWildcard
		}
	}
	return NoMatch
}

// matchBound takes bound values literally: a * in one is no wildcard.
func matchBound(bound []string, v value.Value, place value.Place) Match {
	for _, text := range bound {
		if parsed, ok := value.Parse(v.Kind, text, place); ok && parsed == v {
			return ByBinding
		}
	}
	return NoMatch
}
