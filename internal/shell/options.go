package shell

import (
	"cmp"
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
)

// option reads one word of options and returns the words that remain.
func (c *invocation) option(word string, rest []string) []string {
	name, attached, hasValue := strings.Cut(word, "=")
	if c.entry.is(wholeWords) && strings.HasPrefix(name, "--") && !c.declares(name) {
		name = name[1:]
	}
	short, pathFollows := word[:2], strings.ContainsAny(word[2:min(3, len(word))], "/.")
	if c.entry.is(wholeWords) && !c.declares(name) && c.entry.options[short] == "write" && pathFollows {
		return c.take(short, word[2:], true, rest) // as in -o/tmp/a
	}
	if c.entry.is(wholeWords) || strings.HasPrefix(name, "--") || c.declares(name) && len(name) > 2 {
		return c.take(name, attached, hasValue, rest)
	}
	if hasValue && c.runsCode() && !c.declares(word[:2]) { // it may be one long option, as in -url=x.test
		c.values = append(c.values, optionValue{"arg", word})
	}
	for i, letter := range word[1:] {
		name, attached = "-"+string(letter), word[min(len(word), i+1+len(string(letter))):]
		if kind := c.meet(name); kind != "" && kind != flag {
			return c.take(name, strings.TrimPrefix(attached, "="), attached != "", rest)
		}
		c.take(name, "", false, nil)
	}
	return rest
}

// hasOption reports whether one of the options, with blanks between them, has switched an entry on.
func (c *invocation) hasOption(options string) bool {
	return slices.ContainsFunc(c.given, func(option string) bool { return wordlist.Has(options, option) })
}

func (c *invocation) declares(option string) bool {
	return c.entry.options[option] != "" || c.switches(option)
}

// matters reports whether word starts with an option that does more than read.
func (c *invocation) matters(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	kind := cmp.Or(c.entry.options[name], c.entry.options[word[:min(2, len(word))]], flag)
	return !kind.passive() || c.switches(name) || !known(word)
}

// switches reports whether some entry depends on option.
func (c *invocation) switches(option string) bool {
	return slices.ContainsFunc(c.candidates, func(e *entry) bool {
		return slices.ContainsFunc(e.flags, func(group []string) bool { return slices.Contains(group, option) })
	})
}

// meet applies the entries that option switches on, and returns its role.
func (c *invocation) meet(option string) role {
	if c.switches(option) && !slices.Contains(c.given, option) {
		c.given = append(c.given, option)
		c.applyEntries()
	}
	return c.entry.options[option]
}

func (c *invocation) take(name, text string, attached bool, rest []string) []string {
	switch kind := c.meet(name); {
	case !c.declares(name):
		if !attached && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
			text = rest[0] // perhaps its value; it is read again as an operand
		}
		c.undeclaredOption(name, text, attached)
	case kind == "" || kind == flag:
	case kind == "no":
		c.ask()
	case kind == "suffix": // GNU attaches it; BSD takes the next word, in practice empty
		if !attached && len(rest) > 0 && rest[0] == "" {
			return rest[1:]
		}
		if strings.ContainsAny(text, "/*"+Unknown) {
			c.ask()
		}
		c.backup = text
	case kind.wraps():
		if attached {
			rest = append([]string{text}, rest...)
		}
		c.rest, c.wrapped = kind, rest
		return nil
	case attached:
		c.values = append(c.values, optionValue{kind, text})
	case len(rest) > 0:
		c.askUnless(kind == "flags" || !c.mayHideOption(rest[0]))
		c.values = append(c.values, optionValue{kind, rest[0]})
		return rest[1:]
	}
	return rest
}

// mayHideOption reports an option's value that would not pass as an option. In some version or
// subcommand the option before it may take no value, as -n does in `git shortlog -n --output=a`.
func (c *invocation) mayHideOption(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	if !optionName().MatchString(name) {
		return false
	}
	names := []string{name}
	if !c.entry.is(wholeWords) && !strings.HasPrefix(name, "--") {
		names = nil
		for _, letter := range name[1:] {
			names = append(names, "-"+string(letter))
		}
	}
	refusesUnknown := c.entry.is(strict) || !c.entry.is(lax) && c.entry.passesUnasked()
	return slices.ContainsFunc(names, func(name string) bool {
		if !c.declares(name) {
			return refusesUnknown || !known(name) || c.abbreviates(name)
		}
		return c.switches(name) || !c.entry.options[name].passive()
	})
}

var optionName = lazily(`^--?[\pL` + Unknown + `]`)

// useShifted gives an operand the roles that it has if an undeclared option before it takes a value.
func (c *invocation) useShifted(i int, kind role) {
	if c.entry.is(stop) || c.sureOperands == nil {
		return
	}
	for at := *c.sureOperands; at < min(i, len(c.entry.operands)); at++ {
		if other := c.entry.roleOf(at, len(c.operands)); other != kind && !other.passive() {
			c.use(other, c.operands[i])
		}
	}
}

func (c *invocation) undeclaredOption(name, text string, attached bool) {
	if !attached && c.sureOperands == nil {
		c.sureOperands = new(len(c.operands))
	}
	c.open, c.foreign = c.open || !known(name), true
	c.unchecked = c.unchecked || !c.entry.is(lax)
	c.undeclared = c.undeclared || !attached
	c.vague = c.vague || !attached && len(name) > 2
	if c.entry.is(strict) || c.abbreviates(name) {
		c.ask()
	}
	var guessed role
	if len(name) > 3 && (c.runsCode() || c.entry.action == ask) {
		guessed = c.guessRole(name, text)
	}
	switch {
	case !attached:
	case c.runsCode() && guessed != "paths":
		c.values = append(c.values, optionValue{"arg", text})
	case !c.runsCode() && strings.HasSuffix(name, "-file"):
		c.values = append(c.values, optionValue{"tree", text})
	}
	if strings.Contains(name, ",/") { // as in -Wl,-o,/a
		c.values = append(c.values, optionValue{"arg", name})
	}
}

// refuseUnknown asks about arguments that the vocabulary cannot call harmless. Options that it does
// not know are left to a tool that runs the project's code, which could do the same without them.
func (c *invocation) refuseUnknown() {
	if c.unchecked && c.entry.passesUnasked() {
		c.ask()
	}
	c.askUnless(!c.takesBackSwitch())
	for _, pattern := range c.entry.never {
		mayMatch := func(word string) bool {
			return matches(pattern, word) || !c.entry.is(lax) && !known(strings.ReplaceAll(word, Inherited, ""))
		}
		c.askUnless(!slices.ContainsFunc(c.argv[1:], mayMatch))
	}
}

// takesBackSwitch reports an option that an entry relies on and that is then switched
// off, as in --dry-run=false or -n --no-dry-run.
func (c *invocation) takesBackSwitch() bool {
	for i, word := range c.argv {
		name, setting, attached := strings.Cut(word, "=")
		if !attached && i+1 < len(c.argv) {
			setting = c.argv[i+1]
		}
		isFlag := cmp.Or(c.entry.options[name], flag) == flag && strings.HasPrefix(name, "--")
		isOff := strings.EqualFold(setting, "false") || attached && wordlist.Has("0 f F no", setting)
		if isFlag && isOff && slices.Contains(c.given, name) {
			return true
		}
		if negated, ok := strings.CutPrefix(name, "--no-"); ok && len(c.given) > 0 && c.startsSwitch("--"+negated) {
			return true
		}
	}
	return false
}

// startsSwitch reports whether an entry of this subcommand depends on an option that starts with name.
func (c *invocation) startsSwitch(name string) bool {
	starts := func(option string) bool { return strings.HasPrefix(option, name) }
	return slices.ContainsFunc(c.candidates, func(e *entry) bool {
		return len(e.subcommands) == c.level && slices.ContainsFunc(slices.Concat(e.flags...), starts)
	})
}

// runsCode reports a tool or an interpreter, whose options no vocabulary has in full.
func (c *invocation) runsCode() bool {
	return c.entry.action == run || c.entry.action == edit || c.entry.is(stop) || c.entry.is(local)
}

// abbreviates reports whether name could be short for an option that matters,
// as getopt and git allow.
func (c *invocation) abbreviates(name string) bool {
	if !strings.HasPrefix(name, "--") {
		return false
	}
	for option, kind := range c.entry.options {
		if strings.HasPrefix(option, name) && (!kind.passive() || kind == "read") {
			return true
		}
	}
	return c.startsSwitch(name)
}
