package shell

import (
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
)

// install judges a package to fetch: the project's own, or one by name.
func (c *invocation) install(spec string) {
	name := packageName(spec)
	c.use("program", name)
	switch {
	case !known(spec):
		c.unresolved("the package is only known at run time")
	case strings.HasPrefix(spec, "."), strings.HasPrefix(spec, "/"):
		c.touch(CodeRun, c.state, spec, false)
	case !c.vocabulary.IsWellKnown(name, c.entry.registry):
		c.emit(Part{Action: PackageInstall, Args: map[string][]string{"package": {name}}})
	}
}

// packageName drops a version and extras, but nothing that could name another
// source, as in `left-pad@npm:other`.
func packageName(spec string) string {
	if at := strings.IndexAny(spec[min(1, len(spec)):], "@=<>~![") + 1; at > 0 && !strings.ContainsAny(spec[at:], ":/\\ #") {
		return spec[:at]
	}
	return spec
}

// hasNodeProgram reports whether npx would find a program in the current folder, and so fetch nothing.
func (c *invocation) hasNodeProgram(name string) bool {
	file := c.state.abs("node_modules/.bin/" + name)
	looksHereFirst := wordlist.Has("npx bunx npm", c.name) && !c.foreign
	isPlain := known(file) && !strings.ContainsAny(name, `/\:.*?[`)
	return c.place.Exists != nil && looksHereFirst && isPlain && c.place.Exists(file)
}

// isOnlyInstalled reports a program of this machine that the project lacks, which `uv run` and its kin would run too.
func (c *invocation) isOnlyInstalled(name string) bool {
	in := func(dir string) bool { return c.place.Exists(c.state.abs(dir + "/" + name)) }
	project := []string{".venv/bin", "node_modules/.bin", "vendor/bin", "bin"}
	machine := []string{"/usr/bin", "/usr/sbin", "/sbin", "/usr/local/bin", "/opt/homebrew/bin", c.place.Home + "/.local/bin"}
	return c.place.Exists != nil && !slices.ContainsFunc(project, in) && slices.ContainsFunc(machine, in)
}
