package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An invocation is one program with its arguments, read by the vocabulary.
type invocation struct {
	*reader
	state state
	name  string
	argv  []string
	stdin string

	entry           entry
	candidates      []*entry // the program's entries that the subcommands so far allow
	level           int      // how many subcommands were read
	firstSubcommand string
	given           []string      // the options seen
	values          []optionValue // options' values
	operands        []string
	suffixes        []string // the only files that it searches
	sought          []string // the patterns that it searches for
	backup          string   // the suffix of the copies that it leaves beside the files it writes
	rest            role     // the role of a wrapped command, with its words in wrapped
	wrapped         []string
	undeclared      bool // an undeclared option may have taken the next word
	vague           bool // that option was a long one
	foreign         bool // some option was not declared
	unchecked       bool // and the entry is not lax
	open            bool // an unknown word stands where an option could
	asked           bool
	// sureOperands is how many stand before the first undeclared option that may take a value, if there is one.
	sureOperands *int

	args   map[string][]string // gathered for the entry's action
	links  []string            // those among the arguments of the project's code
	stdout string
}

type optionValue struct {
	role role
	text string
}

// read judges the invocation and returns what it prints.
func (c *invocation) read() string {
	c.stdout = Unknown
	startedCode := c.startsCode
	for _, l := range c.vocabulary.lines(c.name) {
		c.candidates = append(c.candidates, l.entry())
	}
	c.applyEntries()
	if c.vocabulary.isUsersOwn(c.name) {
		c.entry.switches |= lax
	}
	if c.entry.action != Own && asksForHelp(c.argv[1:]) {
		return Unknown
	}
	if c.name == "find" {
		return c.find()
	}
	doubts := c.doubts
	c.parse(c.unbundled())
	if c.open && !c.onlyReads() {
		c.unresolved("an argument of %s is only known at run time", c.name)
	}
	c.refuseUnknown()
	c.suffixes, c.sought = c.searched(), c.patterns()
	c.readNamedState()
	c.useAll()
	if c.entry.action != edit && c.runsCode() {
		c.passOn(c.operands)
		c.askIfErasing(len(c.wrapped) == 0 && c.undoesData(c.argv, c.scriptAt()))
	}
	c.finish()
	c.followBranches()
	c.noteNeeds(c.doubts > doubts, startedCode)
	return c.output()
}

// readNamedState counts naming our folder as reading it, since no vocabulary has every option that reads a file.
func (c *invocation) readNamedState() {
	for _, word := range c.argv[1:] {
		if at := strings.IndexAny(word, "/."); at > 0 && word[0] == '-' {
			word = word[at:]
		}
		if strings.Contains(strings.ToLower(word), "/saidwho") && !strings.ContainsAny(word, " \n") {
			c.touch(FileRead, c.state, word, false)
		}
	}
}

func (c *invocation) onlyReads() bool {
	return c.entry.is(lax) && c.entry.onlyReads() && !slices.ContainsFunc(c.candidates, func(e *entry) bool {
		mayBeSubcommand := len(e.subcommands) > c.level && len(c.operands) > 0 && !known(c.operands[0])
		return (mayBeSubcommand || len(e.flags) > 0) && !e.onlyReads()
	})
}

// applyEntries lays this level's entries over what is known, those that depend
// on flags last.
func (c *invocation) applyEntries() {
	for _, flagged := range []bool{false, true} {
		for _, e := range c.candidates {
			if len(e.subcommands) == c.level && (len(e.flags) > 0) == flagged && c.hasFlags(e) {
				c.entry.overlay(e)
			}
		}
	}
}

func (c *invocation) hasFlags(e *entry) bool {
	for _, group := range e.flags {
		if !slices.ContainsFunc(group, func(f string) bool { return slices.Contains(c.given, f) }) {
			return false
		}
	}
	return true
}

// unbundled rewrites `tar xfC a b` as `tar -x -f a -C b`.
func (c *invocation) unbundled() []string {
	args := c.argv[1:]
	if !c.entry.is(bundled) || len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	var options []string
	rest := args[1:]
	for _, letter := range args[0] {
		options = append(options, "-"+string(letter))
		if kind := c.entry.options["-"+string(letter)]; kind != "" && kind != flag && len(rest) > 0 {
			options, rest = append(options, rest[0]), rest[1:]
		}
	}
	return append(options, rest...)
}

func (c *invocation) parse(args []string) {
	options := true
	for len(args) > 0 && c.rest == "" {
		word := args[0]
		args = args[1:]
		switch {
		case options && word == "--":
			options = false
		case options && len(word) > 1 && word[0] == '-':
			args = c.option(word, args)
		case options && c.entry.is(slashes) && isSlashOption(word):
			args = c.option("-"+word[1:], args)
		case options && c.entry.is(plus) && isPlusOption(word):
		case len(c.operands) == 0 && c.subcommand(word, args):
		default:
			c.open = c.open || options && strings.HasPrefix(word, Unknown)
			c.operand(word, args)
			if options && c.entry.is(stop) {
				options = false
				c.refuseHiddenOptions(args)
			}
		}
	}
}

// refuseHiddenOptions asks if the first operand may really be an undeclared option's value, with more options to come.
func (c *invocation) refuseHiddenOptions(rest []string) {
	c.askUnless(!c.undeclared || !slices.ContainsFunc(rest, c.matters))
}

func isPlusOption(word string) bool {
	return strings.HasPrefix(word, "+") && known(word) && !strings.Contains(word, "/")
}

func isSlashOption(word string) bool {
	name, _, _ := strings.Cut(word, ":")
	return len(name) > 1 && strings.LastIndex(name, "/") == 0
}

func (c *invocation) operand(word string, rest []string) {
	kind := c.entry.roleOf(len(c.operands), len(c.operands)+len(rest)+1)
	if kind.wraps() {
		c.rest, c.wrapped = kind, append([]string{word}, rest...)
		return
	}
	c.operands = append(c.operands, word)
}

// narrowed returns the entries under the subcommand word, if it is one.
func (c *invocation) narrowed(word string) []*entry {
	var under []*entry
	isWord := func(pattern string) bool { return matches(pattern, word) }
	for _, e := range c.candidates {
		if len(e.subcommands) > c.level && slices.ContainsFunc(e.subcommands[c.level], isWord) {
			under = append(under, e)
		}
	}
	return under
}

func (c *invocation) subcommand(word string, rest []string) bool {
	if !slices.ContainsFunc(c.candidates, func(e *entry) bool { return len(e.subcommands) > c.level }) {
		return false
	}
	if !known(word) || IsGlob(word) && !c.entry.onlyReads() && c.entry.action != run && c.entry.action != edit {
		c.unresolved("the subcommand of %s is only known at run time", c.name)
	}
	later := func(w string) bool {
		return c.narrowed(w) != nil || c.entry.action == ask && !strings.HasPrefix(w, "-")
	}
	if c.undeclared && slices.ContainsFunc(rest, later) {
		c.ask() // word may be the option's value, and the subcommand still to come
	}
	under := c.narrowed(word)
	if under == nil {
		return false
	}
	c.candidates, c.undeclared, c.sureOperands = under, false, nil
	c.firstSubcommand = cmp.Or(c.firstSubcommand, word)
	c.level++
	if c.entry.is(leading) {
		c.entry.options = nil
		c.entry.switches &^= leading | strict
	}
	// A subcommand inherits options. One that only leads to others asks.
	c.entry.operands, c.entry.stdin, c.entry.fallback, c.entry.prints, c.entry.action = nil, "", "", "", ask
	leadsOn := slices.ContainsFunc(under, func(e *entry) bool { return len(e.subcommands) > c.level })
	describes := func(e *entry) bool {
		return len(e.subcommands) == c.level && len(e.flags) == 0 && (!leadsOn || !e.onlyAddsOptions())
	}
	if slices.ContainsFunc(under, describes) {
		c.entry.action = ""
	}
	c.applyEntries()
	return true
}

// useAll gives every value its role: folders first, as other paths depend on them.
func (c *invocation) useAll() {
	before := c.state
	if dirs := c.valuesOf("dir"); len(dirs) > 1 {
		c.ask() // each may hold for other operands
	} else if len(dirs) == 1 {
		c.state.dir = c.state.abs(dirs[0])
	}
	for _, v := range c.values {
		if v.role == "archive" { // not moved by tar's -C
			v.text = before.abs(v.text)
		}
		c.use(v.role, v.text)
	}
	if len(c.operands) == 0 && c.rest == "" {
		if c.entry.fallback != "" {
			c.operand(c.entry.fallback, nil)
		} else if c.entry.stdin != "" {
			c.use(c.entry.stdin, c.stdin)
		}
	}
	for i, text := range c.operands {
		kind := c.entry.roleOf(i, len(c.operands)+len(c.wrapped))
		c.use(kind, text)
		c.useShifted(i, kind)
		if kind.passive() && before.dir != c.state.dir { // tar -C moves only some operands
			c.touch(FileRead, before, text, kind == "tree")
		}
	}
	if tool := c.interpretedTool(); tool != "" {
		c.rest, c.wrapped = "argv", append([]string{tool}, c.operands[1:]...)
	}
	if len(c.wrapped) > 0 {
		if c.undeclared {
			c.ask() // the wrapped command may start one word later
		}
		c.nested(c.state, func() outcome { c.wrap(c.rest, c.wrapped); return outcome{} })
	}
}

// interpretedTool returns the known tool in a command such as `python manage.py shell`
// or `node node_modules/knex/bin/cli.js`, or "".
func (c *invocation) interpretedTool() string {
	if !c.entry.is(stop) || len(c.operands) < 2 || c.entry.roleOf(0, len(c.operands)) != "run" {
		return ""
	}
	script := c.operands[0]
	if c.isInstalledTool(script, path.Base(script)) {
		return script
	}
	_, inPackages, _ := strings.Cut(script, "node_modules/")
	if name, _, _ := strings.Cut(inPackages, "/"); c.vocabulary.base(name).action == ask {
		return name
	}
	return ""
}

// finish emits the action of the command as a whole.
func (c *invocation) finish() {
	action := c.entry.action
	mayCarryData := func(link string) bool { return !c.isDevPage(link) }
	if action == WebFetch && !slices.ContainsFunc(c.args["url"], mayCarryData) {
		action = WebLocal
	}
	switch action {
	case "", harmless:
	case ask:
		c.ask()
	case run:
		c.touchFolder(CodeRun, ".")
	case search:
		if len(c.operands) < 2 || c.vague {
			c.use(c.entry.roleOf(1, 2), ".")
		}
	case edit:
		c.touch(ProjectChange, c.state, ".", false)
	default:
		if c.entry.is(forge) && c.args["remote"] == nil {
			c.gather("remote", "origin")
		}
		if c.args["remote"] != nil && action != ForgeQuery { // a remote's name means something only here
			c.touch(ProjectChange, c.state, ".", false)
		}
		c.emitAction(action)
		return
	}
	for _, link := range c.args["url"] {
		fetch := Part{Action: WebFetch, Args: map[string][]string{"url": {link}}, Guessed: slices.Contains(c.links, link)}
		c.emit(c.withProgram(fetch))
	}
	if remotes := c.args["remote"]; remotes != nil {
		c.emit(c.withProgram(Part{Action: ForgeQuery, Args: map[string][]string{"remote": remotes}}))
	}
}

// withProgram says on a part that git or a forge's client carries it out.
func (c *invocation) withProgram(p Part) Part {
	if c.name == "git" || c.entry.is(forge) {
		p.Program, p.OnForge, p.Repo = c.name, c.entry.is(forge), c.checkout().repo
	}
	return p
}

func (c *invocation) gather(name, text string) {
	if !known(text) {
		c.unresolved("the %s that %s is given is only known at run time", name, c.argv[0])
		return
	}
	if c.args == nil {
		c.args = map[string][]string{}
	}
	c.args[name] = append(c.args[name], text)
}

// ask hands the whole command to the policy, where only the user's own words
// can vouch for it. A single word is too easily said in passing.
func (c *invocation) ask() {
	if c.asked || c.gaveUp {
		return
	}
	c.asked = true
	c.doubts++
	if len(c.argv) == 1 || !known(c.argv...) {
		c.unresolved("what %s does is not known", c.argv[0])
		return
	}
	quoted := make([]string, len(c.argv))
	for i, arg := range c.argv {
		quoted[i] = arg
		if strings.ContainsAny(arg, " \t\n'\"") || arg == "" {
			quoted[i], _ = syntax.Quote(arg, syntax.LangBash)
		}
	}
	c.emit(Part{Action: CommandRun, Args: map[string][]string{"command": {strings.Join(quoted, " ")}}})
}
