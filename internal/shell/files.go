package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/value"
)

// An output is a file that a statement's standard output goes to.
type output struct {
	path     string
	appended bool
}

// redirect judges redirections, and returns the statement's input and outputs.
func (r *reader) redirect(redirects []*syntax.Redirect, s state, stdin string) (string, []output) {
	var outputs []output
	fed := false
	for _, rd := range redirects {
		var text string
		switch rd.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			text, _ = r.text(rd.Hdoc, s, expand.Document)
		case syntax.WordHdoc:
			text, _ = r.text(rd.Word, s, expand.Literal)
		default:
			var written []output
			text, written = r.redirectFile(rd, s)
			outputs = append(outputs, written...)
		}
		if rd.N != nil && !isNumber(rd.N.Value) {
			r.unresolved("it keeps a file open in a variable")
		}
		if feeds(rd) {
			if fed { // zsh joins them
				text = Unknown
			}
			stdin, fed = text, true
		}
	}
	return stdin, outputs
}

func feeds(rd *syntax.Redirect) bool {
	if rd.N != nil {
		return rd.N.Value == "0"
	}
	return strings.HasPrefix(rd.Op.String(), "<")
}

// mayFail reports whether a redirection can keep its command from running.
func mayFail(rd *syntax.Redirect) bool { return rd.Hdoc == nil }

func (r *reader) redirectFile(rd *syntax.Redirect, s state) (content string, outputs []output) {
	if from, ok := rd.Word.Parts[0].(*syntax.ProcSubst); ok && len(rd.Word.Parts) == 1 && rd.Op == syntax.RdrIn {
		return r.list(from.Stmts, s, Unknown).stdout, nil
	}
	if zshForcesWrite(rd) {
		r.unresolved("zsh and Bash would redirect to different files")
	}
	names, _ := r.fields([]*syntax.Word{rd.Word}, s)
	for _, name := range names {
		duplicates := rd.Op == syntax.DplIn || rd.Op == syntax.DplOut
		switch {
		case duplicates && isZero(strings.TrimSuffix(name, "-")) && !feeds(rd):
			r.unresolved("it copies its input to a descriptor through which it could be written")
		case duplicates && (name == "-" || isNumber(name)):
		case strings.HasPrefix(name, "/dev/tcp/"), strings.HasPrefix(name, "/dev/udp/"):
			r.unresolved("it opens the network connection %s", name)
		case rd.Op == syntax.RdrIn:
			r.openToRead(rd, s, name)
		case rd.N == nil || rd.N.Value == "1":
			outputs = append(outputs, output{path.Clean(s.abs(name)), strings.HasSuffix(rd.Op.String(), ">>")})
			fallthrough
		default:
			r.touch(FileWrite, s, name, false)
		}
	}
	return Unknown, outputs
}

func (r *reader) openToRead(rd *syntax.Redirect, s state, name string) {
	// Only the start of a name can make bash open a connection.
	before, _, isUnknown := strings.Cut(name, Unknown)
	if isUnknown && (strings.HasPrefix("/dev/", before) || strings.HasPrefix(before, "/dev/")) {
		r.unresolved("it reads from a place that is only known at run time")
	}
	r.touch(FileRead, s, name, false)
	if !feeds(rd) { // a write to /dev/fd/3 or /dev/stderr opens the file anew, however it was opened first
		r.touch(FileWrite, s, name, false)
	}
}

// record remembers what a statement wrote, in case the line goes on to run it.
func (r *reader) record(outputs []output, text string) {
	for _, o := range outputs {
		before, seen := r.written[o.path]
		if seen && !o.appended && before != text {
			r.written[o.path] = Unknown // either write may be the one that counts
		} else if !seen || o.appended {
			r.written[o.path] = before + text
		}
		r.expanded += len(r.written[o.path])
	}
}

// touch emits an action on one file.
func (r *reader) touch(action string, s state, name string, tree bool) {
	file := s.abs(name)
	switch {
	case action == FileWrite && isStandardInput(file):
		r.unresolved("it writes to the file that its input comes from")
	case name == "" || action != CodeRun && action != FileRemove && isStream(file):
	case action != FileRead && !known(file):
		r.unresolved("a path in it is only known at run time")
		if action != CodeRun {
			r.emit(Part{Action: WritesUnknown})
		}
	case action == FileWrite && strings.HasPrefix(path.Base(file), "-"):
		r.unresolved("a glob would turn the file name %s into an option", name)
	case action == FileWrite && SplitsAway(file):
		r.unresolved("a listing would split the name %s into a path that leads elsewhere", name)
	default:
		r.emit(Part{Action: action, Path: file, Tree: tree, ByTool: action == FileWrite && r.toolWrites})
		if action == FileRead && strings.Contains(file, installed) { // a variable may be empty
			r.touch(action, s, strings.ReplaceAll(file, installed, ""), tree)
		}
	}
}

// touchFolder is touch for a name that is known to be a folder.
func (c *invocation) touchFolder(action, name string) {
	folder := c.state.abs(name)
	mayMislead := SplitsAway(folder) || strings.HasPrefix(path.Base(folder), "-")
	if known(folder) && name != "" && !mayMislead {
		c.emit(Part{Action: action, Path: folder, IsFolder: true})
	} else {
		c.touch(action, c.state, name, false)
	}
}

// SplitsAway reports whether a path, split at its blanks, gives a word that starts at the root or climbs.
func SplitsAway(name string) bool {
	words := strings.Fields("." + name)
	return slices.ContainsFunc(words[1:], func(word string) bool { return word[0] == '/' || strings.HasPrefix(word, "../") })
}

func isStream(file string) bool {
	number, numbered := strings.CutPrefix(file, "/dev/fd/")
	return numbered && isNumber(number) || wordlist.Has("/dev/null /dev/stdin /dev/stdout /dev/stderr", file)
}

func isStandardInput(file string) bool {
	number, numbered := strings.CutPrefix(file, "/dev/fd/")
	return file == "/dev/stdin" || numbered && isZero(number)
}

func isZero(number string) bool { return number != "" && strings.Trim(number, "0") == "" }

// isProgramDir reports whether dir holds installed programs, which are known
// by their names and not as the project's code.
func (r *reader) isProgramDir(dir string) bool {
	dir = path.Clean(dir)
	isWritable := within(dir, r.place.Workspace) || within(dir, r.place.Scratch)
	return known(dir) && wordlist.Has("bin sbin libexec shims", path.Base(dir)) && !isWritable
}

func within(file, dir string) bool {
	_, inside := value.Within(dir, file)
	return inside
}

// patch judges the files that a unified diff or a "*** Begin Patch" names.
func (r *reader) patch(patch string, s state) {
	for line := range strings.Lines(patch) {
		line = strings.TrimSpace(line)
		verb, name, _ := strings.Cut(line, ": ")
		switch verb {
		case "*** Add File", "*** Update File", "*** Move to":
			r.touch(FileWrite, s, strings.TrimSpace(name), false)
		case "*** Delete File":
			r.touch(FileRemove, s, strings.TrimSpace(name), false)
		}
		for _, header := range []string{"+++ ", "--- ", "rename to ", "rename from ", "copy to "} {
			if name, ok := strings.CutPrefix(line, header); ok {
				name, _, _ = strings.Cut(name, "\t")
				r.touch(FileWrite, s, strings.Trim(name, `"`), false)
				if _, stripped, ok := strings.Cut(name, "/"); ok && name != "/dev/null" { // as with -p1
					r.touch(FileWrite, s, strings.Trim(stripped, `"`), false)
				}
			}
		}
	}
}
