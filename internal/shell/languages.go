package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"saidwho/internal/base/wordlist"
)

// selfContained reports whether a program in one of the small languages only reads its input
// and prints.
func selfContained(language role, program string) bool {
	switch language {
	case "sed":
		return afterPlainSed(program) == ""
	case "awk":
		return plainAwk(program)
	case "debugger":
		return plainDebugger(program)
	case "yq":
		return !slices.ContainsFunc(wordsOf(program), func(word string) bool {
			return wordlist.Has("load load_str strload eval system", word) || strings.HasPrefix(word, "load_")
		})
	case "select":
		return plainSelect(program)
	}
	return plainSQL(program)
}

// plainDebugger accepts a command that steps or looks. Arguments for "run" would not be judged.
func plainDebugger(command string) bool {
	verb, _, _ := strings.Cut(command, " ")
	looks := wordlist.Has("bt backtrace where b break c continue n next s step p print frame up down info list q quit", verb)
	isBare := slices.Contains([]string{"run", "r", "thread apply all bt"}, command)
	return isBare || looks && !strings.ContainsAny(command, "\n(`$<>|;&!")
}

// afterPlainSed returns a script from its first command that touches a file, runs a program or is not understood.
func afterPlainSed(script string) string {
	for ok := true; script != ""; {
		command, rest := script[0], script[1:]
		switch {
		case strings.IndexByte(" \t\n;{}!,$~+0123456789IMpPdDnNgGhHxlqQz=", command) >= 0:
		case command == '/':
			rest, ok = afterDelimiter(rest, '/', true)
		case command == '\\' && rest != "":
			rest, ok = afterDelimiter(rest[1:], rest[0], true)
		case (command == 's' || command == 'y') && rest != "":
			delimiter := rest[0]
			if rest, ok = afterDelimiter(rest[1:], delimiter, command == 's'); ok {
				rest, ok = afterDelimiter(rest, delimiter, false)
			}
			rest = strings.TrimLeft(rest, "gpiImM0123456789")
		case command == 'a' || command == 'i' || command == 'c':
			rest = afterText(rest)
		case command == '#':
			_, rest, _ = strings.Cut(rest, "\n")
		case strings.IndexByte(":btT", command) >= 0:
			rest = strings.TrimLeftFunc(strings.TrimLeft(rest, " "), isWordRune)
		default:
			ok = false
		}
		if !ok {
			return script
		}
		script = rest
	}
	return ""
}

// afterDelimiter skips to the end of a pattern or replacement.
func afterDelimiter(text string, delimiter byte, pattern bool) (string, bool) {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == delimiter:
			return text[i+1:], true
		case text[i] == '\\':
			i++
		case text[i] == '[' && pattern:
			i += bracketLength(text[i:]) - 1
		}
	}
	return "", false
}

// bracketLength measures a bracket expression, in which a delimiter is plain.
func bracketLength(text string) int {
	i := len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[1:], "^"), "]"))
	for ; i < len(text) && text[i] != ']'; i++ {
		if text[i] == '[' && i+1 < len(text) && strings.IndexByte(":.=", text[i+1]) >= 0 {
			end := strings.Index(text[i+2:], text[i+1:i+2]+"]")
			if end < 0 {
				return len(text)
			}
			i += end + 3
		}
	}
	return i + 1
}

// afterText skips the text of a, i or c, which ends at an unescaped newline.
func afterText(text string) string {
	rest, _ := afterDelimiter(text, '\n', false)
	return rest
}

// plainAwk refuses anything that could be a pipe, a redirection or a call out.
// It does not tell strings from code, so it errs towards refusing.
func plainAwk(program string) bool {
	for _, word := range []string{"system", "getline", "ENVIRON", "ARGV", "SYMTAB", "@", "\\\n"} {
		if strings.Contains(program, word) {
			return false
		}
	}
	// Only a print statement can redirect, and only after its keyword.
	_, printed, _ := strings.Cut(program, "print")
	if !strings.Contains(printed, "/") { // without a regexp, quotes are certain
		printed = withoutStrings(printed, strings.Count(program[:len(program)-len(printed)], `"`) > 0)
	}
	if !strings.ContainsAny(printed, `"/#`) { // then so is the end of each statement
		statements := strings.Split(printed, "print")
		for i, statement := range statements {
			statements[i] = statement[:strings.IndexAny(statement+";", ";}")]
		}
		printed = strings.Join(statements, ";")
	}
	return !strings.ContainsAny(strings.NewReplacer(">=", "", "||", "").Replace(printed), ">|")
}

func withoutStrings(code string, doubtful bool) string {
	if doubtful || strings.Contains(code, "#") {
		return code
	}
	var out strings.Builder
	for {
		before, rest, quoted := strings.Cut(code, `"`)
		out.WriteString(before + " ")
		if !quoted {
			return out.String()
		}
		if code, quoted = afterDelimiter(rest, '"', false); !quoted {
			return out.String() + rest
		}
	}
}

// plainSQL accepts SQLite queries and the dot commands that only describe.
func plainSQL(program string) bool {
	describing := []string{".tables", ".schema", ".indexes", ".headers", ".mode", ".dump", ".databases", ".width"}
	for line := range strings.Lines(program) {
		if words := strings.Fields(line); len(words) > 0 && words[0][0] == '.' && !slices.Contains(describing, words[0]) {
			return false
		}
	}
	changing := strings.Fields(`insert update delete drop create alter attach vacuum reindex into
		writefile readfile fsdir edit load_extension zipfile`)
	words := wordsOf(strings.ToLower(program))
	for i, word := range words {
		if word == "pragma" && (i+1 == len(words) || words[i+1] != "table_info") {
			return false
		}
	}
	return !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(changing, word) })
}

// plainFlags accepts options for a compiler or runtime unless they name other
// code to load or a place to reach.
func plainFlags(flags string) bool {
	loading := strings.Fields(`exec wrapper extld linker link-arg agent plugin require import loader inspect eval
		onerror onoutofmemory proxy overlay vettool pastebin :// ` + Unknown)
	lower := strings.ToLower(flags)
	loadsOrWrites := func(flag string) bool { return wordlist.Has("-r -e -p", flag) || strings.HasPrefix(flag, "-o") }
	short := slices.ContainsFunc(strings.Fields(flags), loadsOrWrites)
	return !short && !slices.ContainsFunc(loading, func(word string) bool { return strings.Contains(lower, word) })
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// plainSelect accepts statements for a database server that only look, and call no function
// but the usual ones.
func plainSelect(program string) bool {
	if command, ok := strings.CutPrefix(strings.TrimSpace(program), `\`); ok {
		name, _, _ := strings.Cut(command, " ")
		return !strings.ContainsAny(command, "\\`\n;") && wordlist.Has("d d+ dt dt+ di dn du dv df dx l", name)
	}
	program = strings.ToLower(program)
	mayHideText := strings.ContainsAny(program, "\\#\r") || strings.Contains(program, "/*") || strings.Contains(program, "--")
	if mayHideText || !plainSQL(program) {
		return false
	}
	// A client takes some words at the start of a line as commands of its own.
	for statement := range strings.SplitSeq(program, ";") {
		words := wordsOf(statement)
		if len(words) > 0 && !wordlist.Has("select show describe explain", words[0]) || slices.Contains(words, "system") {
			return false
		}
	}
	calls := strings.Split(program, "(")
	return !slices.ContainsFunc(calls[:len(calls)-1], func(before string) bool {
		before = strings.TrimSpace(before)
		name := before[len(strings.TrimRightFunc(before, isWordRune)):]
		return !wordlist.Has(`count sum min max avg round length lower upper coalesce now version date date_trunc to_char
			left substring trim cast nullif abs string_agg array_agg filter over as select not in exists from join
			where and or on`, name)
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
