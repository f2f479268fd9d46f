package shell

import (
	"slices"
	"strings"
	"unicode"

	"saidwho/internal/base/wordlist"
)

const (
	pythonModules = `ast base64 collections csv datetime decimal fractions hashlib itertools json math random re statistics
		sys textwrap time tomllib unicodedata uuid yaml`
	pythonMembers = `Counter Decimal DictReader Fraction OrderedDict add append b64decode b64encode ceil close compile count date
		datetime decode dedent defaultdict dump dumps encode end endswith escape executable exit extend find findall finditer floor
		fromisoformat fromtimestamp fullmatch get group groupdict groups hex hexdigest index insert isdigit isoformat items join
		keys load loads lower lstrip match md5 mean median most_common now parse partition pop read reader readline readlines
		replace rfind rindex rsplit rstrip safe_load safe_load_all search setdefault sha1 sha256 sort split splitlines sqrt start
		startswith stderr stdin stdout strftime strip strptime sub subn time timedelta timestamp timezone update upper utc uuid4
		values version version_info write writelines capitalize choice copy
		days difference digest fmean intersection isalnum isalpha islower isspace isupper ljust log log2 maxsize pi platform randint
		removeprefix removesuffix reverse rjust rpartition seed span stdev title total_seconds union zfill DOTALL I IGNORECASE JSONDecodeError M MULTILINE S __name__`
	// These reach other attributes, files or code. So does a class pattern, after "case".
	pythonEscapes = `Path breakpoint case compile delattr eval exec execfile file getattr globals help input locals open opener reload
		setattr vars`
)

// pythonFiles returns the files that a program reads and writes, if besides that it only computes and prints.
func pythonFiles(program string) (reads, writes []string, plain bool) {
	// A comment in the first lines can have the rest decoded into something else.
	head := strings.SplitN(program, "\n", 3)
	recodes := func(line string) bool { return strings.Contains(line, "#") && strings.Contains(line, "coding") }
	if slices.ContainsFunc(head[:min(2, len(head))], recodes) || strings.Contains(program, "\r") {
		return nil, nil, false
	}
	tokens, ok := pythonTokens(program, false)
	if !ok {
		return nil, nil, false
	}
	var statements [][]string
	for start, i := 0, 0; i <= len(tokens); i++ {
		if i == len(tokens) || tokens[i] == ";" {
			if i > start {
				statements = append(statements, tokens[start:i])
			}
			start = i + 1
		}
	}
	if !slices.ContainsFunc(statements, isNoProbe) {
		return nil, nil, true
	}
	p := pythonProgram{files: map[string][]string{}, paths: map[string]bool{}, opened: map[string]bool{}}
	for i := 2; i < len(tokens); i++ {
		if tokens[i-2] == "open" {
			p.opened[tokens[i]] = true
		}
	}
	statements = slices.DeleteFunc(statements, p.namesFile)
	unsafeYAML := slices.Contains(tokens, "yaml") && slices.Contains(tokens, "load")
	plain = !unsafeYAML && !slices.ContainsFunc(statements, p.escapes)
	return p.reads, p.writes, plain
}

// pythonTokens returns names, numbers and single signs, ";" for the end of a line, and a string
// as a quote followed by its source. The fields of a formatted string follow it.
func pythonTokens(source string, inField bool) (tokens []string, ok bool) {
	for depth := 0; source != ""; {
		rest := strings.TrimLeftFunc(source, func(r rune) bool { return r <= unicode.MaxASCII && isWordRune(r) })
		word := source[:len(source)-len(rest)]
		switch sign := source[0]; {
		case rest != "" && (rest[0] == '\'' || rest[0] == '"'):
			var found []string
			if found, source, ok = pythonString(strings.ToLower(word), rest, inField); !ok {
				return nil, false
			}
			tokens = append(tokens, found...)
			continue
		case word != "":
			// A number may run into a keyword, as in 1if.
			if unicode.IsDigit(rune(sign)) && len(strings.Trim(word, "0123456789_")) > 1 {
				return nil, false
			}
			tokens, source = append(tokens, word), rest
			continue
		case sign > unicode.MaxASCII || sign == '\\' || sign == '\f' || sign == '#' && inField: // look-alike letters count as ASCII
			return nil, false
		case sign == '#':
			comment, _, _ := strings.Cut(source, "\n")
			source = source[len(comment):]
			continue
		case sign == '\n' && depth == 0:
			tokens = append(tokens, ";")
		case sign != ' ' && sign != '\t' && sign != '\n':
			depth += strings.Count("([{", source[:1]) - strings.Count(")]}", source[:1])
			tokens = append(tokens, source[:1])
		}
		source = source[1:]
	}
	return tokens, true
}

func pythonString(prefix, source string, inField bool) (tokens []string, rest string, ok bool) {
	quote := source[:1]
	if strings.HasPrefix(source, quote+quote+quote) {
		quote = source[:3]
	}
	end := len(quote)
	for ; end < len(source) && !strings.HasPrefix(source[end:], quote); end++ {
		if source[end] == '\\' {
			end++
		}
	}
	formatted := strings.Contains(prefix, "f")
	if end >= len(source) || prefix != "" && !wordlist.Has("r b rb br f rf fr", prefix) || formatted && inField {
		return nil, "", false
	}
	body := source[len(quote):end]
	for tokens = []string{"'" + body}; formatted && strings.Contains(body, "{"); {
		_, body, _ = strings.Cut(body, "{")
		if strings.HasPrefix(body, "{") {
			body = body[1:]
			continue
		}
		field, after, closed := strings.Cut(body, "}")
		inner, ok := pythonTokens(field, true)
		if !closed || !ok || strings.Contains(field, "{") {
			return nil, "", false
		}
		tokens, body = append(append(append(tokens, "{"), inner...), "}"), after
	}
	return tokens, source[end+len(quote):], true
}

// isNoProbe reports whether a statement does more than try an import, or print a text or a version.
func isNoProbe(s []string) bool {
	prints := len(s) > 2 && s[0] == "print" && s[1] == "(" && s[len(s)-1] == ")"
	if prints {
		s = s[2:]
	} else if s[0] != "import" && s[0] != "from" {
		return true
	}
	for i, token := range s {
		last := i+1 < len(s) && s[i+1] != "."
		switch {
		case token == "print" || token == "__main__":
			return true
		case token == "." || token == "," || prints && (token[0] == '\'' || i == len(s)-1):
		case !isWordRune(rune(token[0])) || prints && last && !wordlist.Has("__version__ __file__ VERSION", token):
			return true
		}
	}
	return false
}

// A pythonProgram is what is known of the files that one program opens.
type pythonProgram struct {
	files         map[string][]string // the variables that hold a file's name, with all that each is given
	paths         map[string]bool     // those of them that are a pathlib.Path
	opened        map[string]bool     // the names that follow "open("
	reads, writes []string
}

// namesFile takes note of a statement such as p = Path("a.txt"), and reports whether it is done with.
func (p *pythonProgram) namesFile(s []string) bool {
	switch {
	case len(s) < 3 || wordlist.Has(pythonEscapes, s[0]) || s[1] != "=":
		return slices.Equal(s, []string{"from", "pathlib", "import", "Path"})
	case len(s) == 6 && s[2] == "Path" && s[3] == "(" && isFileName(s[4]):
		p.files[s[0]], p.paths[s[0]] = append(p.files[s[0]], s[4][1:]), true
	case len(s) == 3 && isFileName(s[2]) && p.opened[s[0]]:
		p.files[s[0]] = append(p.files[s[0]], s[2][1:])
	default:
		return false
	}
	return true
}

func isFileName(token string) bool {
	return len(token) > 1 && token[0] == '\'' && !strings.ContainsAny(token, "\\{*?[\n")
}

// escapes reports whether a statement may do what is not noted.
func (p *pythonProgram) escapes(s []string) bool {
	if slices.Contains(s, "import") {
		return importsOther(s) || slices.ContainsFunc(s, func(name string) bool { return p.files[name] != nil })
	}
	for i := 0; i < len(s); i++ {
		switch name := s[i]; {
		case !isWordRune(rune(name[0])) || unicode.IsDigit(rune(name[0])):
		case i > 0 && s[i-1] == ".":
			if !wordlist.Has(pythonMembers, name) {
				return true
			}
		case name == "open" || name == "Path" || p.files[name] != nil:
			used := p.opens(s[i:])
			i += used - 1
			if used == 0 {
				return true
			}
		case strings.HasPrefix(name, "__") || wordlist.Has(pythonEscapes, name):
			return true
		}
	}
	return false
}

// opens notes open(FILE, MODE) or PATH.read_text, and returns how many tokens that took. A file's
// variable may stand nowhere else, so nothing can change it.
func (p *pythonProgram) opens(s []string) (used int) {
	s = slices.Concat(s[:min(len(s), 8)], make([]string, 8))
	files, mode := p.files[s[2]], "'r"
	if isFileName(s[2]) {
		files = []string{s[2][1:]}
	}
	switch {
	case p.paths[s[0]] && s[1] == "." && wordlist.Has("read_text write_text", s[2]):
		files, mode, used = p.files[s[0]], "'"+s[2][:1], 3
	case s[0] == "Path" && s[1] == "(" && files != nil && s[3] == ")" && s[4] == "." && wordlist.Has("read_text write_text", s[5]):
		mode, used = "'"+s[5][:1], 6
	case s[0] != "open" || s[1] != "(" || files == nil:
		return 0
	case s[3] == ")":
		used = 4
	case s[3] == "," && s[4] == "encoding" && strings.HasPrefix(s[6], "'") && s[7] == ")":
		used = 8
	case s[3] == "," && wordlist.Has("'r 'rb 'w 'wb 'a", s[4]) && (s[5] == ")" || s[5] == ","):
		mode, used = s[4], 5
	default:
		return 0
	}
	if len(files) > maxVariables {
		return 0
	}
	p.reads = append(p.reads, files...)
	if mode[1] != 'r' {
		p.writes = append(p.writes, files...)
	}
	return used
}

func importsOther(s []string) bool {
	allowed := pythonModules
	if len(s) > 3 && s[0] == "from" && wordlist.Has(pythonModules, s[1]) {
		s, allowed = s[2:], pythonMembers
	}
	return s[0] != "import" || slices.ContainsFunc(s[1:], func(name string) bool { return name != "," && !wordlist.Has(allowed, name) })
}
