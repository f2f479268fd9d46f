package shell

import (
	"maps"
	"slices"
	"strings"

	"saidwho/internal/core/value"
)

const (
	// maxStates is how many possibilities are kept apart before they are merged.
	maxStates = 8
	// maxVariables keeps the copying of states cheap. Further ones are unknown.
	maxVariables = 64
)

// A state is one possibility for the shell's folder and variables. It is never
// changed in place.
type state struct {
	dir  string
	vars map[string]string
}

// An outcome holds the states in which a command succeeds and those in which
// it fails: after `cd x; rm y`, the rm may run in either folder.
type outcome struct {
	ok, failed []state
	stdout     string
}

func either(s ...state) outcome { return outcome{ok: s, failed: s, stdout: Unknown} }

func (o outcome) all() []state { return union(o.ok, o.failed) }

func (s state) with(name, value string) state {
	if _, set := s.vars[name]; !set && len(s.vars) >= maxVariables && !slices.Contains(inherited(), name) {
		return s
	}
	vars := make(map[string]string, len(s.vars)+1)
	maps.Copy(vars, s.vars)
	vars[name] = value
	return state{s.dir, vars}
}

// inherited names the variables that have a known value before any is set.
func inherited() []string { return []string{"HOME", "PWD", "TMPDIR"} }

func (s state) equal(t state) bool { return s.dir == t.dir && maps.Equal(s.vars, t.vars) }

func union(a, b []state) []state {
	all := slices.Clip(a)
	for _, s := range b {
		if !slices.ContainsFunc(all, s.equal) {
			all = append(all, s)
		}
	}
	if len(all) > maxStates {
		return []state{merge(all)}
	}
	return all
}

// merge returns one state that covers all: what differs becomes unknown.
func merge(all []state) state {
	merged := state{all[0].dir, map[string]string{}}
	for _, s := range all {
		if s.dir != merged.dir {
			merged.dir = Unknown
		}
		maps.Copy(merged.vars, s.vars)
	}
	for name, value := range merged.vars {
		for _, s := range all {
			if other, set := s.vars[name]; !set || other != value {
				merged.vars[name] = Unknown
			}
		}
	}
	return merged
}

// abs places name in the state's folder. It keeps "..", which means something
// else after a symbolic link.
func (s state) abs(name string) string {
	switch {
	case strings.HasPrefix(name, "/"), strings.HasPrefix(name, Unknown), value.HasDrive(name):
	case name == ".":
		name = s.dir
	default:
		name = strings.TrimSuffix(s.dir, "/") + "/" + strings.TrimPrefix(name, "./")
	}
	if _, rest, ok := strings.Cut(name, installed); ok && strings.Contains(rest, "..") { // its depth is not known
		return Unknown + rest
	}
	return name
}
