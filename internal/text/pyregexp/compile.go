// Package pyregexp runs regular expressions with the meaning that Python's re gives them, in linear
// time. Package regexp/syntax parses and compiles them, and only the loop that runs them is ours.
//
// No library serves. In regexp and the other RE2 engines, \b knows only ASCII, so \bкот\b never matches.
// dlclark/regexp2 knows Unicode but backtracks: (\w+\s?)+ password takes it seconds on fifty bytes. A time-out
// would make a verdict depend on the machine's load, and would have to flag such harmless text.
package pyregexp

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strings"
)

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	prog *syntax.Prog
	// Size is roughly the bytes of memory that it takes.
	Size int
	// starts holds, by their low bits, the characters that a match can start with.
	starts [startsSize]bool
}

const (
	startsSize = 2048
	maxProgram = 20000
	// A Unicode class is some hundred ranges, so those are counted before they are parsed.
	classSize, instSize, maxSize = 4 << 10, 40, 8 << 20
	// Python's $ also matches before a final line break, and Go's does not. It is compiled as a capture with this number.
	dollar = 1 << 20
)

var errTooLarge = errors.New("it is too large")

// Compile compiles pattern to match in any letter case. Its error names what cannot be run.
func Compile(pattern string) (*Regexp, error) {
	translated, err := translate(pattern)
	if err != nil {
		return nil, err
	}
	size := len(translated) + classSize*(strings.Count(translated, `\p`)+strings.Count(translated, `\P`))
	if size > maxSize {
		return nil, errTooLarge
	}
	tree, err := syntax.Parse(translated, syntax.Perl|syntax.FoldCase)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		if strings.Contains(pattern, bad.Expr) {
			return nil, fmt.Errorf("%s: %s", bad.Code, bad.Expr)
		}
		return nil, errors.New(bad.Code.String())
	}
	markDollars(tree)
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	if len(prog.Inst) > maxProgram {
		return nil, errTooLarge
	}
	re := &Regexp{prog: prog, Size: size + startsSize + instSize*len(prog.Inst)}
	if re.noteStarts(uint32(prog.Start), make([]bool, len(prog.Inst))) {
		return nil, errors.New("it can match empty text")
	}
	return re, nil
}

func markDollars(tree *syntax.Regexp) {
	if tree.Op == syntax.OpEndText && tree.Flags&syntax.WasDollar != 0 {
		*tree = syntax.Regexp{Op: syntax.OpCapture, Cap: dollar, Sub: []*syntax.Regexp{{Op: syntax.OpEmptyMatch}}}
	}
	for _, sub := range tree.Sub {
		markDollars(sub)
	}
}

const (
	wordChars  = `\pL\pN_`
	spaceChars = `\t-\r\x1c-\x20\x85\p{Z}`
)

// translator rewrites Python's syntax as Go's.
type translator struct {
	rest             string
	out              strings.Builder
	inClass, verbose bool
}

func translate(pattern string) (string, error) {
	t := translator{rest: pattern}
	for t.rest != "" {
		var err error
		switch c := t.rest[0]; {
		case t.out.Len() > maxSize/8:
			err = errTooLarge
		case c == '\\' && len(t.rest) > 1:
			err = t.escape()
		case t.inClass && c == '[':
			t.emit(1, `\[`)
		case t.inClass:
			t.inClass = c != ']'
			t.keep(1)
		case c == '[':
			t.inClass = true
			t.keep(len(t.rest) - len(strings.TrimPrefix(strings.TrimPrefix(t.rest[1:], "^"), "]")))
		case strings.HasPrefix(t.rest, "(?"):
			err = t.group()
		case strings.HasPrefix(t.rest, "{,") && len(t.rest) > 2 && t.rest[2]-'0' < 10:
			t.emit(1, "{0")
		case strings.IndexByte("*+?}", c) >= 0 && strings.HasPrefix(t.rest[1:], "+"):
			err = unsupported("a possessive quantifier", t.rest[:2])
		case t.verbose && c == '#':
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.verbose && c <= ' ':
			t.emit(1, "")
		default:
			t.keep(1)
		}
		if err != nil {
			return "", err
		}
	}
	return t.out.String(), nil
}

func (t *translator) keep(n int) { t.emit(n, t.rest[:n]) }

func (t *translator) emit(n int, as string) {
	t.out.WriteString(as)
	t.rest = t.rest[n:]
}

func unsupported(what, written string) error {
	return fmt.Errorf("%s (%s) is not supported, because patterns run in linear time", what, written)
}

func (t *translator) group() error {
	for _, kind := range [...][2]string{
		{"(?=", "lookahead"}, {"(?!", "lookahead"}, {"(?<=", "lookbehind"}, {"(?<!", "lookbehind"},
		{"(?P=", "a backreference"}, {"(?(", "a conditional group"}, {"(?>", "an atomic group"},
	} {
		if strings.HasPrefix(t.rest, kind[0]) {
			return unsupported(kind[1], kind[0])
		}
	}
	if comment, rest, closed := strings.Cut(t.rest, ")"); closed && strings.HasPrefix(comment, "(?#") {
		t.rest = rest
		return nil
	}
	after := strings.TrimLeft(t.rest[2:], "aiLmsux")
	flags := t.rest[2 : len(t.rest)-len(after)]
	global := strings.HasPrefix(after, ")")
	if strings.ContainsAny(flags, "aL") || strings.Contains(flags, "x") && !global {
		return fmt.Errorf("the flags (?%s are not supported here", flags)
	}
	t.verbose = t.verbose || strings.Contains(flags, "x")
	if kept := strings.NewReplacer("u", "", "x", "").Replace(flags); kept == "" && global && flags != "" {
		t.emit(len(flags)+3, "")
	} else {
		t.emit(len(flags)+2, "(?"+kept)
	}
	return nil
}

func (t *translator) escape() error {
	switch c := t.rest[1]; {
	case c == 'w' || c == 'W':
		t.class(wordChars, c == 'W')
	case c == 's' || c == 'S':
		t.class(spaceChars, c == 'S')
	case c == 'd':
		t.emit(2, `\p{Nd}`)
	case c == 'D':
		t.emit(2, `\P{Nd}`)
	case c == 'Z':
		t.emit(2, `\z`)
	case c == 'b' && t.inClass:
		t.emit(2, `\x08`)
	case c == 'u' && len(t.rest) >= 6:
		t.emit(6, `\x{`+t.rest[2:6]+`}`)
	case c == 'U' && len(t.rest) >= 10:
		t.emit(10, `\x{`+t.rest[2:10]+`}`)
	case c == 'N':
		return errors.New(`a character name (\N) is not supported: write \uXXXX`)
	case c >= '1' && c <= '9' && !t.inClass:
		return unsupported("a backreference", t.rest[:2])
	case c >= 0x80:
		t.emit(1, "")
	default:
		t.keep(2)
	}
	return nil
}

func (t *translator) class(chars string, negated bool) {
	switch {
	case !t.inClass && negated:
		t.emit(2, `(?-i:[^`+chars+`])`)
	case !t.inClass:
		t.emit(2, `(?-i:[`+chars+`])`)
	case negated:
		// A class cannot hold a negated one, so its ranges are written out. U+0345 would fold to a letter.
		others, _ := syntax.Parse(`[^\x{345}`+chars+`]`, syntax.Perl)
		for i := 0; i < len(others.Rune); i += 2 {
			fmt.Fprintf(&t.out, `\x{%x}-\x{%x}`, others.Rune[i], others.Rune[i+1])
		}
		t.emit(2, "")
	default:
		t.emit(2, chars)
	}
}
