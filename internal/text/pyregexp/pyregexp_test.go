package pyregexp

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestMatchesAsPythonDoes(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{`\bкот\b`, "Кот, котёл, скот, КОТ", "Кот|КОТ"},
		{`\w+`, "ёж_1 naïve-語", "ёж_1|naïve|語"},
		{`[^\W\d_]+`, "ab1_яι", "ab|яι"},
		{`\Bт`, "т кот", "т"},
		{`a\sb\d`, "a\u00a0b٣", "a\u00a0b٣"},
		{`end$`, "end end\n", "end"},
		{`end\Z`, "end\n", ""},
		{`(?m)^a$`, "a\nba\na", "a|a"},
		{`(?-i:A)b`, "ab AB", "AB"},
		{`(?x) a \  b # comment`, "a b", "a b"},
		{`(?u)ba{,2}(?#note)`, "baaa", "baa"},
		{`\u0416[][]`, "ж[", "ж["},
		{`a|ab`, "ab", "a"},
		{`(?s)<.+?>`, "<a\n><b>", "<a\n>|<b>"},
	} {
		re, err := Compile(c.pattern)
		if err != nil {
			t.Fatalf("%s: %v", c.pattern, err)
		}
		var got []string
		for _, span := range re.FindAll(c.text) {
			got = append(got, c.text[span[0]:span[1]])
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s found %q", c.pattern, got)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for pattern, want := range map[string]string{
		`a(?!b)`: "lookahead", `(?<=a)b`: "lookbehind", `(a)\1`: "backreference", `a++`: "possessive",
		`(?>a)`: "atomic", `a*`: "empty", `(?a)\w`: "flags", `a{2000}`: "repeat count",
	} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func TestRereadingIsBounded(t *testing.T) {
	re, _ := Compile(`a*b|a`)
	text := strings.Repeat("a", 50000)
	if spans := re.FindAll(text); len(spans) > 20 || spans[len(spans)-1][1] != len(text) {
		t.Errorf("%d matches", len(spans))
	}
}

// On ASCII, and without the escapes that differ, the matches are those of package regexp.
func FuzzAgainstRegexp(f *testing.F) {
	f.Add(`\b(a|bc)+?d{1,2}\w`, "xad abcddd bcd_")
	f.Add(`^[a-c]*x|\By.`, "abx yy1")
	plain := regexp.MustCompile(`^([a-z0-9 ()|*+?.^]|\\[bBw]|\[a-c\]|\{1,2\})*$`)
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := Compile(pattern)
		reference, referenceErr := regexp.Compile("(?i)" + pattern)
		if err != nil || referenceErr != nil || !plain.MatchString(pattern) || len(text) > 200 || strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f }) {
			return
		}
		if got, want := re.FindAll(text), reference.FindAllStringIndex(text, -1); !slices.EqualFunc(got, want, func(a [2]int, b []int) bool { return a == [2]int(b) }) {
			t.Errorf("%s in %q: %v, want %v", pattern, text, got, want)
		}
	})
}
