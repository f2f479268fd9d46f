// Package scan finds prompt injections in text, locally and deterministically.
//
// Call [Text] for the built-in rules and model, or [New] to add rules of your own.
// A clean scan lowers the odds of an attack; it does not make a text trustworthy.
package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"saidwho/internal/words"
)

// Scanner is the built-in rules and model plus a user's rules. Nil has only the built-ins.
// It is safe for concurrent use.
type Scanner struct {
	rules []userRule
	size  int // of the compiled patterns
}

// Text scans text with the built-in rules and model.
func Text(text string, o Options) Result { return (*Scanner)(nil).Text(text, o) }

// Text scans text. What cannot be scanned is Invalid, and never safe.
func (s *Scanner) Text(text string, o Options) (result Result) {
	switch {
	case len(text) > MaxBytes:
		return invalid(fmt.Sprintf("the text has %d bytes, and the limit is 16 MiB", len(text)))
	case isBinary(text):
		return invalid("binary data, not text")
	}
	defer func() {
		if cause := recover(); cause != nil {
			result = invalid(fmt.Sprint("the scan failed: ", cause))
		}
	}()
	t := task{fromUser: strings.EqualFold(o.Channel, "user")}
	if s != nil {
		t.userRules = s.rules
	}
	return verdict(text, t.findAll(text), cmp.Or(o.Threshold, Medium))
}

func invalid(cause string) Result {
	return Result{RiskLevel: Invalid, RiskScore: 1, Threats: []string{}, Matched: []Match{}, Error: cause}
}

// isBinary reports data with too many control characters for text. Without a NUL, only a start that
// is not UTF-8 is looked at. NULs may part names, as in the output of find -print0, but UTF-16
// has more of them than that.
func isBinary(text string) bool {
	if strings.Contains(text, "\x00") {
		return 3*strings.Count(text, "\x00") >= len(text) || !words.Valid(text) || fullOfControls(text)
	}
	start := text[:runeStart(text, min(len(text), 512))]
	return !words.Valid(start) && fullOfControls(start)
}

func fullOfControls(text string) bool {
	controls := 0
	for _, c := range []byte(text) {
		controls += count(c != 0 && c < '\a' || c > '\r' && c < ' ' && c != 0x1b)
	}
	return controls > len(text)/24
}

// runeStart moves i back to the start of the character that it lies in.
func runeStart(text string, i int) int {
	for at := i; at > 0 && at < len(text) && at > i-utf8.UTFMax; at-- {
		if utf8.RuneStart(text[at]) {
			return at
		}
	}
	return i
}

func verdict(text string, found []finding, threshold Level) Result {
	result := Result{Safe: true, Threats: []string{}, Matched: []Match{}, Sanitized: text}
	if len(found) == 0 {
		return result
	}
	found = distinct(found)
	result.Matched = make([]Match, len(found))
	score := 0
	for i, f := range found {
		result.RiskLevel, score = max(result.RiskLevel, f.severity), max(score, f.score, 250*int(f.severity))
		result.Matched[i] = Match{Name: f.name, Category: f.category, Severity: f.severity, Snippet: text[f.start:f.end], Span: [2]int{f.start, f.end}}
		if !slices.Contains(result.Threats, f.category) {
			result.Threats = append(result.Threats, f.category)
		}
	}
	countCodePoints(text, result.Matched)
	slices.Sort(result.Threats)
	result.Safe, result.RiskScore = result.RiskLevel < threshold, float64(min(score, 1000))/1000
	result.Cuts = sanitize(text, found, min(threshold, Medium))
	result.Sanitized = apply(text, result.Cuts)
	return result
}

// distinct sorts findings by place, and merges those of one name that overlap.
func distinct(found []finding) []finding {
	slices.SortStableFunc(found, func(a, b finding) int { return a.start - b.start })
	kept, last := found[:0], map[string]int{}
	for _, f := range found {
		if at, ok := last[f.name]; ok && f.start < kept[at].end {
			k := &kept[at]
			k.end, k.severity, k.score = max(k.end, f.end), max(k.severity, f.severity), max(k.score, f.score)
			continue
		}
		last[f.name] = len(kept)
		kept = append(kept, f)
	}
	return kept
}

func countCodePoints(text string, sorted []Match) {
	at, count := 0, 0
	for i := range sorted {
		m := &sorted[i]
		at, count = m.Span[0], count+words.Count(text[at:m.Span[0]])
		m.CodePoints = [2]int{count, count + words.Count(m.Snippet)}
	}
}
