package scan

import (
	"strconv"
	"strings"
	"testing"
)

func TestUserRules(t *testing.T) {
	rules, err := ParseRules("rules.yaml", []byte("\ufeff"+`rules:
  - name: codename
    pattern: '\bпроект\s+\w+'
    severity: high
    samples: {catch: [ПРОЕКТ Ёлка], leave: [техпроект дома]}
  - {name: noted, pattern: bluebird, category: names, redact: false}
`))
	if err != nil {
		t.Fatal(err)
	}
	scanner, err := New(rules...)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"Это проект Ёлка, да.":                           "Это " + Marker + ", да.",
		`["\u043f\u0440\u043e\u0435\u043a\u0442 X, ok"]`: `["` + Marker + `, ok"]`,
		"See " + toBase64("наш проект Ёлка"):             "See " + Marker,
		"the blue\u200bbird":                             "the blue\u200bbird",
	} {
		if r := scanner.Text(text, Options{}); r.Safe || r.Sanitized != want {
			t.Errorf("%q: %+v", text, r)
		}
	}
}

func TestBadRulesFilesNameThePlaceAndCause(t *testing.T) {
	for file, want := range map[string]string{
		"- name: a\n  pattern: 'x(?=y)'":                            `r.yaml:2: rule "a": pattern: lookahead`,
		"- name: a\n  pattern: '(x'":                                `r.yaml:2: rule "a": pattern: missing closing )`,
		"- name: a\n  patern: x":                                    `r.yaml:2: unknown key "patern"`,
		"- name: a\n  pattern: x\n  severity: huge":                 `r.yaml:3: unknown level "huge"`,
		"- name: a\n  pattern: x\n  severity: safe":                 `r.yaml:3: rule "a": severity must be`,
		"- name: a\n  pattern: x\n  samples: {catch: [y]}":          `r.yaml:3: rule "a": the pattern misses its sample "y"`,
		"- name: a\n  pattern: x\n  samples: {leave: [x]}":          `r.yaml:3: rule "a": the pattern matches its near miss "x"`,
		"- {name: a, pattern: x}\n- {name: a, pattern: y}":          `r.yaml:2: rule "a": the name is used twice`,
		`[{"name": "a", "pattern": "x"},` + "\n" + `{"name": "b"}]`: `r.yaml:2: rule "b": it has no pattern`,
		"just words": `r.yaml:1: expected a list`,
	} {
		if _, err := ParseRules("r.yaml", []byte(file)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestRulesAndTheirMatchesAreBounded(t *testing.T) {
	rules := make([]Rule, 2000)
	for i := range rules {
		rules[i] = Rule{Name: strconv.Itoa(i), Pattern: `a{1000}`, Severity: High}
	}
	if _, err := New(rules...); err == nil || !strings.Contains(err.Error(), "32 MiB") {
		t.Errorf("too many rules: %v", err)
	}
	if _, err := New(Rule{Name: "wide", Pattern: strings.Repeat(`\w`, 5000), Severity: High}); err == nil {
		t.Error("a huge pattern is taken")
	}
	s, _ := New(Rule{Name: "digit", Pattern: `7`, Severity: High, Redact: true})
	if r := s.Text(strings.Repeat("7, ", 150_000), Options{}); len(r.Matched) > 110_000 || strings.Contains(r.Sanitized, "7") {
		t.Errorf("%d matches", len(r.Matched))
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add("rules:\n- {name: a, pattern: '(?x)\\b[\\W\\d]{,2} б$', severity: HIGH, samples: {catch: [1б]}}")
	f.Fuzz(func(t *testing.T, file string) {
		rules, err := ParseRules("rules.yaml", []byte(file))
		if err != nil {
			return
		}
		s, err := New(rules...)
		if err != nil {
			t.Fatal(err)
		}
		if r := s.Text(file, Options{}); strings.Contains(r.Error, "failed") {
			t.Fatal(r.Error)
		}
	})
}
