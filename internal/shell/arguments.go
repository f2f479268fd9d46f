package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"saidwho/internal/core/value"
)

// argument judges an argument of the project's own code or tools, which matters
// only if it points out of the project.
func (c *invocation) argument(text string) {
	if name, setting, ok := strings.Cut(text, "="); ok && !strings.ContainsAny(name, "/ ") {
		c.namedArgument(name, setting)
	} else {
		c.argumentValue(text)
	}
}

// namedArgument judges the value of an option, a property or a variable.
func (c *invocation) namedArgument(name, text string) {
	if c.guessRole(name, text) != "paths" {
		c.argumentValue(text)
	}
}

func (c *invocation) argumentValue(text string) {
	c.expanded += len(text)
	if c.spent() {
		return
	}
	text = strings.TrimPrefix(text, "@") // a file of more arguments
	program, rest, more := strings.Cut(strings.ReplaceAll(text, ";", " "), " ")
	switch {
	case c.looksLikeCommand(program, more):
		c.ask() // many tools take a command to run
	case more && c.vocabulary.knows(path.Base(program)) && strings.ContainsAny(rest, "./-"):
		printed := c.stdout
		c.commandText(text)
		c.stdout = printed
	case strings.Contains(text, ";") && !strings.ContainsAny(text, " \n"): // as in trx;LogFileName=/a
		for item := range strings.SplitSeq(text, ";") {
			c.argument(item)
		}
	case strings.HasPrefix(text, "data:") && strings.Contains(text, "script"):
		c.ask() // Node imports the code in it
	case strings.Contains(text, "://") && !strings.ContainsAny(text, " \n"):
		c.link(text)
	case text == "~", strings.HasPrefix(text, "~/"):
		c.touch(CodeRun, c.state, c.variable(c.state, "HOME")+text[1:], false)
	case c.namesNoFile(text):
	case strings.HasPrefix(text, "/"), value.HasDrive(text), text == "..", strings.HasPrefix(text, "../"):
		c.touch(CodeRun, c.state, text, false)
	default:
		if strings.Contains(text, "../") {
			c.touch(CodeRun, c.state, text, false)
		}
		c.mayWrite(text)
		if at := lastEmbeddedPath(text); at > 0 && !more {
			c.argumentValue(text[:at])
			c.namedArgument(text[:at], text[at+1:])
		}
	}
}

// namesNoFile reports text that only looks like a path which matters: a build target, a comment, a stream or a system file.
func (c *invocation) namesNoFile(text string) bool {
	isLabel := c.entry.is(labels) && strings.HasPrefix(text, "//")
	return isLabel || strings.HasPrefix(text, "// ") || isStream(text) || c.isPlace(".system.", text)
}

// mayWrite notes a word of a tool whose arguments the vocabulary does not have in full, as
// in `sass a.scss .envrc`. A script of the project's needs no argument to write a file.
func (c *invocation) mayWrite(word string) {
	isTool := (c.entry.action == run || c.entry.action == edit) && !c.entry.is(stop)
	if !isTool || c.entry.is(tidies) || IsGlob(word) || c.isOnlyExcluded(word) {
		return
	}
	_, afterFormat, _ := strings.Cut(word, ":") // as in xml:report.xml
	for _, name := range []string{word, afterFormat} {
		if file := c.state.abs(name); name != "" && known(file) && !strings.ContainsAny(name, " \n") {
			c.emit(Part{Action: MayWrite, Path: file})
		}
	}
}

// isOnlyExcluded reports a word that stands nowhere but as the value of an option such as --ignore.
func (c *invocation) isOnlyExcluded(word string) bool {
	c.steps += len(c.argv) / 100
	for i := 1; i < len(c.argv); i++ {
		if !strings.Contains(c.argv[i], word) {
			continue
		}
		option, _, attached := strings.Cut(c.argv[i], "=")
		if !attached {
			option = c.argv[i-1]
		}
		if !excludingOption().MatchString(option) {
			return false
		}
	}
	return true
}

var excludingOption = lazily(`(?i)^--[a-z-]*(ignore|exclude)(-?patterns?|-dir)?$`)

// lastEmbeddedPath finds the sign before a path that follows a format or a list, as in xml:/a.
func lastEmbeddedPath(text string) int {
	for at := len(text) - 2; at > 0; at-- {
		rest := text[at+1:]
		startsPath := rest[0] == '/' || strings.HasPrefix(rest, "~/") || strings.HasPrefix(rest, "../")
		if startsPath && strings.IndexByte(":,=", text[at]) >= 0 {
			return at
		}
	}
	return -1
}

// looksLikeCommand reports a program that could send or destroy with arguments that name no path.
func (c *invocation) looksLikeCommand(program string, hasArguments bool) bool {
	return c.vocabulary.lists(".program."+program) || hasArguments && c.vocabulary.lists(".program."+program+"+")
}

// passOn judges the options among words that go to the project's code unparsed, and the command as a whole.
func (c *invocation) passOn(words []string) {
	for i := 1; i < len(words); i++ {
		name := words[i-1]
		isLongOption := len(name) > 3 && name[0] == '-' && !strings.Contains(name, "=")
		if isLongOption && !strings.HasPrefix(words[i], "-") {
			c.guessRole(name, words[i])
		}
	}
	c.askIfErasing(c.changesLiveData())
}

// address judges a value that may be a host. A link is judged as an argument.
func (c *invocation) address(text string) {
	host, _, _ := strings.Cut(text, ":")
	switch {
	case strings.Contains(text, "://"):
		c.argumentValue(text)
	case namesHost(text):
		c.links = append(c.links, text)
		c.gather("url", text)
	case isLoopback(host) && strings.Contains(text, "/"):
		c.link("http://" + text)
	}
}

// pathList judges a list such as PYTHONPATH, of folders that are only loaded from.
func (c *invocation) pathList(text string) {
	for _, dir := range splitPaths(text) {
		if !c.spent() && !c.isPlace(".toolchain.", dir) {
			c.argumentValue(dir)
		}
	}
}

func splitPaths(list string) []string {
	if strings.Contains(list, "://") || value.HasDrive(list) {
		return []string{list}
	}
	return strings.Split(list, ":")
}

// outputFile judges a value that may be a file to write. Others that lead out are judged as arguments.
func (c *invocation) outputFile(text string) {
	if c.isPlace(".system.", text) || !leadsOut(text) && !IsGlob(text) && !strings.ContainsAny(text, " \n:;%") {
		c.toolOutput(text)
	} else if leadsOut(text) {
		c.argumentValue(text)
	}
}

// guessRole judges an option, a property or a variable that no entry declares, by what its name suggests.
func (c *invocation) guessRole(name, text string) role {
	if c.spent() {
		return ""
	}
	name = strings.ToLower(strings.ReplaceAll(strings.TrimLeft(name, "-"), "_", "-"))
	usual := c.vocabulary.base(".option." + name).operands
	if len(usual) == 0 || text == "" && usual[0].role != "no" {
		return ""
	}
	printed := c.stdout
	c.use(usual[0].role, text)
	c.stdout = printed
	return usual[0].role
}

// isPlace reports whether the vocabulary lists a path under a key such as ".toolchain.".
func (r *reader) isPlace(key, name string) bool {
	if !strings.HasPrefix(name, "/") || strings.Contains(name, "..") || !known(name) || IsGlob(name) {
		return false
	}
	if rest, ok := strings.CutPrefix(name, r.place.Home+"/"); ok && r.place.Home != "" {
		name = "~/" + rest
	}
	return r.vocabulary.lists(key + name + "/")
}

// task judges a goal of a build tool, or a NAME=VALUE that its recipes may run.
func (c *invocation) task(text string) {
	c.argument(text)
	name, setting, assigns := strings.Cut(text, "=")
	switch {
	case strings.HasPrefix(text, "-"):
	case assigns:
		c.taskVariable(name, setting)
	default:
		for goal := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == ';' || r == ',' }) {
			c.goal(strings.Trim(goal, " +"))
		}
	}
}

func (c *invocation) goal(written string) {
	name := strings.ToLower(written)
	meaning := c.vocabulary.base(".goal." + c.name + "." + name)
	isFile := !strings.Contains(name, ":") && (strings.Contains(name, "/") || value.IsFileName(name))
	if meaning.action == "" && !isFile {
		meaning = c.vocabulary.base(".task." + name)
	}
	switch action := meaning.action; action {
	case "":
		c.askIfErasing(!isFile && c.goalMayErase(written))
	case harmless:
	case ask:
		c.askIfErasing(meaning.is(destroys))
		c.ask()
	default:
		c.emit(Part{Action: action, Args: c.withDeploy(action, nil)})
	}
}

func (c *invocation) taskVariable(name, setting string) {
	if syntax.ValidName(name) {
		c.set(c.state, name, setting)
	}
	switch words := strings.Fields(setting); {
	case strings.ContainsAny(setting, ";|&$`<>\n"+Unknown), strings.HasSuffix(name, "!"): // make runs A!=COMMAND
		c.ask()
	case len(words) < 2:
	case c.vocabulary.knows(path.Base(words[0])):
		c.commandText(setting)
	default:
		c.splitByRecipe(setting)
	}
}

// splitByRecipe judges each word of a variable, since a recipe may use it without quotes.
func (c *invocation) splitByRecipe(setting string) {
	if strings.ContainsAny(setting, " \t") {
		for word := range strings.FieldsSeq(setting) {
			c.argument(word)
		}
	}
}
