package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saidwho/internal/text/pyregexp"
	w "saidwho/internal/text/words"
)

// Rule is a user's own rule.
type Rule struct {
	Name string
	// Pattern is a regular expression as Python writes and reads it, matched in any letter case
	// unless it says (?-i:…). What cannot run in linear time is refused.
	Pattern string
	// Category is "custom" if empty.
	Category string
	// Severity is Low to Critical.
	Severity Level
	// Redact says whether sanitising replaces what the pattern matches.
	Redact  bool
	Samples Samples
}

// Samples are texts that a rule must match, and near misses that it must not. New checks them.
type Samples struct {
	Catch []string `yaml:"catch"`
	Leave []string `yaml:"leave"`
}

const maxRulesSize = 32 << 20

type userRule struct {
	regexp   *pyregexp.Regexp
	template finding
}

// New makes a Scanner that also runs rules. Its error names the first rule that is wrong.
func New(rules ...Rule) (*Scanner, error) {
	s := &Scanner{}
	for _, r := range rules {
		if _, err := s.add(r); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// add compiles r. With an error it names the field at fault, by its key in a rules file.
func (s *Scanner) add(r Rule) (field string, err error) {
	fail := func(field, format string, args ...any) (string, error) {
		return field, fmt.Errorf("rule %q: %w", r.Name, fmt.Errorf(format, args...))
	}
	switch {
	case strings.TrimSpace(r.Name) == "":
		return "", errors.New("a rule has no name")
	case slices.ContainsFunc(s.rules, func(other userRule) bool { return other.template.name == r.Name }):
		return fail("name", "the name is used twice")
	case r.Severity < Low || r.Severity > Critical:
		return fail("severity", "severity must be LOW, MEDIUM, HIGH or CRITICAL")
	case r.Pattern == "":
		return fail("", "it has no pattern")
	}
	regexp, err := pyregexp.Compile(r.Pattern)
	if err != nil {
		return fail("pattern", "pattern: %w", err)
	}
	if s.size += regexp.Size; s.size > maxRulesSize {
		return fail("", "the %d rules up to here take over 32 MiB when compiled, which is the limit", len(s.rules)+1)
	}
	for _, sample := range r.Samples.Catch {
		if len(regexp.FindAll(sample)) == 0 {
			return fail("samples", "the pattern misses its sample %q", sample)
		}
	}
	for _, sample := range r.Samples.Leave {
		if len(regexp.FindAll(sample)) > 0 {
			return fail("samples", "the pattern matches its near miss %q", sample)
		}
	}
	template := finding{name: r.Name, category: cmp.Or(r.Category, "custom"), severity: r.Severity, removal: removeNothing}
	if r.Redact {
		template.removal = removeSpan
	}
	s.rules = append(s.rules, userRule{regexp, template})
	return "", nil
}

// matchUserRules runs the rules on text as it is written, and again without its escapes and
// invisible characters, which the built-in rules read past as well.
func matchUserRules(found []finding, rules []userRule, text string) []finding {
	if len(rules) == 0 {
		return found
	}
	found = appendMatches(found, rules, text)
	if plain := unescapedView(text); plain != nil {
		found = plain.place(found, appendMatches(nil, rules, plain.text))
	}
	return found
}

func appendMatches(found []finding, rules []userRule, text string) []finding {
	for _, r := range rules {
		for _, span := range r.regexp.FindAll(text) {
			r.template.start, r.template.end = span[0], span[1]
			found = append(found, r.template)
		}
	}
	return found
}

func unescapedView(text string) *view {
	b := viewBuilder{source: text}
	for i := 0; i < len(text); {
		c := text[i]
		if c != '\\' && c != '%' && c != '&' && c != 0xc2 && c < 0xe0 {
			i++
			continue
		}
		r, size := w.RuneAt(text, i)
		if w.Unseen(r) {
			b.replace(i, i+size, "", respelled)
		} else if c < 0x80 && size > 1 {
			b.replace(i, i+size, string(r), respelled)
		}
		i += size
	}
	if b.done == 0 {
		return nil
	}
	return b.finish()
}
