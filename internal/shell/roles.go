package shell

import (
	"path"
	"slices"
	"strings"
)

// A role says what a program does with one argument.
type role string

// flag is the role of an option without a value.
const flag role = "flag"

// roleNames lists the roles that docs/coding-agents.md explains.
const roleNames = `text pattern read tree write remove replace into link worktree dir run script arg task
	command code sed awk sql patch url host place remote repo forge refspec content data upload package
	argv tool npm pypi lines assignment setting field endpoint method mount archive patchfile query flags header format lookup suffix no
	python javascript perl select name loopback program source columns filter count follow image debugger yq paths port dbport server address output binary`

// passive roles can only read.
func (k role) passive() bool {
	return k == flag || k == "text" || k == "pattern" || k == "columns" || k == "read" || k == "tree" || k == "count" || k == "filter" || k == "follow" || k == "dir"
}

// wraps reports whether the argument and all after it are another command.
func (k role) wraps() bool {
	return k == "argv" || k == "tool" || k == "npm" || k == "pypi" || k == "lines"
}

// use emits what it means for text to have a role.
func (c *invocation) use(kind role, text string) {
	if c.spent() {
		return
	}
	switch kind {
	case "text", "pattern", "columns", "dir", "count", "filter":
	case "follow":
		c.suffixes = nil // a link's name says nothing of its target's
		c.readPath(text, true)
		c.readPath(strings.TrimSuffix(text, "/")+"/"+anyFile, true)
	case "image":
		if name, _, _ := strings.Cut(text, ":"); !known(text) || strings.Contains(text, "/") || !c.vocabulary.lists(".image."+name) {
			c.install(text)
		}
	case "read", "tree":
		c.readPath(text, kind == "tree")
	case "write":
		if text != "-" {
			c.touch(FileWrite, c.state, text, false)
		}
		if c.entry.action == WebFetch || c.entry.action == ForgeQuery { // a download is not the project's code
			c.written[path.Clean(c.state.abs(text))] = Unknown
		}
	case "worktree": // git makes only a new folder, and APP-fix beside APP is the custom
		rest, beside := strings.CutPrefix(path.Clean(c.state.abs(text)), c.place.Workspace+"-")
		if !beside || strings.Contains(rest, "/") || !known(rest) {
			c.touch(FileWrite, c.state, text, false)
		}
	case "replace":
		c.touch(FileWrite, c.state, text, true)
	case "remove":
		c.touch(FileRemove, c.state, text, true)
	case "into", "link":
		c.copyInto(text, kind == "link")
	case "run", "script":
		c.runFile(text, kind == "script")
	case "arg":
		c.argument(text)
	case "task":
		c.task(text)
	case "command":
		c.commandText(text)
	case "code":
		c.unresolved("%s runs inline code", c.argv[0])
	case "python", "javascript":
		c.inline(kind, text)
	case "name", "loopback":
		if !known(text) || kind == "name" && strings.ContainsAny(text, "=:/;&|<>$`(\n") || strings.HasPrefix(text, "-") || kind == "loopback" && !isLoopback(text) {
			c.ask()
		}
	case "port", "server":
		if c.use("program", text); kind == "port" && !c.isDevPort(text) || kind == "server" && !c.isDevServer(text) {
			c.ask()
		}
	case "dbport":
		if !c.isDatabasePort(text) {
			c.ask()
		}
	case "address":
		c.address(text)
	case "paths":
		c.pathList(text)
	case "output":
		c.outputFile(text)
	case "binary": // a debugger looks a bare name up on PATH
		c.program([]string{text}, c.state, Unknown)
	case "program":
		if c.vocabulary.base(strings.ToLower(packageName(text))).action == Own {
			c.emit(Part{Action: Own})
		}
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
	case "flags":
		if !plainFlags(text) {
			c.ask()
		}
	case "format": // curl's --write-out can name files
		if !known(text) || strings.Contains(text, "%output") || strings.HasPrefix(text, "@") {
			c.ask()
		}
	case "sed", "awk", "sql", "select", "perl", "debugger", "yq":
		if !known(text) || !selfContained(kind, text) {
			c.unresolved("the %s program may write files or run commands", kind)
		}
	case "assignment":
		name, value, _ := strings.Cut(text, "=")
		c.state = c.set(c.state, name, value)
		c.export(c.state, name)
	case "setting":
		c.setting(text)
	case "package":
		c.install(text)
	case "mount":
		c.mount(text)
	case "no":
		c.ask()
	default:
		c.useOutward(kind, text)
	}
}

// commandText follows an argument that a shell will run.
func (c *invocation) commandText(text string) {
	stdin := c.stdin
	if stdin == text {
		stdin = Unknown
	}
	// A new shell sees only exported variables, which are not told apart.
	inner := state{dir: c.state.dir}
	for name, value := range c.state.vars {
		if !slices.Contains(inherited(), name) {
			value = Unknown
		}
		inner = inner.with(name, value)
	}
	c.stdout = c.script(text, inner, stdin).stdout
}

// runFile judges running a file. One that this very line wrote is opened.
func (c *invocation) runFile(name string, byShell bool) {
	if name == "-" && c.entry.stdin == "python" {
		c.inline("python", c.stdin)
		return
	}
	if name == "-" || isStream(c.state.abs(name)) {
		c.unresolved("%s runs code from its input", c.argv[0])
		return
	}
	if scheme, _, ok := strings.Cut(name, ":"); ok && slices.Contains(strings.Fields("http https ftp data npm jsr git github"), strings.ToLower(scheme)) || strings.HasPrefix(name, "+") {
		c.unresolved("%s runs code from %s", c.argv[0], name)
		return
	}
	if strings.Index(name, "@") > 0 && !strings.ContainsAny(name[:1], "./") { // module@version
		c.install(name)
		return
	}
	if sourced := c.name == "source" || c.name == "."; !sourced || !c.setsUpToolchain(c.state.abs(name)) {
		c.touch(CodeRun, c.state, name, false)
	}
	content, written := c.written[path.Clean(c.state.abs(name))]
	first, _, _ := strings.Cut(content, "\n")
	switch {
	case !written:
	case !known(content):
		c.unresolved("it runs %s, whose content it makes at run time", name)
	case byShell && (!strings.HasPrefix(first, "#!") || strings.Contains(first, "sh")):
		c.commandText(content)
	}
}

// setsUpToolchain reports a script that only puts installed tools on PATH, such as ~/.nvm/nvm.sh.
func (r *reader) setsUpToolchain(file string) bool {
	return r.vocabulary.lists(".source."+path.Base(file)) && r.isPlace(".toolchain.", file)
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
		if link { // whoever may write the link may write what it points to
			c.touch(FileWrite, c.state, source, true)
			c.touch(FileWrite, state{dir: path.Dir(c.state.abs(destination))}, source, true)
		}
	}
}

// setting judges git's NAME=VALUE. Most settings can run a program, so only
// those that the vocabulary lists pass.
func (c *invocation) setting(text string) {
	name, value, _ := strings.Cut(text, "=")
	if len(c.operands) == 1 && c.operands[0] == text && name == text && strings.Contains(name, ".") && known(name) {
		return // `git config NAME` prints it
	} else if len(c.operands) > 1 && c.operands[0] == text && name == text {
		value = c.operands[1]
	}
	entry := c.vocabulary.base("." + c.name + "." + strings.ToLower(name))
	if len(entry.operands) == 0 || !known(name) {
		c.ask()
		return
	}
	c.use(entry.operands[0].role, value)
}

// archive judges tar's file, which is written or read, and may be on a host.
func (c *invocation) archive(file string) {
	switch creates := c.hasFlags(&entry{flags: [][]string{{"-c", "--create", "-r", "--append"}}}); {
	case path.Base(file) == "-":
	case strings.Contains(file[min(2, len(file)):], ":") || !known(file):
		c.ask()
	case creates:
		c.use("write", file)
	default:
		c.use("read", file)
	}
}

// mount judges a container's volume: the host's side may be written.
func (c *invocation) mount(text string) {
	source, _, _ := strings.Cut(text, ":")
	if !known(source) || strings.ContainsAny(source, "/.~") {
		c.touch(FileWrite, c.state, source, false)
	}
}
