package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"saidwho/internal/base/wordlist"
)

// exportsAll is set among the variables after `set -a`.
const exportsAll = "-a"

// call follows a simple command.
func (r *reader) call(call *syntax.CallExpr, s state, stdin string) outcome {
	argv, s := r.fields(call.Args, s)
	inner := s
	for _, a := range call.Assigns {
		if a.Name.Value == "IFS" && len(argv) > 0 && argv[0] == "read" {
			r.survey(a, s)
			continue
		}
		inner = r.assign(a, inner)
		if len(argv) > 0 || s.vars[exportsAll] != "" {
			r.export(inner, a.Name.Value)
		}
	}
	if len(argv) == 0 {
		return printing(inner, "")
	}
	if body, ok := r.functions[argv[0]]; ok {
		r.callFunction(body, argv[1:], inner)
		return r.callFunction(body, argv[1:], s)
	}
	if len(argv) > 1 && argv[0] == "command" && isBuiltin(argv[1]) { // zsh runs a program of that name instead
		result := r.builtin(argv[1:], merge([]state{s, inner}), stdin)
		return outcome{union(result.ok, []state{s}), result.failed, result.stdout}
	}
	for len(argv) > 1 && argv[0] == "builtin" && isBuiltin(argv[1]) {
		argv = argv[1:]
	}
	if isBuiltin(argv[0]) {
		if len(call.Assigns) > 0 { // shells differ on whether these last
			s = merge([]state{s, inner})
		}
		return r.builtin(argv, s, stdin)
	}
	return r.afterProgram(argv[0], s, r.program(argv, inner, stdin))
}

// isBuiltin reports whether a command changes or prints the shell's own state.
func isBuiltin(name string) bool {
	return wordlist.Has("cd pushd popd pwd echo printf eval read unset set shift break continue return exit test [", name)
}

func (r *reader) builtin(argv []string, s state, stdin string) outcome {
	args := argv[1:]
	switch argv[0] {
	case "cd", "pushd", "popd":
		if argv[0] == "popd" || argv[0] == "pushd" && len(args) == 0 {
			return either(state{Unknown, s.vars})
		}
		return r.changeDir(args, s)
	case "pwd":
		return printing(s, s.dir)
	case "echo":
		return printing(s, echo(args))
	case "printf":
		return printing(s, r.printf(args))
	case "eval":
		return r.script(strings.Join(args, " "), s, stdin)
	case "unset":
		s = r.unset(args, s)
	case "read":
		s = r.read(args, s, stdin)
	case "shift":
		r.needsNumbers("shift", args...)
		s = withArguments(s, nil)
	case "set":
		s = r.setBuiltin(args, s)
	case "test", "[":
		r.test(args)
	case "exit":
		r.needsNumbers("exit", args...)
	case "break", "continue", "return":
		r.needsNumbers(argv[0], args...)
		r.jumps = union(r.jumps, []state{s})
	}
	return either(s)
}

func (r *reader) unset(names []string, s state) state {
	for _, name := range names {
		if syntax.ValidName(name) {
			s = s.with(name, Unknown)
		} else if name != "-v" && name != "-f" {
			r.unresolved("it evaluates a variable's name")
		}
	}
	return s
}

// setBuiltin follows `set`, which alone prints every variable.
func (r *reader) setBuiltin(args []string, s state) state {
	if len(args) == 0 {
		r.emit(Part{Action: SecretRead})
	}
	r.setOptions(args)
	exports := func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.Contains(arg, "a") || arg == "allexport"
	}
	if slices.ContainsFunc(args, exports) {
		s = s.with(exportsAll, "1")
	}
	return withArguments(s, nil)
}

// read assigns its variables. Only a whole line of a listing is known.
func (r *reader) read(args []string, s state, stdin string) state {
	takesWholeLine := len(args) > 0 && slices.Contains([]string{"", "-r", "-r -d ", "-d "}, strings.Join(args[:len(args)-1], " "))
	if !takesWholeLine || !isListing(stdin) {
		stdin = Unknown
	}
	for _, name := range args {
		if strings.HasPrefix(name, "-") && len(name) > 3 { // an option may hold a name
			r.unresolved("it reads into a variable that is not followed")
		} else if name != "" && !strings.HasPrefix(name, "-") && !isNumber(name) {
			s = r.set(s, name, stdin)
		}
	}
	return s
}

func (r *reader) changeDir(args []string, s state) outcome {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	to := Unknown
	switch {
	case len(args) == 0:
		to = r.variable(s, "HOME")
	case len(args) == 1 && args[0] == "-":
		to = r.variable(s, "OLDPWD")
	case len(args) == 1 && !strings.HasPrefix(args[0], "-") && !strings.HasPrefix(args[0], "+"):
		to = s.abs(args[0])
	}
	if known(to) {
		to = path.Clean(to) // cd reads ".." by name, not through links
	}
	moved := []state{{to, s.with("OLDPWD", s.dir).vars}}
	if to == r.place.Workspace || to == r.place.Scratch || to == r.place.Dir {
		return outcome{ok: moved}
	}
	return outcome{ok: moved, failed: []state{s}}
}

func echo(args []string) string {
	end := "\n"
	if len(args) > 0 && args[0] == "-n" {
		args, end = args[1:], ""
	}
	text := strings.Join(args, " ")
	// Shells disagree on escapes and options.
	if strings.Contains(text, `\`) || wordlist.Has("-e -E -n", text[:min(2, len(text))]) {
		return Unknown
	}
	return text + end
}

func (r *reader) printf(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	} else if len(args) > 0 && (strings.HasPrefix(args[0], "-v") || strings.HasPrefix(args[0], Unknown)) {
		r.unresolved("printf may assign to a variable")
	}
	if len(args) > 0 {
		r.printfArguments(args[0], args[1:])
	}
	// Widths and precisions would cut an unknown value, or pad without bound.
	if len(args) == 0 || strings.Count(args[0], "%") != strings.Count(args[0], "%s") {
		return Unknown
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; ; {
		text, used, err := expand.Format(nil, format, rest)
		r.expanded += len(text)
		if err != nil || r.spent() {
			return Unknown
		}
		out.WriteString(text)
		rest = rest[used:]
		if used == 0 || len(rest) == 0 {
			return out.String()
		}
	}
}

// program follows a command that is looked up on PATH or given by its path, and
// returns what it prints.
func (r *reader) program(argv []string, s state, stdin string) string {
	name := argv[0]
	if !known(name) || IsGlob(name) && name != "[" || strings.HasPrefix(name, "{") { // in zsh, {ls} is a block
		r.unresolved("the program is only known at run time")
		return Unknown
	}
	base := strings.TrimSuffix(path.Base(name), ".exe")
	c := invocation{reader: r, state: s, argv: argv, stdin: stdin}
	if r.asZsh && strings.ContainsAny(base, " \t\n") && !strings.Contains(name, "/") {
		return Unknown // a command line in a variable, which only Bash would run
	}
	own := strings.Contains(name, "/") && !r.isProgramDir(path.Dir(s.abs(name)))
	if own {
		c.runFile(name, true)
	}
	switch {
	case r.spent():
	case r.vocabulary.knows(base) && (!own || r.isInstalledTool(name, base)):
		c.name = base
		return c.read()
	case own:
		c.runProjectProgram()
	case wordlist.Has("echo printf test [ pwd", base):
		r.builtin(append([]string{base}, argv[1:]...), s, stdin) // a wrapper such as noglob runs the shell's own
	case !asksForHelp(argv[1:]):
		c.askIfErasing(c.undoesData(argv, 0))
		c.ask()
	}
	return Unknown
}

// runProjectProgram judges the arguments of a program that the vocabulary does not describe, such as ./run.sh.
func (c *invocation) runProjectProgram() {
	for _, arg := range c.argv[1:] {
		c.argument(arg)
	}
	line := strings.Join(c.argv, " ")
	if strings.Contains(line, " approvals approve") || strings.Contains(line, " init --undo") {
		c.emit(Part{Action: Own}) // a copy of saidwho by another name
	}
	c.passOn(c.argv)
	c.askIfErasing(c.undoesData(c.argv, 0))
	c.finish()
}

// isInstalledTool reports a file of the project that is the vocabulary's program of that name,
// such as ./gradlew or node_modules/.bin/wrangler.
func (r *reader) isInstalledTool(file, program string) bool {
	entry := r.vocabulary.base(program)
	return entry.is(local) || entry.action == ask && wordlist.Has("bin .bin Scripts", path.Base(path.Dir(file)))
}

// asksForHelp reports whether arguments only ask a program to describe itself. After another
// word they may not: a BSD program takes no options there, and acts on that word.
func asksForHelp(args []string) bool {
	return len(args) == 1 && (args[0] == "--help" || args[0] == "--version")
}
