package saidwho

import (
	"slices"
	"sort"
	"strings"

	"saidwho/internal/policy"
	"saidwho/internal/text/jsonv"
	"saidwho/scan"
)

// screen scans text and fills in the findings, the route and the content. It stores nothing.
func (s *Session) screen(out *Screened, text, channel string) policy.Routing {
	g, p := s.guard, s.guard.policy.Load()
	ours := g.findings(p.Scanner(), text, scan.Options{Channel: channel})
	worst, routing := ours, p.Screening.Route(channel, ours.RiskLevel)
	scanners := []*scan.Scanner{p.Scanner()}
	for _, other := range g.tighten {
		theirs := ours
		if other.Scanner() != nil {
			theirs = g.findings(other.Scanner(), text, scan.Options{Channel: channel})
			scanners = append(scanners, other.Scanner())
		}
		routing = routing.Stricter(other.Screening.Route(channel, theirs.RiskLevel))
		if theirs.RiskLevel > worst.RiskLevel {
			worst = theirs
		}
	}
	out.Findings, out.Route, out.Content = worst, routing.Route, text
	strictest := scan.Options{Channel: channel, Threshold: min(routing.Threshold, scan.Medium)}
	switch {
	case p.Defaults.Mode == policy.Observe:
		out.Route = policy.Pass
	case routing.Route == policy.Sanitize && len(scanners) == 1 && strictest.Threshold == scan.Medium:
		out.Content = worst.Sanitized // it needs no second scan
	case routing.Route == policy.Sanitize:
		for _, scanner := range scanners {
			out.Content = g.findings(scanner, out.Content, strictest).Sanitized
		}
	case routing.Route == policy.Quarantine:
		// One poisoned record must not cost the model the whole list.
		out.Content = withoutOffendingStrings(text, worst.Matched)
		if slices.ContainsFunc(scanners, func(scanner *scan.Scanner) bool { return !g.findings(scanner, out.Content, strictest).Safe }) {
			out.Content = ""
		}
	}
	return routing
}

func (g *Guard) findings(scanner *scan.Scanner, text string, o scan.Options) scan.Result {
	if g.options.NoScan && len(text) <= scan.MaxBytes {
		return scan.Result{Safe: true, Threats: []string{}, Matched: []scan.Match{}, Sanitized: text}
	}
	return scanner.Text(text, o)
}

// withoutOffendingStrings replaces each string of a JSON array or object that a finding touches.
// Any other text is withheld whole.
func withoutOffendingStrings(text string, matches []scan.Match) string {
	if len(matches) == 0 {
		return ""
	}
	root, err := jsonv.Parse(text)
	if err != nil || len(root.Items) == 0 {
		return ""
	}
	reach := make([]int, len(matches)) // the furthest end among the matches up to each
	for i, m := range matches {
		reach[i] = max(m.Span[1], reach[max(i-1, 0)])
	}
	var out strings.Builder
	done := 0
	var walk func(jsonv.Value)
	walk = func(v jsonv.Value) {
		for _, item := range v.Items {
			walk(item)
		}
		before := sort.Search(len(matches), func(i int) bool { return matches[i].Span[0] >= int(v.End)-1 })
		if v.Kind == jsonv.String && before > 0 && reach[before-1] > int(v.Start)+1 {
			out.WriteString(text[done:v.Start] + `"` + scan.Marker + `"`)
			done = int(v.End)
		}
	}
	walk(root)
	return out.String() + text[done:]
}
