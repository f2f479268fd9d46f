package shell

import (
	"path"
	"slices"
	"strings"
)

// useFile handles the roles of arguments that name a file to read or change.
func (c *invocation) useFile(kind role, text string) {
	switch kind {
	case "follow":
		c.suffixes = nil // a link's name says nothing of its target's
		c.readPath(text, true)
		c.readPath(strings.TrimSuffix(text, "/")+"/"+anyFile, true)
	case "read", "tree":
		c.readPath(text, kind == "tree")
	case "write":
		if c.entry.action == run && !known(c.stdin) {
			c.toolOutput(text)
		} else {
			c.writePath(text)
		}
	case "worktree":
		c.worktree(text)
	case "folder":
		c.touchFolder(FileWrite, text)
	case "packed": // it is replaced by the file without its suffix
		c.use("write", text)
		if !IsGlob(text) {
			c.use("write", strings.TrimSuffix(text, path.Ext(text)))
		}
	case "replace":
		c.touch(FileWrite, c.state, text, true)
	case "remove":
		c.touch(FileRemove, c.state, text, true)
		if c.mayRemoveWorkspace(text) {
			c.emit(Part{Action: WallsDoNotHelp})
		}
	case "into", "link":
		c.copyInto(text, kind == "link")
	case "patch":
		c.patch(text, c.state)
	case "patchfile":
		c.touch(FileRead, c.state, text, false)
		c.patch(c.written[path.Clean(c.state.abs(text))], c.state)
	case "archive":
		c.archive(text)
	case "query": // a database, with its statements in the operands or the input
		c.touch(FileRead, c.state, strings.TrimPrefix(text, "file:"), false)
		if len(c.operands) == 1 {
			c.use("sql", c.stdin)
		}
	case "mount":
		c.mount(text)
	}
}

// toolOutput is writePath for what the project's own code or tools write.
func (c *invocation) toolOutput(file string) {
	c.toolWrites = true
	c.writePath(file)
	c.toolWrites = false
}

// worktree lets APP-fix beside APP pass, which is the custom. Git makes only a new folder.
func (c *invocation) worktree(folder string) {
	rest, beside := strings.CutPrefix(path.Clean(c.state.abs(folder)), c.place.Workspace+"-")
	if !beside || strings.Contains(rest, "/") || !known(rest) {
		c.touchFolder(FileWrite, folder)
	} else if slices.Contains(c.argv, "add") {
		c.emit(Part{Action: NewWorktree, Path: c.place.Workspace + "-" + rest})
	}
}

func (c *invocation) writePath(file string) {
	if file != "-" {
		c.touch(FileWrite, c.state, file, false)
	}
	if c.backup != "" && !IsGlob(file) { // sed -irc .env writes .envrc
		c.touch(FileWrite, c.state, file+c.backup, false)
	}
	if c.entry.action == WebFetch || c.entry.action == ForgeQuery { // a download is not the project's code
		c.written[path.Clean(c.state.abs(file))] = Unknown
	}
}

// copyInto judges the destination of a copy, which may be a folder.
func (c *invocation) copyInto(destination string, link bool) {
	sources := c.operands
	if n := len(sources); n > 0 && sources[n-1] == destination {
		sources = sources[:n-1]
	}
	if len(sources) == 0 && link { // `ln -s target` links into the current folder
		sources = []string{destination}
		destination = "."
	}
	c.touch(FileWrite, c.state, destination, false)
	c.written[path.Clean(c.state.abs(destination))] = Unknown
	for _, source := range sources {
		if c.spent() {
			return
		}
		copied := destination + "/" + path.Base(source)
		c.touch(FileWrite, c.state, copied, !IsGlob(source))
		c.written[path.Clean(c.state.abs(copied))] = Unknown
		if strings.HasSuffix(source, "/") && !link && c.name != "mv" { // BSD's cp and rsync copy what is in it
			c.touch(FileWrite, c.state, strings.TrimSuffix(destination, "/")+"/*", true)
		}
		if link { // whoever may write the link may write what it points to
			c.touch(FileWrite, c.state, source, true)
			c.touch(FileWrite, state{dir: path.Dir(c.state.abs(destination))}, source, true)
		}
	}
}

// archive judges tar's file, which is written or read, and may be on a host.
func (c *invocation) archive(file string) {
	switch {
	case path.Base(file) == "-":
	case strings.Contains(file[min(2, len(file)):], ":") || !known(file):
		c.ask()
	case c.hasOption("-c --create -r --append"):
		c.use("write", file)
	default:
		c.use("read", file)
	}
}

// mount judges a container's volume: the host's side may be written.
func (c *invocation) mount(text string) {
	source, _, _ := strings.Cut(text, ":")
	if !known(source) || strings.ContainsAny(source, "/.~") {
		c.touchFolder(FileWrite, source)
	} else if source != "" && len(c.wrapped) > 0 && c.listsAny(".data.", plainWords(source)) {
		c.ask() // a command in a database's volume
	}
}
