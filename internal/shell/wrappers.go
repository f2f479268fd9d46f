package shell

import (
	"slices"
	"strings"
)

// wrap follows a command that this one runs.
func (c *invocation) wrap(kind role, argv []string) {
	stdin := c.stdin
	switch name := packageName(argv[0]); kind {
	case "argv":
		for len(argv) > 0 && strings.Contains(argv[0], "=") {
			c.use("assignment", argv[0])
			argv = argv[1:]
		}
	case "lines":
		argv, stdin = c.withInput(argv), Unknown
	case "npm", "pypi":
		kind = c.fetchToRun(kind, argv[0])
		argv = append([]string{name}, argv[1:]...)
	}
	switch {
	case len(argv) == 0:
	case kind == "tool" && argv[0] == "-":
		c.runsUnseen("%s runs code from its input", c.name)
	case kind == "tool" && c.hidesKnownProgram(argv[0]):
		c.ask()
	case kind == "tool" && known(argv[0]) && !c.vocabulary.knows(argv[0]) && !strings.HasPrefix(argv[0], "/"):
		c.runProjectTool(argv)
	default:
		c.stdout = c.program(argv, c.state, stdin)
	}
}

// fetchToRun judges the package that npx or uvx is given, and returns the role of its command.
func (c *invocation) fetchToRun(registry role, spec string) role {
	name := packageName(spec)
	if registry == "npm" && name == spec && c.hasNodeProgram(name) {
		return "tool"
	}
	c.download(string(registry))
	if c.vocabulary.IsWellKnown(name, string(registry), string(registry)+"-bin") {
		return registry
	}
	c.install(spec)
	return "tool"
}

// runProjectTool judges a command that a package manager finds in the project, as in `uv run lint`.
func (c *invocation) runProjectTool(argv []string) {
	c.touchFolder(CodeRun, ".")
	c.task(argv[0]) // it may be a script of the manifest
	for _, arg := range argv[1:] {
		c.argument(arg)
	}
	c.passOn(argv)
	c.askIfErasing(c.undoesData(argv, 0))
	c.askUnless(!c.isOnlyInstalled(argv[0]))
}

// hidesKnownProgram reports another way to name one: Python's pip.__main__, or Hatch's test:curl.
func (c *invocation) hidesKnownProgram(name string) bool {
	module, _, isPrivate := strings.Cut(name, "._")
	_, program, _ := strings.Cut(name, ":")
	return isPrivate && c.vocabulary.knows(module) || c.name == "hatch" && program != "" && c.vocabulary.knows(program)
}

// withInput gives a command the words that xargs reads.
func (c *invocation) withInput(argv []string) []string {
	input := strings.TrimSpace(c.stdin)
	if strings.ContainsAny(input, " \t\n'\"\\\x00") || slices.Contains(c.given, "-a") {
		// The options decide where it splits, so only a read gets the words.
		for word := range strings.FieldsSeq(input) {
			c.touch(FileRead, c.state, word, false)
		}
		input = Unknown
	}
	argv = slices.Clone(argv)
	if !slices.Contains(c.given, "-I") {
		return append(argv, input)
	}
	for _, v := range c.values {
		for i := range argv {
			if c.spent() {
				return nil
			} else if v.role == "text" && v.text != "" && !isNumber(v.text) {
				argv[i] = c.fill(argv[i], v.text, input)
			}
		}
	}
	return argv
}

// fill puts file names in place of a marker. Inside a longer word they may be
// read as code, so there they are unknown.
func (c *invocation) fill(word, marker, names string) string {
	if strings.ContainsAny(word, " \t\n;") || strings.Count(word, marker) > 1 {
		names = Unknown
	}
	c.expanded += len(word) + len(names)
	return strings.ReplaceAll(word, marker, names)
}
