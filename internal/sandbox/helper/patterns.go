package helper

import (
	"path"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns are a policy's path patterns, read as the Guard reads those that forbid: in any letter
// case, and a bare name in any folder. They are indexed, as every write is matched against them.
type Patterns struct {
	Source []string

	names    map[string]bool
	globs    []glob   // for one name
	tails    [][]glob // for the last few names of a path, from "**/a/b"
	anchored [][]glob // for a whole path
	deep     []string // for a whole path, with ** inside
	places   []string // tails and anchored, as they were spelt
}

// A glob matches one name. Most names fail on its plain start or end.
type glob struct{ pattern, start, end string }

func newGlob(pattern string) glob {
	first := strings.IndexAny(pattern, `*?[{\`)
	if first < 0 {
		return glob{pattern: pattern, start: pattern}
	}
	return glob{pattern, pattern[:first], pattern[strings.LastIndexAny(pattern, `*?]}\`)+1:]}
}

func (g glob) matches(name string) bool {
	return strings.HasPrefix(name, g.start) && strings.HasSuffix(name, g.end) &&
		doublestar.MatchUnvalidated(g.pattern, name)
}

// NewPatterns takes patterns that the policy has checked.
func NewPatterns(source []string, home, workspace string) *Patterns {
	p := &Patterns{Source: source, names: make(map[string]bool, len(source))}
	for _, pattern := range source {
		pattern = strings.TrimSuffix(strings.TrimSuffix(pattern, "/"), "/**")
		tail, anywhere := strings.CutPrefix(pattern, "**/")
		first, rest, _ := strings.Cut(pattern, "/")
		switch {
		case first == "~":
			p.addAnchored(home, rest)
		case first == "$workspace":
			p.addAnchored(workspace, rest)
		case first == "$scratch":
			p.addAnchored("/tmp", rest)
		case first == "":
			p.addAnchored("/", rest)
		case !strings.Contains(tail, "/"):
			p.addName(fold(tail))
		case !anywhere:
			p.addAnchored(workspace, pattern)
		case isDeep(tail):
			p.deep = append(p.deep, fold(pattern))
		default:
			p.tails, p.places = append(p.tails, globsOf(tail)), append(p.places, tail)
		}
	}
	return p
}

func (p *Patterns) addName(pattern string) {
	if g := newGlob(pattern); g.start == pattern {
		p.names[pattern] = true
	} else {
		p.globs = append(p.globs, g)
	}
}

func (p *Patterns) addAnchored(dir, rest string) {
	if dir == "" {
		return
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)
	whole := path.Join(escape.Replace(dir), rest)
	p.places = append(p.places, whole)
	if isDeep(rest) {
		p.deep = append(p.deep, fold(whole))
	} else {
		p.anchored = append(p.anchored, globsOf(whole))
	}
}

// isDeep reports a pattern that cannot be matched name by name.
func isDeep(pattern string) bool {
	_, choices, _ := strings.Cut(pattern, "{")
	return strings.Contains(pattern, "**") || strings.Contains(choices, "/")
}

func globsOf(pattern string) (globs []glob) {
	for name := range strings.SplitSeq(fold(pattern), "/") {
		globs = append(globs, newGlob(name))
	}
	return globs
}

// fold also drops what Windows drives and macOS shares ignore in a name.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, text)
}

func namesOf(path string) []string {
	names := strings.Split(fold(path), "/")
	names[len(names)-1] = strings.TrimRight(names[len(names)-1], ". ")
	return names
}

// Names reports whether a pattern names this very path, as against a folder above it.
func (p *Patterns) Names(path string) bool {
	names := namesOf(path)
	last := names[len(names)-1]
	if p.names[last] {
		return true
	}
	for _, g := range p.globs {
		if g.matches(last) {
			return true
		}
	}
	for _, tail := range p.tails {
		if endsIn(names, tail) {
			return true
		}
	}
	for _, whole := range p.anchored {
		if len(whole) == len(names) && endsIn(names, whole) {
			return true
		}
	}
	for _, pattern := range p.deep {
		if doublestar.MatchUnvalidated(pattern, strings.Join(names, "/")) {
			return true
		}
	}
	return false
}

// LeadsTo reports a folder such as .github, which is free itself but is part of a pattern.
// A link or a moved folder of that name could bring a protected file with it.
func (p *Patterns) LeadsTo(path string) bool {
	names := namesOf(path)
	for _, tail := range p.tails {
		for n := 1; n < len(tail); n++ {
			if endsIn(names, tail[:n]) {
				return true
			}
		}
	}
	for _, whole := range p.anchored {
		if len(whole) > len(names) && endsIn(names, whole[:len(names)]) {
			return true
		}
	}
	for _, pattern := range p.deep {
		if start := newGlob(pattern).start; strings.HasPrefix(start, strings.Join(names, "/")+"/") {
			return true
		}
	}
	return false
}

func endsIn(names []string, globs []glob) bool {
	if len(globs) > len(names) {
		return false
	}
	for i, g := range globs {
		if !g.matches(names[len(names)-len(globs)+i]) {
			return false
		}
	}
	return true
}

// Expand finds what the patterns of several names match right below dirs, and what the
// anchored ones match.
func (p *Patterns) Expand(dirs ...string) (paths []string) {
	for _, place := range p.places {
		for _, dir := range dirs {
			pattern := place
			if !path.IsAbs(place) {
				pattern = dir + "/" + place
			}
			found, _ := doublestar.FilepathGlob(pattern) // a bad pattern finds nothing
			paths = append(paths, found...)
			if path.IsAbs(place) {
				break
			}
		}
	}
	return paths
}
