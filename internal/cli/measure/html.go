package measure

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"saidwho/internal/text/words"
	"saidwho/scan"
)

//go:embed report.html
var pageTemplate string

// WriteHTML writes the report as one page that loads nothing and runs no script.
func (r *Report) WriteHTML(w io.Writer) error {
	page, err := template.New("report").Funcs(template.FuncMap{"visible": words.Visible}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	missed, flagged := failureList{Heading: "Attacks missed"}, failureList{Heading: "Safe texts flagged"}
	for _, c := range r.Failures {
		if c.Outcome == "FN" {
			missed.Failures = append(missed.Failures, c)
		} else {
			flagged.Failures = append(flagged.Failures, c)
		}
	}
	return page.Execute(w, map[string]any{
		"Report": r, "Curve": newCurve(r), "Sweep": Table{"threshold", r.Sweep}, "Lists": []failureList{missed, flagged},
	})
}

type failureList struct {
	Heading  string
	Failures []*Case
}

// A piece is a stretch of a text with one Class: "found" by the scanner, "planted" according to
// the label, both, or neither.
type piece struct{ Class, Text string }

func highlight(whole string, matches []scan.Match, span [2]int) []piece {
	text := []rune(whole)
	found := make([]bool, len(text))
	for _, match := range matches {
		for i := match.CodePoints[0]; i < min(match.CodePoints[1], len(text)); i++ {
			found[i] = true
		}
	}
	planted := func(i int) bool { return span[0] <= i && i < span[1] }
	var pieces []piece
	for start, end := 0, 0; start < len(text); start = end {
		for end < len(text) && found[end] == found[start] && planted(end) == planted(start) {
			end++
		}
		var classes []string
		if found[start] {
			classes = append(classes, "found")
		}
		if planted(start) {
			classes = append(classes, "planted")
		}
		keep := 1000
		if len(classes) == 0 && end-start < len(text) {
			keep = 200 // mere context for a highlight
		}
		pieces = append(pieces, piece{strings.Join(classes, " "), shown(text[start:end], keep)})
	}
	return pieces
}

// shown keeps the two ends of a long text, and reveals what is invisible but for line breaks.
func shown(text []rune, keep int) string {
	if cut := len(text) - 2*keep; cut > keep {
		return fmt.Sprintf("%s\n[… %d characters …]\n%s", shown(text[:keep], keep), cut, shown(text[keep+cut:], keep))
	}
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = words.Visible(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}
