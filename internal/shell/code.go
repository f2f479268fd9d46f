package shell

import (
	"path"
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
)

// useCode handles the roles of arguments that decide what is run.
func (c *invocation) useCode(kind role, text string) {
	switch kind {
	case "image":
		c.image(text)
	case "run", "script":
		c.runFile(text, kind == "script")
	case "command":
		c.commandText(text)
	case "code", "python", "javascript", "perl":
		if !known(text) {
			c.emit(Part{Action: RunsUnseen})
		}
		c.unresolved("%s runs inline code", c.argv[0])
	case "binary": // a debugger looks a bare name up on PATH
		c.program([]string{text}, c.state, Unknown)
	case "program":
		if c.vocabulary.base(strings.ToLower(packageName(text))).action == Own {
			c.emit(Part{Action: Own})
		}
	case "flags":
		c.askUnless(plainFlags(text))
	case "format": // curl's --write-out can name files
		c.askUnless(known(text) && !strings.Contains(text, "%output") && !strings.HasPrefix(text, "@"))
	case "sed", "awk", "sql", "select", "debugger", "yq":
		if !known(text) || !selfContained(kind, text) {
			c.unresolved("what %s is told to do may write files or run commands", c.argv[0])
		}
		if kind == "sed" {
			c.sedOnBSD()
		}
	case "assignment":
		name, value, _ := strings.Cut(text, "=")
		c.state = c.set(c.state, name, value)
		c.export(c.state, name)
	case "setting":
		c.setting(text)
	case "package":
		c.install(text)
	}
}

// image counts a container image as a package, unless it is a well-known one.
func (c *invocation) image(text string) {
	name, _, _ := strings.Cut(text, ":")
	if !known(text) || strings.Contains(text, "/") || !c.vocabulary.lists(".image."+name) {
		c.install(text)
	}
}

// sedOnBSD judges `sed -i A B FILE` as macOS reads it: A is the backup's suffix, and B the script.
func (c *invocation) sedOnBSD() {
	inPlace := slices.Contains(c.given, "-i") || slices.Contains(c.given, "-I")
	if !inPlace || c.backup != "" || len(c.operands) < 3 {
		return
	}
	switch rest := afterPlainSed(c.operands[1]); {
	case strings.Contains(rest, "\n"):
		c.ask()
	case strings.HasPrefix(rest, "w"):
		c.touch(FileWrite, c.state, strings.TrimSpace(rest[1:]), false)
	case strings.HasPrefix(rest, "r"):
		c.touch(FileRead, c.state, strings.TrimSpace(rest[1:]), false)
	}
}

// commandText follows an argument that a shell will run.
func (c *invocation) commandText(text string) {
	stdin := c.stdin
	if stdin == text {
		stdin = Unknown
	}
	if c.name == "trap" { // it runs in this very shell
		c.script(text, c.state, Unknown)
		return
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

func (r *reader) runsUnseen(format string, args ...any) {
	r.emit(Part{Action: RunsUnseen})
	r.unresolved(format, args...)
}

// runFile judges running a file. One that this very line wrote is opened.
func (c *invocation) runFile(name string, byShell bool) {
	if name == "-" || isStream(c.state.abs(name)) {
		c.runsUnseen("%s runs code from its input", c.argv[0])
		return
	}
	if isRemoteCode(name) {
		c.runsUnseen("%s runs code from %s", c.argv[0], name)
		return
	}
	if strings.Index(name, "@") > 0 && !strings.ContainsAny(name[:1], "./") { // module@version
		c.install(name)
		return
	}
	if sourced := c.name == "source" || c.name == "."; !sourced || !c.setsUpToolchain(c.state.abs(name)) {
		c.touch(CodeRun, c.state, name, false)
	}
	c.scriptName(name)
	content, written := c.written[path.Clean(c.state.abs(name))]
	first, _, _ := strings.Cut(content, "\n")
	switch {
	case !written:
	case !known(content):
		c.runsUnseen("it runs %s, whose content it makes at run time", name)
	case byShell && (!strings.HasPrefix(first, "#!") || strings.Contains(first, "sh")):
		c.commandText(content)
	}
}

// scriptName judges a script by what its name says, as a build tool's goal is judged.
func (c *invocation) scriptName(file string) {
	if c.entry.action != "" && !c.entry.is(stop) { // a tool's input, such as a build file
		return
	}
	if action := c.vocabulary.base(".script." + strings.ToLower(path.Base(file))).action; action != "" {
		c.emit(Part{Action: action, Args: c.withDeploy(action, nil)})
	}
}

func isRemoteCode(name string) bool {
	scheme, _, ok := strings.Cut(name, ":")
	hasScheme := ok && wordlist.Has("http https ftp data npm jsr git github oci ssh", strings.ToLower(scheme))
	return hasScheme || strings.HasPrefix(name, "+")
}

// setsUpToolchain reports a script that only puts installed tools on PATH, such as ~/.nvm/nvm.sh.
func (r *reader) setsUpToolchain(file string) bool {
	return r.vocabulary.lists(".source."+path.Base(file)) && r.isPlace(".toolchain.", file)
}

// setting judges git's NAME=VALUE. Most settings can run a program, so only
// those that the vocabulary lists pass.
func (c *invocation) setting(text string) {
	name, value, _ := strings.Cut(text, "=")
	standsAlone := name == text && len(c.operands) > 0 && c.operands[0] == text
	if standsAlone && len(c.operands) > 1 {
		value = c.operands[1]
	} else if standsAlone && strings.Contains(name, ".") && known(name) {
		return // `git config NAME` prints it
	}
	entry := c.vocabulary.base("." + c.name + "." + strings.ToLower(name))
	// A command that `git config` stores would run later, for the user too.
	if len(entry.operands) == 0 || !known(name) || standsAlone && entry.operands[0].role == "command" {
		c.ask()
		return
	}
	c.use(entry.operands[0].role, value)
}
