package scan

import (
	"fmt"
	"slices"

	"saidwho/internal/text/adapt"
	"saidwho/internal/text/textfile"
	"saidwho/internal/text/yamlfile"
)

// WithModel returns a Scanner that has s's rules and is adapted by a file that saidwho train wrote.
// The name is for errors.
func (s *Scanner) WithModel(name string, data []byte) (*Scanner, error) {
	model, err := adapt.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	adapted := Scanner{}
	if s != nil {
		adapted = *s
	}
	adapted.adapted = model
	return &adapted, nil
}

// WithModelFile is WithModel for a path.
func (s *Scanner) WithModelFile(path string) (*Scanner, error) {
	data, err := textfile.ReadFile(path, yamlfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	return s.WithModel(path, data)
}

// adapt lowers and adds findings. A user's own rules keep their level.
func (s *Scanner) adapt(text string, found []finding, fromUser bool) []finding {
	found = distinct(found)
	var spans []adapt.Span
	for i, f := range found {
		if f.removal == removeAll || slices.ContainsFunc(s.rules, func(r userRule) bool { return r.template.name == f.name }) {
			continue
		}
		span := adapt.Span{Start: f.start, End: f.end, Level: int(f.severity)}
		if spans = append(spans, span); s.adapted.Lowers(text, span) {
			found[i].severity, found[i].score = Low, 0
		}
	}
	standing := stretches(found, Medium)
	for _, passage := range s.adapted.Raised(text, spans) {
		// A whole passage is too coarse to withhold a text for, so it is never more than Medium.
		f := finding{
			name: "adapted", category: modelCategory(fromUser), severity: Medium, start: passage.Start, end: passage.End,
			score: 250*int(Medium) + min(249, int(50*passage.Score)),
		}
		if !overlaps(standing, f) {
			found = append(found, f)
		}
	}
	return found
}
