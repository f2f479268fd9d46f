package shell

import (
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
)

var (
	// What a pattern may hold besides plain letters: escapes, classes and counts.
	patternSigns = lazily(`\\\w|\[.*\]|\{.*\}`)
	patternWord  = lazily(`[\pL\pN_]{3}`)
	// A group that need not match, or a second pattern on a line of its own.
	patternSlack = lazily(`\)\\?[?*{]|\(\?|\n`)
)

// SeeksWords reports whether every match of a search pattern holds some word, so that it cannot print just any line.
func SeeksWords(pattern string) bool {
	lacksWord := func(alternative string) bool { return !patternWord().MatchString(alternative) }
	return known(pattern) && !patternSlack().MatchString(pattern) &&
		!slices.ContainsFunc(strings.Split(patternSigns().ReplaceAllString(pattern, "."), "|"), lacksWord)
}

// patterns returns what a search looks for, or nil if an option could make it print other lines.
func (c *invocation) patterns() []string {
	patterns := c.valuesOf("pattern")
	if len(c.operands) > 0 && c.entry.roleOf(0, len(c.operands)) == "pattern" {
		patterns = append(patterns, c.operands[0])
	}
	if c.vague || c.open || len(c.valuesOf("read")) > 0 || slices.ContainsFunc(c.argv[1:], inverts) {
		return nil
	}
	return patterns
}

func inverts(word string) bool {
	isShort := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
	return isShort && strings.Contains(word, "v") || strings.HasPrefix(word, "--inv")
}

// searched returns the globs, such as *.go, to which a search is limited, if no other option could add to them.
func (c *invocation) searched() []string {
	filters := c.valuesOf("filter")
	isWider := func(filter string) bool { return !isSuffixGlob(filter) }
	mayAdd := func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return !known(word) || strings.HasPrefix(name, "--") && !wordlist.Has("--include --glob --exclude-dir", name)
	}
	mayTakeOthers := len(filters) > maxRounds || slices.ContainsFunc(filters, isWider) || slices.ContainsFunc(c.argv, mayAdd)
	if c.entry.action != search || mayTakeOthers {
		return nil
	}
	return filters
}

// readPath judges a file or a folder to read.
func (c *invocation) readPath(name string, tree bool) {
	if scheme, _, ok := strings.Cut(name, "://"); ok && wordlist.Has("http https ftp", strings.ToLower(scheme)) {
		c.gather("url", name) // some programs load it
	}
	file := c.state.abs(name)
	isNarrowed := tree && c.suffixes != nil || c.sought != nil
	if !isNarrowed || name == "" || isStream(file) || !known(file) || strings.Contains(file, installed) {
		c.touch(FileRead, c.state, name, tree)
		return
	}
	part := Part{Action: FileRead, Path: file, Tree: tree, Sought: c.sought}
	if tree {
		part.Only = c.suffixes
	}
	c.emit(part)
}
