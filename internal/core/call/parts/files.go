package parts

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/shell"
)

// maxLinks is how many symbolic links and protected files one glob may be followed to.
const maxLinks = 100

// Switches returns the files under each folder in which a project can switch an agent's hooks off.
func Switches(folders ...string) (files []string) {
	for _, folder := range slices.Compact(folders) {
		for _, name := range []string{
			".claude/settings.json", ".claude/settings.local.json", ".gemini/settings.json", ".codex/config.toml",
			".github/copilot/settings.json", ".github/copilot/settings.local.json",
		} {
			if folder != "" {
				files = append(files, path.Join(folder, name))
			}
		}
	}
	return files
}

// file adds a part that touches a path, with all that the path reaches as a glob or a folder.
func (s *splitter) file(p shell.Part) {
	if strings.Contains(p.Path, shell.Unknown) { // only a read may be unknown
		s.unknownRead(p)
		p.Path = strings.NewReplacer(shell.Inherited, "*", shell.Unknown, "*").Replace(p.Path)
		if p.Path[0] == '*' {
			return
		}
	}
	if before, after, ok := strings.Cut(p.Path, "**/"); ok { // a listing may continue a name, as in a$(ls)
		p.Path = before[:strings.LastIndex(before, "/")+1] + "**/" + after
	}
	target, plain := value.Parse(value.Path, p.Path, s.top.Env.At(s.dir))
	switch {
	case !plain && (strings.Contains(p.Path, `\\`) || changes(p)):
		s.add(shell.Part{Unresolved: "a path in it is not plain"})
		return
	case !plain: // most likely a pattern or a format
		s.top.Own = s.top.Own || s.reachesOwn(path.Clean(withoutEscapes(p.Path)), false)
		return
	case mayClimb(p.Path):
		s.add(shell.Part{Unresolved: "a glob in it may match .."})
	}
	s.guardOwn(p, target.Text)
	c := s.call(p.Action, map[string][]string{"path": {p.Path}})
	if shell.IsGlob(p.Path) && reachesAny(target.Text, samples(c, c.Policy.Credentials), p.Tree) {
		c.ReadsCredentials = true
	}
	if p.Action == shell.FileRead && p.Tree && p.Sought == nil && p.Only == nil {
		s.copiedTrees = append(s.copiedTrees, target.Text)
	}
	if changes(p) && len(c.Leaves) > 0 {
		c = s.change(p, c, target)
	}
	s.noteCode(p, target.Text)
	if s.top.Line.Confined {
		s.openFile(p, c, target.Text)
	}
}

// mayWrite counts a tool's argument as written if it names a protected file.
func (s *splitter) mayWrite(file string) {
	target, plain := value.Parse(value.Path, file, s.top.Env.At(s.dir))
	if plain && IsProtected(s.top, target.Text) && !protectedOnlyByRoot(s.top, target) {
		before := len(s.calls)
		s.file(shell.Part{Action: shell.FileWrite, Path: file, ByTool: true})
		for _, c := range s.calls[before:] { // it is only a guess, and the walls protect the file
			c.Contained = c.Contained || s.top.Line.Confined && c.Unresolved == ""
		}
	}
}

func changes(p shell.Part) bool { return p.Action == shell.FileWrite || p.Action == shell.FileRemove }

// change settles whether the call c for a part touches more than ordinary files. It returns the call that decides that.
func (s *splitter) change(p shell.Part, c *call.Call, target value.Value) *call.Call {
	env := s.top.Env
	// A glob gets no opening in the workspace, so the walls keep it from the protected files that it might match.
	c.Contained = s.top.Line.Confined && p.Action == shell.FileWrite && shell.IsGlob(p.Path) && env.InWorkspace(target.Text)
	maySwitch := p.Action == shell.FileWrite && reachesAny(target.Text, Switches(env.Workspace, env.At(s.dir).Dir), p.Tree)
	if maySwitch && !c.Contained {
		s.mustAsk("it may switch hooks off in an agent's settings")
	}
	protected := c.Leaves[0].Protected || holdsProtected(c, target.Text, p.Tree)
	isOrdinary := !protected && env.Match(c.Policy.Known[value.Path], target, value.Narrow) != call.NoMatch
	if p.Action == shell.FileRemove && !isOrdinary {
		c.Contained = s.top.Line.Confined && isPrivateScratch(env, target.Text)
		c = s.call(FileDestroy, map[string][]string{"path": {p.Path}})
	}
	for i := range c.Leaves {
		c.Leaves[i].Protected = protected
	}
	s.expand(p)
	return c
}

// mayMatch is false for a glob and a file that is not on this machine.
func (s *splitter) mayMatch(glob, file string) bool {
	if s.top.Env.Resolve == nil || !strings.Contains(glob, "/**/") {
		return true
	}
	_, err := os.Lstat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// expand adds the files that a glob matches on this machine, where they are not what it looks like.
func (s *splitter) expand(p shell.Part) {
	env := s.top.Env
	if env.Resolve == nil || !shell.IsGlob(p.Path) || strings.Contains(p.Path, "/**/") {
		return
	}
	matches, _ := filepath.Glob(p.Path) // a bad pattern is a plain name
	found := 0
	for _, match := range matches {
		match = filepath.ToSlash(match)
		hidden := strings.HasPrefix(path.Base(match), ".") && !strings.HasPrefix(path.Base(p.Path), ".")
		if hidden || env.Resolve(match) == match && !IsProtected(s.top, match) {
			continue
		}
		found++
		if found > maxLinks || shell.IsGlob(match) {
			s.add(shell.Part{Unresolved: "a glob in it matches links that are not followed"})
			return
		}
		s.file(shell.Part{Action: p.Action, Path: match, Tree: p.Tree})
	}
}

// holdsProtected reports whether a folder or a glob takes in a protected file, or the whole project.
func holdsProtected(c *call.Call, target string, tree bool) bool {
	for _, pattern := range c.Policy.Protected {
		folder, _, nested := strings.Cut(strings.TrimPrefix(pattern, "**/"), "/")
		if nested && strings.EqualFold(folder, path.Base(target)) {
			return true
		}
	}
	if !tree && !shell.IsGlob(target) {
		return false
	}
	return slices.Contains(c.Env.Scratch, target) || reachesAny(target, samples(c, c.Policy.Protected), tree)
}

// samples places patterns at the top of the workspace, for comparing a glob with.
func samples(c *call.Call, patterns []string) []string {
	placed := make([]string, len(patterns))
	for i, pattern := range patterns {
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "$workspace/"), "**/")
		v, _ := value.Parse(value.Path, pattern, value.Place{Dir: c.Env.Workspace, Home: c.Env.Home})
		placed[i] = v.Text
	}
	return placed
}

// protectedOnlyByRoot reports whether a path is protected just because the
// workspace or a known folder lies in a protected one, as ~/.claude/plans does.
func protectedOnlyByRoot(c *call.Call, v value.Value) bool {
	roots := []string{c.Env.Workspace}
	const checkouts = "/.claude/worktrees/" // Claude Code's sub-agents work in these
	if rest, ok := strings.CutPrefix(v.Text, c.Env.Workspace+checkouts); ok && !shell.IsGlob(rest) {
		name, _, _ := strings.Cut(rest, "/")
		roots = append(roots, c.Env.Workspace+checkouts+name)
	}
	for _, pattern := range c.Policy.Known[value.Path] {
		if root, ok := value.Parse(value.Path, pattern, c.Env.At("")); ok && !strings.HasPrefix(pattern, "$") {
			roots = append(roots, root.Text)
		}
	}
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, inside := value.Within(root, v.Text)
		return inside && IsProtected(c, root) && !IsProtected(c, "/"+rest)
	})
}
