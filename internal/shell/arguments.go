package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"saidwho/internal/value"
)

// argument judges an argument of the project's own code or tools, which matters
// only if it points out of the project.
func (c *invocation) argument(text string) {
	if name, setting, ok := strings.Cut(text, "="); ok && !strings.ContainsAny(name, "/ ") {
		text = setting
		c.guessRole(name, setting)
	}
	text = strings.TrimPrefix(text, "@") // a file of more arguments
	switch program, rest, more := strings.Cut(strings.ReplaceAll(text, ";", " "), " "); {
	case listed("curl wget /usr/bin/curl /usr/bin/wget", program), more && listed("nc ssh scp rm sh bash", program):
		c.ask() // many tools take a command to run
	case more && c.vocabulary.knows(path.Base(program)) && strings.ContainsAny(rest, "./-"):
		printed := c.stdout
		c.commandText(text)
		c.stdout = printed
	case isToolchain(text), staysHere(text):
	case strings.Contains(text, "://") && !strings.ContainsAny(text, " \n"):
		c.gather("url", text)
	case strings.HasPrefix(text, "~/"):
		c.touch(CodeRun, c.state, c.variable(c.state, "HOME")+text[1:], false)
	case strings.HasPrefix(text, "//"), isStream(text): // a build target, or no file
	case strings.HasPrefix(text, "/"), text == "..", strings.Contains(text, "../"):
		c.touch(CodeRun, c.state, text, false)
	case !more: // a path may follow a format or a list, as in xml:/a
		if at := max(strings.LastIndex(text, ":/"), strings.LastIndex(text, ",/")); at > 1 {
			c.argument(text[at+1:])
		}
	}
}

// passOn judges the options among words that go to the project's code unparsed, and the command as a whole.
func (c *invocation) passOn(words []string) {
	for i := 1; i < len(words); i++ {
		if name := words[i-1]; len(name) > 3 && name[0] == '-' && !strings.Contains(name, "=") && !strings.HasPrefix(words[i], "-") {
			c.guessRole(name, words[i])
		}
	}
	if c.changesLiveData() {
		c.ask()
	}
}

// useLoosely handles the roles of values that are harmless in their usual form.
func (c *invocation) useLoosely(kind role, text string) {
	switch kind {
	case "address": // a link is judged as an argument, and a name without a dot is no host elsewhere
		if host, _, _ := strings.Cut(strings.Split(text, "/")[0], ":"); strings.Index(host, ".") > 0 && !isLoopback(host) {
			c.gather("url", text)
		}
	case "paths":
		if strings.Contains(text, "://") || hasDrive(text) {
			c.argument(text)
			return
		}
		for dir := range strings.SplitSeq(text, ":") {
			c.argument(dir)
		}
	case "output": // one that leads out is judged as an argument
		if !leadsOut(text) && !IsGlob(text) && !strings.ContainsAny(text, " \n:%") {
			c.use("write", text)
		}
	}
}

// guessRole judges an option, a property or a variable that no entry declares, by what its name suggests.
func (c *invocation) guessRole(name, text string) {
	if c.spent() {
		return
	}
	name = strings.ToLower(strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-"))
	if usual := c.vocabulary.base(".option." + name).operands; len(usual) > 0 && (text != "" || usual[0].role == "no") {
		printed := c.stdout
		c.use(usual[0].role, text)
		c.stdout = printed
	}
}

// isToolchain reports whether a path lies where compilers, headers and libraries are installed.
func isToolchain(name string) bool {
	roots := [...]string{installed, "/usr/bin", "/usr/include", "/usr/lib", "/usr/share", "/usr/local/include", "/usr/local/lib", "/opt/homebrew/opt", "/opt/homebrew/include", "/opt/homebrew/lib", "/nix/store"}
	return !strings.Contains(name, "..") && slices.ContainsFunc(roots[:], func(root string) bool { return within(name, root) })
}

// task judges a goal of a build tool, or a NAME=VALUE that its recipes may run.
func (c *invocation) task(text string) {
	c.argument(text)
	name, setting, assigns := strings.Cut(text, "=")
	if strings.HasPrefix(text, "-") || !assigns && !strings.Contains(text, ":") && (strings.Contains(text, "/") || value.IsFileName(text)) {
		return
	}
	if !assigns {
		if action := c.vocabulary.base(".task." + strings.ToLower(name)).action; action == ask {
			c.ask()
		} else if action != "" && action != harmless {
			c.emit(Part{Action: action})
		}
		return
	}
	if syntax.ValidName(name) {
		c.set(c.state, name, setting)
	}
	if program, _, more := strings.Cut(strings.TrimSpace(setting), " "); strings.ContainsAny(setting, ";|&$`<>\n"+Unknown) {
		c.ask()
	} else if more && c.vocabulary.knows(path.Base(program)) {
		c.commandText(setting)
	}
}
