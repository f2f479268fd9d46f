package shell

import (
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
)

// find has a language of its own, which no vocabulary line can describe. It
// returns a glob for the files that it prints.
func (c *invocation) find() string {
	args := c.argv[1:]
	follows := slices.Contains(args, "-L") || slices.Contains(args, "-follow")
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "-s"}, args[0]) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(a string) bool { return strings.HasPrefix(a, "-") || a == "(" || a == "!" })
	if end < 0 {
		end = len(args)
	}
	roots, tests := args[:end], args[end:]
	if len(roots) == 0 {
		roots = []string{"."}
	}
	tests = c.checkedTests(tests)
	names := foundNames(tests)
	c.steps += len(roots) * len(names)
	if c.spent() {
		return Unknown
	}
	var found []string
	for _, root := range roots {
		if strings.HasPrefix(root, Unknown) {
			c.unresolved("an argument of find is only known at run time")
		}
		if follows {
			c.use("follow", root)
		}
		for _, name := range names {
			found = append(found, strings.TrimSuffix(root, "/")+"/**/"+name)
		}
	}
	c.findActions(tests, found)
	return foundGlob(roots, names, tests)
}

// The words of GNU's and BSD's find that take no value, and those that take one.
const (
	findFlags = `( ) ! , -a -and -o -or -not -true -false -empty -readable -writable -executable -nouser -nogroup -prune -quit
		-depth -xdev -mount -follow -noleaf -daystart -ignore_readdir_race -print -print0 -ls -delete`
	findValued = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype
		-size -perm -links -user -group -uid -gid -inum -samefile -fstype -maxdepth -mindepth -newer -anewer -cnewer
		-newermt -newerct -newerat -mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin -printf -fprint -fprint0 -fls`
)

// checkedTests asks about a word that is not in those lists, such as BSD's `-f FOLDER`. It returns
// the tests with their values blanked, so that `-path -name` is not taken for a test of names.
func (c *invocation) checkedTests(tests []string) []string {
	tests = slices.Clone(tests)
	for i := 0; i < len(tests); i++ {
		switch test := tests[i]; {
		case wordlist.Has("-exec -execdir -ok -okdir", test):
			i = commandEnd(tests, i)
		case wordlist.Has(findValued, test) && i+1 < len(tests):
			i++
			if wordlist.Has("-name -fprint -fprint0 -fls", test) {
				c.askUnless(!strings.HasPrefix(tests[i], "-"))
			} else if known(tests[i]) {
				tests[i] = ""
			}
		case !wordlist.Has(findFlags, test):
			c.ask()
		}
	}
	return tests
}

// commandEnd returns the place of the ";" or "+" that ends the -exec at start.
func commandEnd(tests []string, start int) int {
	end := start + 1
	for end < len(tests) && tests[end] != ";" && (tests[end] != "+" || tests[end-1] != "{}") {
		end++
	}
	return end
}

// foundGlob returns one glob for all that find prints.
func foundGlob(roots, names, tests []string) string {
	printsMore := func(t string) bool {
		return strings.HasPrefix(t, "-exec") || strings.HasSuffix(t, "printf") || t == "-ls"
	}
	if len(roots) > 1 && slices.ContainsFunc(roots, leadsOut) || slices.ContainsFunc(tests, printsMore) {
		return Unknown
	}
	root, name := strings.TrimSuffix(roots[0], "/"), names[0]
	if len(roots) > 1 {
		root = "."
	}
	if len(names) > 1 {
		name = "*"
	}
	return root + "/**/" + name
}

// foundNames returns patterns that cover every name which reaches an action.
func foundNames(tests []string) []string {
	action := slices.IndexFunc(tests, isFindAction)
	if action >= 0 && slices.ContainsFunc(tests[action:], isAlternative) {
		return []string{"*"}
	} else if action >= 0 {
		tests = tests[:action]
	}
	if names := requiredNames(tests); len(names) > 0 {
		return names
	}
	return []string{"*"}
}

func isFindAction(test string) bool {
	return wordlist.Has("-delete -exec -execdir -ok -okdir -print -print0 -printf", test)
}

func isAlternative(test string) bool { return test == "-o" || test == "-or" || test == "," }

// requiredNames returns patterns of which a name must match one to pass the tests, or nil if any name may.
// It understands `-name A` and `( -name A -o -name B )`.
func requiredNames(tests []string) (names []string) {
	depth, hasAlternatives, groupHasOtherTests := 0, false, false
	for i := 0; i < len(tests); i++ {
		isNegated := i > 0 && wordlist.Has("! -not", tests[i-1])
		switch test := tests[i]; {
		case test == "-name" && i+1 < len(tests) && !isNegated:
			i++
			names = append(names, tests[i])
		case test == "(" && !isNegated:
			depth++
		case test == ")":
			depth--
		case wordlist.Has("-o -or", test) && depth > 0:
			hasAlternatives = true
		case isAlternative(test) || test == "(":
			return nil
		case depth > 0:
			groupHasOtherTests = true
		}
	}
	switch {
	case depth > 0, hasAlternatives && groupHasOtherTests:
		return nil
	case hasAlternatives:
		return names
	}
	return names[:min(1, len(names))]
}

func (c *invocation) findActions(tests, found []string) {
	for i := 0; i < len(tests); i++ {
		switch test := tests[i]; test {
		case "-delete":
			for j := 0; j < len(found) && !c.spent(); j++ {
				c.use("remove", found[j])
			}
		case "-fprint", "-fprint0", "-fls":
			i++
			if i < len(tests) {
				c.use("write", tests[i])
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			end := commandEnd(tests, i)
			c.findExec(tests[i+1:end], found, strings.HasSuffix(test, "dir"))
			i = end
		case "-name", "-iname", "-path", "-ipath", "-regex", "-newer":
			i++
		default:
			if strings.HasPrefix(test, Unknown) || strings.HasPrefix(test, "-") && !known(test) {
				c.unresolved("an argument of find is only known at run time")
			}
		}
	}
}

func (c *invocation) findExec(command, found []string, elsewhere bool) {
	if !known(command...) { // it may hold the ";" that ends the command
		c.unresolved("an argument of find is only known at run time")
	}
	for _, glob := range found {
		if c.spent() {
			return
		}
		s := c.state
		if elsewhere {
			glob, s.dir = s.abs(glob), Unknown
		}
		argv := make([]string, len(command))
		for i, word := range command {
			argv[i] = c.fill(word, "{}", glob)
		}
		if len(argv) > 0 {
			c.nested(s, func() outcome { return printing(s, c.program(argv, s, Unknown)) })
		}
	}
}
