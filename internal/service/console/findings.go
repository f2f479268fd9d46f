package console

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"saidwho/scan"
)

// findings is a scanned text.
type findings struct {
	scan.Result
	Text template.HTML
	// Listed are the first findings, and Unlisted how many more are only highlighted.
	Listed   []scan.Match
	Unlisted int
}

func viewFindings(text string, result scan.Result) *findings {
	listed := result.Matched[:min(len(result.Matched), pageSize)]
	return &findings{result, highlight(text, result.Matched), listed, len(result.Matched) - len(listed)}
}

// IsLong reports whether the first finding may be off the screen.
func (f *findings) IsLong() bool {
	return len(f.Matched) > 0 && (len(f.Text) > 1500 || strings.Count(string(f.Text), "\n") > 15)
}

// gravest is the finding that stands for a text in a list.
func gravest(matches []scan.Match) scan.Match {
	return slices.MaxFunc(matches, func(a, b scan.Match) int { return cmp.Compare(a.Severity, b.Severity) })
}
