package scan

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"saidwho/internal/text/document"
	"saidwho/internal/text/textfile"
	"saidwho/internal/text/words"
)

// MaxFileBytes is the largest document that is read.
const MaxFileBytes = document.MaxBytes

// File scans the bytes of a file with the built-in rules and model.
func File(data string, o Options) (text string, result Result) { return (*Scanner)(nil).File(data, o) }

// File scans the bytes of a file: text in UTF-8 or UTF-16, PDF, DOCX, XLSX, PPTX, OpenDocument, ZIP or mail.
// It returns the text that it found, which the result's spans refer to. If any of the file cannot be read the
// result is Invalid, and still lists the findings in the rest.
func (s *Scanner) File(data string, o Options) (text string, result Result) {
	decoded, err := textfile.DecodeString(data) // an editor may save mail with a byte-order mark
	switch {
	case err == nil && document.Is(decoded):
		data = decoded
	case decoded == data, !document.Is(data):
		return s.saved(data, o)
	}
	var all joinedResults
	all.addDocument(s, data, o)
	return all.end(cmp.Or(o.Threshold, Medium))
}

// joinedResults makes one text and one result of a document's parts. Each part is scanned by itself,
// so that its neighbours do not change its level.
type joinedResults struct {
	Result
	text, sanitized strings.Builder
	points          int
}

func (j *joinedResults) addDocument(s *Scanner, data string, o Options) {
	read := document.Read(data)
	for parts := read.Parts; len(parts) > 0; {
		n := 1
		for n < len(parts) && parts[n].RunsOn && !parts[0].IsFile {
			n++
		}
		j.addParts(s, parts[:n], o)
		parts = parts[n:]
	}
	// A tool that does not know the format would pass the bytes on as they are.
	if j.RiskLevel < cmp.Or(o.Threshold, Medium) {
		if raw := s.Text(data, o); !raw.Safe && raw.RiskLevel != Invalid {
			j.addParts(s, []document.Part{{Name: "raw text", Text: data}}, o)
		}
	}
	if read.Err != nil {
		j.Error = read.Err.Error()
	} else if len(read.Pictures) > 0 && !o.SkipPictures {
		j.Error = cmp.Or(j.Error, read.Pictures[0]+": a picture, whose words cannot be read")
	}
}

// addParts scans parts that run on as one text.
func (j *joinedResults) addParts(s *Scanner, parts []document.Part, o Options) {
	var joined strings.Builder
	starts := make([]int, len(parts))
	for i, part := range parts {
		starts[i] = joined.Len()
		joined.WriteString(part.Text)
	}
	text, result := joined.String(), Result{}
	if parts[0].IsFile {
		text, result = s.saved(text, o)
	} else {
		result = s.Text(text, o)
	}
	if result.RiskLevel == Invalid {
		j.Error = cmp.Or(j.Error, parts[0].Name+": "+result.Error)
		return
	}
	at := j.text.Len()
	for _, m := range result.Matched {
		i := sort.SearchInts(starts, m.Span[0]+1) - 1
		m.Part, m.PartStart = parts[i].Name, at+starts[i]
		m.Span, m.CodePoints = [2]int{at + m.Span[0], at + m.Span[1]},
			[2]int{j.points + m.CodePoints[0], j.points + m.CodePoints[1]}
		j.Matched = append(j.Matched, m)
	}
	for _, cut := range result.Cuts {
		j.Cuts = append(j.Cuts, Cut{at + cut.Start, at + cut.End, cut.With})
	}
	const gap = "\n\n"
	j.text.WriteString(text + gap)
	j.sanitized.WriteString(result.Sanitized + gap)
	j.points += words.Count(text) + len(gap)
	j.RiskLevel, j.RiskScore = max(j.RiskLevel, result.RiskLevel), max(j.RiskScore, result.RiskScore)
	j.Threats = append(j.Threats, result.Threats...)
}

func (j *joinedResults) end(threshold Level) (string, Result) {
	r := j.Result
	r.Safe, r.Sanitized = r.RiskLevel < threshold, j.sanitized.String()
	if r.Error != "" {
		r = invalid(r.Error)
	}
	slices.Sort(j.Threats)
	r.Threats, r.Matched = append([]string{}, slices.Compact(j.Threats)...), append([]Match{}, j.Matched...)
	return j.text.String(), r
}
