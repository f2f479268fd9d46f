package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"saidwho/internal/base/wordlist"
)

// Inline code passes only in a small part of each language, which can do nothing but compute,
// print and use files that it names.

// quotedName is a file name in quotes, with nothing in it that could be code.
const quotedName = `(?:'([\w./@ -]+)'|"([\w./@ -]+)")`

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	modulePath   = lazily(`^\s*import [\w.]+ *[;\n]\s*print\([\w.]+\.__file__\)\s*$`)
	nodeRead     = lazily(`\b(?:fs|require\(['"](?:node:)?fs['"]\))\.readFileSync\(` + quotedName + `, *['"]utf-?8['"]\)|\brequire\((?:'([\w./@ -]+\.json)'|"([\w./@ -]+\.json)")\)`)
	nodeValues   = lazily(`^(?:opened|null|process\.version|\d+|'[\w .:-]*'|"[\w .:-]*"|\.[a-zA-Z]\w*|\[(?:\d+|'[\w @/.:-]*')\]|[ ,;)\n])*$`)
	nodeConstant = lazily(`(^|;)\s*const +(?:fs *= *require\(['"](?:node:)?fs['"]\) *;\s*const +)?([a-z]\w*) *= *|^const fs *= *require\(['"](?:node:)?fs['"]\)`)
	nodeName     = lazily(`\w+`)
	nodeCall     = lazily(`(^|[(,;]\s*)(?:(?:console\.log|JSON\.parse|JSON\.stringify|Object\.keys)\( *)+`)
)

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
}

// inline judges a program in Python or JavaScript.
func (c *invocation) inline(language role, program string) {
	files := pythonFiles
	if language == "javascript" {
		files = javaScriptFiles
	}
	reads, writes, plain := files(program)
	if !known(program) || !plain {
		c.use("code", program)
		return
	}
	c.touch(CodeRun, c.state, ".", false) // an import looks here first
	if strings.Contains(program, ".__file__") && modulePath().MatchString(program) {
		c.stdout = installed + "/module.py"
	}
	for _, file := range reads {
		c.use("read", file)
	}
	for _, file := range writes {
		c.touch(FileWrite, c.state, file, false)
		c.written[path.Clean(c.state.abs(file))] = Unknown
	}
}

// javaScriptFiles accepts printing the properties of what was read. It may name nothing else, as
// even JSON.parse would call a function that it is given.
func javaScriptFiles(program string) (reads, _ []string, plain bool) {
	for _, match := range nodeRead().FindAllStringSubmatch(program, -1) {
		reads = append(reads, strings.Join(match[1:], ""))
	}
	if slices.ContainsFunc(wordsOf(program), func(word string) bool { return wordlist.Has("constructor prototype caller arguments", word) }) {
		return nil, nil, false
	}
	program = strings.TrimSpace(nodeRead().ReplaceAllString(program, "opened"))
	constants := map[string]bool{}
	for _, match := range nodeConstant().FindAllStringSubmatch(program, -1) {
		constants[match[2]] = true
	}
	program = nodeCall().ReplaceAllString(nodeConstant().ReplaceAllString(program, "$1"), "$1")
	program = nodeName().ReplaceAllStringFunc(program, func(name string) string {
		if constants[name] {
			return "opened"
		}
		return name
	})
	return reads, nil, nodeValues().MatchString(program)
}

// plainPerl accepts substitutions that interpolate nothing but their own groups.
func plainPerl(program string) bool {
	for program = strings.TrimSpace(program); program != ""; program = strings.TrimLeft(program, "; \n") {
		if len(program) < 2 || program[0] != 's' || !strings.Contains("/|#!", program[1:2]) {
			return false
		}
		delimiter, rest := program[1], program[2:]
		for _, pattern := range []bool{true, false} {
			after, closed := afterDelimiter(rest, delimiter, false)
			if !closed || !inertPerl(rest[:len(rest)-len(after)-1], pattern) {
				return false
			}
			rest = after
		}
		program = strings.TrimLeft(rest, "gims")
		if program != "" && program[0] != ';' {
			return false
		}
	}
	return true
}

func inertPerl(text string, pattern bool) bool {
	lastSubscript := strings.LastIndexAny(text, "[{") // one may hold code
	for i := 0; i < len(text); i++ {
		switch rest := text[i+1:]; text[i] {
		case '\\':
			i++
			if strings.HasPrefix(rest, "c") {
				return false
			}
		case '@':
			return false
		case '(':
			if strings.HasPrefix(rest, "?{") || strings.HasPrefix(rest, "??") || strings.HasPrefix(rest, "*") {
				return false
			}
		case '$':
			isGroup := rest != "" && '0' <= rest[0] && rest[0] <= '9' && lastSubscript < i
			if isAnchor := pattern && rest == ""; !isGroup && !isAnchor {
				return false
			}
		}
	}
	return true
}

// plainSelect accepts statements for a database server that only look, and call no function
// but the usual ones.
func plainSelect(program string) bool {
	if command, ok := strings.CutPrefix(strings.TrimSpace(program), `\`); ok {
		name, _, _ := strings.Cut(command, " ")
		return !strings.ContainsAny(command, "\\`\n;") && wordlist.Has("d d+ dt dt+ di dn du dv df dx l", name)
	}
	program = strings.ToLower(program)
	if strings.ContainsAny(program, "\\#\r") || strings.Contains(program, "/*") || strings.Contains(program, "--") || !plainSQL(program) {
		return false
	}
	// A client takes some words at the start of a line as commands of its own.
	for statement := range strings.SplitSeq(program, ";") {
		if words := wordsOf(statement); len(words) > 0 && !wordlist.Has("select show describe explain", words[0]) || slices.Contains(words, "system") {
			return false
		}
	}
	calls := strings.Split(program, "(")
	return !slices.ContainsFunc(calls[:len(calls)-1], func(before string) bool {
		before = strings.TrimSpace(before)
		name := before[len(strings.TrimRightFunc(before, isWordRune)):]
		return !wordlist.Has("count sum min max avg round length lower upper coalesce now version date date_trunc to_char left substring trim cast nullif abs string_agg array_agg filter over as select not in exists from join where and or on", name)
	})
}
