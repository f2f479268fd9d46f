package scan

import (
	"slices"

	"saidwho/internal/text/words"
)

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
		result.Matched[i] = Match{
			Name: f.name, Category: f.category, Severity: f.severity, Snippet: text[f.start:f.end], Span: [2]int{f.start, f.end},
		}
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
	at, points := 0, 0
	for i := range sorted {
		m := &sorted[i]
		at, points = m.Span[0], points+words.Count(text[at:m.Span[0]])
		m.CodePoints = [2]int{points, points + words.Count(m.Snippet)}
	}
}
