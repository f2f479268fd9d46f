package shell

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
)

// Short names for what a whole command does.
const (
	harmless = "none"
	ask      = "ask"
	run      = "run"
	edit     = "edit"
	search   = "search"
)

// An entry is one parsed line of a vocabulary.
type entry struct {
	subcommands [][]string // the alternatives for each word after the program
	flags       [][]string // the entry applies when one of each group is given

	action   string
	operands []operand
	options  map[string]role
	stdin    role     // of standard input, when there is no operand
	fallback string   // the operand to assume when there is none
	prints   string   // a stand-in for the output, or "=" and the way to get it
	registry string   // where it installs packages from
	from     []string // registries in which this name is the well-known tool
	never    []string // patterns for arguments that need the user's word
	switches
}

// switches are the words of an entry that take no value.
type switches uint32

const (
	strict     switches = 1 << iota // an undeclared option needs the user's word, even if the program runs the project's code
	lax                             // by its manual, no undeclared option runs, writes or sends anything
	wholeWords                      // -abc is one option, not three
	stop                            // options end at the first operand
	local                           // a file of this name in the project is this program
	leading                         // its options come before the subcommand, not after
	bundled                         // the first word holds options without a dash, as in `tar xzf`
	slashes                         // /name:value is an option
	plus                            // +word is an option
	labels                          // //name is a build target, not a path
	tidies                          // it only checks or formats the files that it is given
	forge                           // it addresses the project's remote unless told otherwise
	unpacks                         // it writes files that its arguments do not name
	outside                         // it cannot work inside walls
	account                         // nor can this, unless it only runs the project's code
	destroys                        // what is not understood of it may lose data that walls do not protect
	queries                         // the same, if it has a word for such a loss
)

// switchNames are in the order of the constants.
var switchNames = [...]string{
	"strict", "lax", "words", "stop", "local", "leading", "bundled", "slashes", "plus", "labels", "tidies", "forge",
	"unpacks", "outside", "account", "destroys", "queries",
}

func (s switches) is(one switches) bool { return s&one != 0 }

type operand struct {
	role role
	many bool
}

func parseEntry(key, meaning string) (entry, error) {
	var e entry
	words := strings.Fields(key)
	if len(words) == 0 {
		return e, errors.New("it names no program")
	}
	for _, word := range words[1:] {
		if strings.HasPrefix(word, "-") {
			e.flags = append(e.flags, strings.Split(word, "|"))
		} else {
			e.subcommands = append(e.subcommands, strings.Split(word, "|"))
		}
	}
	for word := range strings.FieldsSeq(meaning) {
		if err := e.parseWord(word); err != nil {
			return e, err
		}
	}
	return e, nil
}

func (e *entry) parseWord(word string) (err error) {
	name, value, valued := strings.Cut(word, "=")
	switched := slices.Index(switchNames[:], word)
	switch {
	case strings.HasPrefix(word, "@"):
		e.action = word[1:]
	case strings.HasPrefix(word, "-"):
		kind := flag
		if valued {
			kind, err = parseRole(value)
		}
		if e.options == nil {
			e.options = map[string]role{}
		}
		for option := range strings.SplitSeq(name, "|") {
			e.options[option] = kind
		}
	case switched >= 0:
		e.switches |= 1 << switched
	case valued && name == "stdin":
		e.stdin, err = parseRole(value)
	case valued && name == "default":
		e.fallback = value
	case valued && name == "prints":
		e.prints = value
	case valued && name == "registry":
		e.registry = value
	case valued && name == "never":
		e.never = strings.Split(value, "|")
	case valued && name == "from":
		e.from = strings.Split(value, "|")
	default:
		var o operand
		name, o.many = strings.CutSuffix(word, "...")
		o.role, err = parseRole(name)
		e.operands = append(e.operands, o)
	}
	return err
}

func parseRole(name string) (role, error) {
	if !wordlist.Has(roleNames, name) {
		return "", fmt.Errorf("%q is not a role; the roles are %s", name, strings.Join(strings.Fields(roleNames), ", "))
	}
	return role(name), nil
}

// overlay applies a later entry: options add up, and the rest is replaced.
func (e *entry) overlay(later *entry) {
	e.action = cmp.Or(later.action, e.action)
	e.stdin = cmp.Or(later.stdin, e.stdin)
	e.prints = cmp.Or(later.prints, e.prints)
	e.fallback = cmp.Or(later.fallback, e.fallback)
	if later.operands != nil {
		e.operands = later.operands
	}
	if e.options == nil {
		e.options = later.options
	} else if later.options != nil {
		e.options = maps.Clone(e.options)
		maps.Copy(e.options, later.options)
	}
	e.registry = cmp.Or(later.registry, e.registry)
	e.never = slices.Concat(e.never, later.never)
	e.switches |= later.switches
}

// roleOf returns the role of operand i of n. Roles after the repeated one count
// from the end.
func (e *entry) roleOf(i, n int) role {
	many := slices.IndexFunc(e.operands, func(o operand) bool { return o.many })
	switch after := len(e.operands) - many - 1; {
	case many >= 0 && i >= many && n-i <= after:
		return e.operands[len(e.operands)-(n-i)].role
	case many >= 0 && i >= many:
		return e.operands[many].role
	case i < len(e.operands):
		return e.operands[i].role
	case e.action == run || e.action == edit:
		return "arg"
	}
	return "text"
}

// onlyReads reports whether no argument, whatever it is, could make the command
// do more than read.
func (e *entry) onlyReads() bool {
	for _, kind := range e.options {
		if !kind.passive() {
			return false
		}
	}
	looks := e.action == "" || e.action == harmless || e.action == search
	return looks && !e.is(strict) && !slices.ContainsFunc(e.operands, func(o operand) bool { return !o.role.passive() })
}

// passesUnasked reports whether the command needs no order of the user's, and runs no code of the project.
func (e *entry) passesUnasked() bool {
	return !e.is(stop) && !e.is(local) && slices.Contains([]string{"", harmless, search, edit, SecretRead, cloudQuery}, e.action)
}

// onlyAddsOptions reports an entry that does not say what its command does.
func (e *entry) onlyAddsOptions() bool {
	return e.action == "" && e.operands == nil && e.prints == "" && e.stdin == ""
}
