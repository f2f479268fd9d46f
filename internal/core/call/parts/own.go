package parts

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/shell"
)

// maxEntries is how many names one call may have searched for links.
const maxEntries = 500_000

// ownPaths includes the usual folder, so that a replay decides as the hook does.
func ownPaths(env *call.Env) []string {
	if env.Home == "" {
		return env.OwnPaths
	}
	return append(slices.Clip(env.OwnPaths), env.Home+"/.local/state/saidwho")
}

func (s *splitter) reachesOwn(glob string, tree bool) bool {
	return slices.ContainsFunc(ownPaths(s.top.Env), func(own string) bool {
		return reaches(glob, own, tree) || reaches(glob, own+"/"+anyName, tree)
	})
}

// guardOwn marks the call if a part, whose path resolves to glob, could read or change our own files.
func (s *splitter) guardOwn(p shell.Part, glob string) {
	isChanged := func(own string) bool { return reaches(glob, own, p.Tree) && s.mayMatch(p.Path, own) }
	switch reached := s.reachesOwn(glob, p.Tree) && !s.passesOwnBy(glob, p); {
	case reached && s.seeksWordsFromAbove(glob, p):
		s.add(shell.Part{Unresolved: "it searches a folder that holds saidwho's key"})
	case reached, changes(p) && slices.ContainsFunc(s.top.Env.OwnFiles, isChanged):
		s.top.Own = true
	case p.Action == shell.FileRead && !s.top.Line.Confined: // walls hide our files wherever a link leads
		s.readLinks(p.Path, p.Tree)
	}
}

// seeksWordsFromAbove reports a search such as `grep -r foo ~`, which a person may approve: it prints
// the key only by guessing at it. Screening the result is no help against one that prints any line,
// since a pipe can encode the key and the text of a failed call cannot be withheld.
func (s *splitter) seeksWordsFromAbove(glob string, p shell.Part) bool {
	root, _, _ := strings.Cut(glob, "/**/")
	printsAny := func(pattern string) bool { return !shell.SeeksWords(pattern) }
	return p.Sought != nil && !s.reachesOwn(root, false) && !slices.ContainsFunc(p.Sought, printsAny)
}

// passesOwnBy reports whether a search from above our folder takes only files that are named unlike ours.
func (s *splitter) passesOwnBy(glob string, p shell.Part) bool {
	root, patterns := glob, p.Only
	if before, _, deep := strings.Cut(glob, "/**/"); deep && !p.Tree {
		root, patterns = before+"/", []string{path.Base(glob)}
	}
	names := []string{"key", "saidwho.db", "saidwho.db-wal", "saidwho.db-shm"}
	for _, own := range ownPaths(s.top.Env) {
		names = append(names, strings.ToLower(path.Base(own)))
	}
	takesOurs := func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return matchesName(strings.ToLower(pattern), name, true) })
	}
	isFiltered := p.Action == shell.FileRead && patterns != nil
	return isFiltered && !s.reachesOwn(root, false) && !slices.ContainsFunc(patterns, takesOurs)
}

// unknownRead judges reading a path that is partly unknown, by what is known of its end. One that
// could be our key asks, since no filter on the result would know the key once it is encoded.
func (s *splitter) unknownRead(p shell.Part) {
	if !p.Tree && strings.Trim(strings.ReplaceAll(p.Path, shell.Inherited, ""), " ") == "" {
		return // the user chose it
	}
	end := strings.ReplaceAll(p.Path, shell.Inherited, shell.Unknown)
	end = end[strings.LastIndex(end, shell.Unknown)+len(shell.Unknown):]
	if at := strings.LastIndex(end, ".."); at >= 0 {
		end = end[at+2:]
	}
	glob := path.Clean("/**/*" + withoutEscapes(end))
	for _, own := range ownPaths(s.top.Env) {
		if strings.Contains(strings.ToLower(p.Path)+"/", "/"+strings.ToLower(path.Base(own))+"/") {
			s.top.Own = true
		}
		if reaches(glob, own, p.Tree) || reaches(glob, own+"/key", false) || reaches(glob, own+"/saidwho.db", false) {
			s.add(shell.Part{Unresolved: "it reads a file that is only known at run time, and could be saidwho's key"})
			return
		}
	}
}

// withoutEscapes lets a name with a backslash stand for any name.
func withoutEscapes(glob string) string {
	names := strings.Split(glob, "/")
	for i, name := range names {
		if strings.ContainsAny(name, "\\\r\n%") {
			names[i] = "*"
		}
	}
	return strings.Join(names, "/")
}

// readLinks looks on this machine for links to our own paths among what a glob reads.
func (s *splitter) readLinks(glob string, tree bool) {
	if s.top.Env.Resolve == nil || !shell.IsGlob(glob) {
		return
	}
	roots, _, deep := strings.Cut(glob, "/**/")
	matches, _ := filepath.Glob(roots) // a bad pattern is a plain name
	for _, match := range matches {
		match = filepath.ToSlash(match)
		if target := s.readLink(match, tree); deep {
			s.searchLinks(target, strings.ToLower(path.Base(glob)), tree, map[string]bool{})
		}
	}
}

func (s *splitter) readLink(name string, tree bool) (target string) {
	target = s.top.Env.Resolve(name)
	s.top.Own = s.top.Own || isProcessLink(name) || isProcessLink(target) || target != name && s.reachesOwn(target, tree)
	return target
}

// searchLinks visits the links under dir whose names match. In a tree it goes on where they lead.
func (s *splitter) searchLinks(dir, pattern string, tree bool, seen map[string]bool) {
	if seen[dir] || s.top.Own {
		return
	}
	seen[dir] = true
	entries, _ := os.ReadDir(dir) // what we cannot list, the agent cannot
	s.entries += len(entries)
	if s.entries > maxEntries {
		s.top.Unresolved = "it reads too many files to search them for links"
		return
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() && shell.SplitsAway(name+"/"):
			s.top.Unresolved = "a folder's name would split into a path that leads elsewhere"
		case entry.IsDir():
			s.searchLinks(path.Join(dir, name), pattern, tree, seen)
		case entry.Type()&fs.ModeSymlink != 0 && (tree || matchesName(pattern, strings.ToLower(name), true)):
			if target := s.readLink(path.Join(dir, name), tree); tree {
				s.searchLinks(target, pattern, tree, seen)
			}
		}
	}
}

// isProcessLink reports whether a path goes through a link such as /proc/self/cwd,
// which could lead the agent to our own files and leads us elsewhere.
func isProcessLink(name string) bool {
	name = path.Clean(strings.ReplaceAll(name, "/../", "/"))
	if !strings.HasPrefix(name, "/proc/") && !strings.HasPrefix(name, "/dev/fd/") {
		return false
	}
	_, opened, _ := strings.Cut(name, "/fd/")
	return strings.Contains(name+"/", "/cwd/") || strings.Contains(name+"/", "/root/") || strings.Contains(opened, "/")
}

// mentionsOwn reports whether code that is not understood names one of our own paths.
func mentionsOwn(env *call.Env, text string) bool {
	text = strings.ToLower(text)
	namesUs := strings.Contains(text, "saidwho_home") || strings.Contains(text, "saidwho approvals") ||
		strings.Contains(text, "saidwho allow")
	return namesUs || slices.ContainsFunc(ownPaths(env), func(own string) bool {
		return strings.Contains(text, strings.ToLower(strings.TrimPrefix(own, env.Home)))
	})
}
