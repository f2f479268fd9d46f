package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/value"
)

// A gitCommand is a git command line, split only far enough to see what it does to branches.
// Whether its options are safe is the vocabulary's business.
type gitCommand struct {
	subcommand  string
	namesGitDir bool
	options     map[string]string
	operands    []string
	paths       []string // what follows --
}

// gitValueOptions lists the options that take a value, for each subcommand whose operands matter here.
func gitValueOptions(subcommand string) string {
	switch subcommand {
	case "checkout":
		return "-b -B --orphan --conflict"
	case "switch":
		return "-c -C --create --force-create --orphan --conflict"
	case "worktree":
		return "-b -B --reason"
	case "branch":
		return "-u --set-upstream-to"
	case "rebase":
		return "--onto -x --exec -s --strategy -X --strategy-option"
	case "symbolic-ref", "update-ref":
		return "-m"
	case "restore":
		return "-s --source"
	case "commit", "tag", "merge":
		return "-m --message -F --file -C -c --author --date"
	}
	return ""
}

func readGitCommand(argv []string) gitCommand {
	g, args := gitCommand{options: map[string]string{}}, argv[1:]
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		g.namesGitDir = g.namesGitDir || strings.HasPrefix(args[0], "--git-dir") || args[0] == "--bare"
		if wordlist.Has("-C -c --git-dir --work-tree", args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) > 0 {
		g.subcommand, args = args[0], args[1:]
	}
	for len(args) > 0 {
		word := args[0]
		switch args = args[1:]; {
		case word == "--":
			g.paths, args = args, nil
		case len(word) > 1 && word[0] == '-':
			args = g.readOption(word, args)
		default:
			g.operands = append(g.operands, word)
		}
	}
	return g
}

// readOption reads one word such as --create=a or -qb, and returns the words that remain.
func (g *gitCommand) readOption(word string, rest []string) []string {
	takesValue := func(name string) bool { return wordlist.Has(gitValueOptions(g.subcommand), name) }
	name, text, _ := strings.Cut(word, "=")
	if !strings.HasPrefix(word, "--") {
		for name, text = word[:2], word[2:]; text != "" && !takesValue(name); name, text = "-"+text[:1], text[1:] {
			g.options[name] = ""
		}
	}
	if takesValue(name) && text == "" && len(rest) > 0 {
		text, rest = rest[0], rest[1:]
	}
	g.options[name] = text
	return rest
}

// has reports whether any of the options, with blanks between them, is given.
func (g *gitCommand) has(names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
		_, given := g.options[name]
		return given
	})
}

// hasAbbreviated reports whether an option is given, since git takes --for for --force.
func (g *gitCommand) hasAbbreviated(short, long string) bool {
	for name := range g.options {
		if name == short || len(name) > 2 && strings.HasPrefix(long, name) {
			return true
		}
	}
	return false
}

// hasOnly reports whether no other options are given.
func (g *gitCommand) hasOnly(names string) bool {
	for name := range g.options {
		if !wordlist.Has(names, name) {
			return false
		}
	}
	return true
}

// valueOf returns the value of whichever of the options is given.
func (g *gitCommand) valueOf(names string) (text string) {
	for name := range strings.FieldsSeq(names) {
		text = cmp.Or(text, g.options[name])
	}
	return text
}

func (g *gitCommand) operand(i int) string {
	if i < 0 || i >= len(g.operands) {
		return ""
	}
	return g.operands[i]
}

// followBranches notes the branches that a command makes or switches to.
func (c *invocation) followBranches() {
	if c.entry.is(forge) && c.level > 0 && (slices.Contains(c.argv, "checkout") || slices.Contains(c.argv, "--checkout")) {
		c.switchTo(c.checkout(), Unknown, false)
	}
	if c.name != "git" {
		return
	}
	g := readGitCommand(c.argv)
	c.followHistory(g)
	c.noteGitNeeds(g)
	switch g.subcommand {
	case "checkout", "switch":
		c.followSwitch(g)
	case "branch":
		c.followBranch(g)
	case "worktree":
		c.followWorktree(g)
	case "rebase":
		if len(g.operands) > 1 || g.has("--root") && len(g.operands) == 1 {
			c.switchTo(c.checkout(), branchName(g.operand(len(g.operands)-1)), false)
		}
	case "stash", "bisect":
		if wordlist.Has("branch reset", g.operand(0)) {
			c.switchTo(c.checkout(), Unknown, false)
		}
	case "symbolic-ref":
		c.git.rewired = c.git.rewired || len(g.operands)+len(g.paths) > 1
	case "clone", "init": // the new repository hides the one around it
		c.git.rewired = c.git.rewired || c.seesRepository()
	}
}

// branchName returns Unknown for a name that git or the shell works out, such as - or @{-1}.
func branchName(word string) string {
	if word == printedBranch {
		return unnamedBranch
	}
	if word == "-" || strings.Contains(word, "@{") || IsGlob(word) || !known(word) {
		return Unknown
	}
	return word
}

func (c *invocation) followSwitch(g gitCommand) {
	const creating, resetting = "-b -c --create --orphan", "-B -C --force-create"
	const tracking, plain = "-t --track", "-q --quiet -f --force -m --merge --no-track --discard-changes"
	if g.subcommand == "switch" {
		g.operands, g.paths = append(g.operands, g.paths...), nil
	}
	name, target := g.valueOf(creating+" "+resetting), g.operand(0)
	restoresFiles := len(g.paths) > 0 || len(g.operands) > 1 || target == "."
	if name == "" && (restoresFiles || wordlist.Has("HEAD @", target) || target == "" && g.hasOnly(plain)) {
		return
	}
	switch k := c.checkout(); {
	case !g.hasOnly(strings.Join([]string{creating, resetting, tracking, plain}, " ")):
		c.switchTo(k, Unknown, false)
	case name != "":
		c.createBranch(k, name, g.has(resetting))
		c.switchTo(k, branchName(name), true)
	case g.has(tracking): // origin/fix makes fix
		_, name, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(target, "refs/"), "remotes/"), "/")
		c.switchTo(k, branchName(name), true)
	case g.subcommand == "switch" || k.hasBranch(target) || branchName(target) != target:
		c.switchTo(k, k.follow(branchName(target)), true)
	case c.place.Exists == nil || !c.place.Exists(c.state.abs(target)): // it may be a branch or a file
		c.switchTo(k, target, k.repo == nil && !value.IsFileName(target))
	}
}

func (c *invocation) followBranch(g gitCommand) {
	const renaming, copying, plain = "-m -M --move", "-c -C --copy", "-f --force -q --quiet -t --track --no-track"
	const listing = "-a --all -r --remotes -v --verbose -l --list --show-current --contains --merged --no-merged --sort --format"
	g.operands = append(g.operands, g.paths...)
	last := g.operand(len(g.operands) - 1)
	switch {
	case g.has(renaming):
		c.createBranch(c.checkout(), last, g.has("-M -f --force"))
		c.switchTo(c.checkout(), branchName(last), len(g.operands) == 1)
	case g.has(copying):
		c.createBranch(c.checkout(), last, g.has("-C -f --force"))
	case g.hasOnly(plain) && last != "":
		c.createBranch(c.checkout(), g.operand(0), g.has("-f --force"))
	case !g.hasOnly(listing + " -d -D --delete"):
		c.git.rewired = c.git.rewired || c.seesRepository() // as --set-upstream-to does, in any abbreviation
	}
}

func (c *invocation) followWorktree(g gitCommand) {
	if g.operand(0) != "add" || g.operand(1) == "" {
		return
	}
	root, from := path.Clean(c.state.abs(g.operand(1))), c.checkout()
	branch := cmp.Or(g.valueOf("-b -B"), g.operand(2), path.Base(root))
	if !g.hasOnly("-b -B -f --force -q --quiet --track --no-track --lock --reason") || len(g.paths) > 0 {
		branch = Unknown
	}
	if g.has("-b -B") || g.operand(2) == "" {
		c.createBranch(from, branch, !g.has("-b"))
	}
	made := c.git.checkouts[root]
	if made == nil {
		// If git fails, a folder of that name belongs to whatever checkout lies around it.
		around := c.checkoutAt(root)
		made = c.remember(&checkout{root: root, repo: from.repo, branches: slices.Clone(c.currentBranches(around))})
		if !within(root, around.root) {
			made.branches = []string{""}
		}
	}
	made.created = append(made.created, branch)
	c.switchTo(made, from.follow(branchName(branch)), true)
}

// createBranch reports a branch as new unless it is known to exist, here or on a remote.
// Without a repository, only a command that would refuse to reuse a name counts.
func (c *invocation) createBranch(k *checkout, name string, mayReuse bool) {
	k.created = append(k.created, name)
	exists := mayReuse || c.seesRepository()
	if k.repo != nil {
		exists = k.repo.HasBranch(name) || k.repo.HasRemoteBranch(name)
	}
	if branchName(name) == name && name != Unknown && name != "" && !exists && !k.isDefault("origin", name) {
		c.emit(Part{Action: NewBranch, Args: map[string][]string{"name": {name}}})
	}
}

// hasBranch reports whether `git checkout name` is sure to mean a branch.
func (k *checkout) hasBranch(name string) bool {
	return k.repo != nil && (k.repo.HasBranch(name) || k.repo.HasRemoteBranch(name))
}

func (k *checkout) follow(branch string) string {
	if k.repo == nil {
		return branch
	}
	return k.repo.Follow(branch)
}
