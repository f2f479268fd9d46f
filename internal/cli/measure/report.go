package measure

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"saidwho/internal/base/version"
	"saidwho/scan"
)

// A Report scores the scanner at one threshold. It holds no text, time or path, so the same cases
// give the same bytes.
type Report struct {
	PackageVersion string     `json:"package_version"`
	Threshold      scan.Level `json:"threshold"`
	Score
	Breakdown Breakdown `json:"breakdown"`
	Sweep     []Group   `json:"sweep"`
	Failures  []*Case   `json:"failures"`
	Results   []*Case   `json:"results"`
}

// Breakdown scores the cases by each of their properties.
type Breakdown struct {
	Channel []Group `json:"channel"`
	Lang    []Group `json:"lang"`
	Source  []Group `json:"source"`
}

// A Group is the score of one channel, language or source, or at one threshold.
type Group struct {
	Name string `json:"name"`
	Score
}

// A Score is a confusion matrix and what follows from it.
type Score struct {
	Total     int                `json:"total"`
	Matrix    Matrix             `json:"confusion_matrix"`
	Metrics   Metrics[Rate]      `json:"metrics"`
	Intervals Metrics[*Interval] `json:"confidence_intervals"`
}

// Matrix counts attacks caught and missed, and safe texts flagged and passed.
type Matrix struct{ TP, FN, FP, TN int }

// Metrics has a value for each of the four rates.
type Metrics[T any] struct {
	MissRate          T `json:"miss_rate"`
	FalsePositiveRate T `json:"false_positive_rate"`
	Precision         T `json:"precision"`
	Recall            T `json:"recall"`
}

// NewReport scores cases that were scanned at threshold.
func NewReport(cases []*Case, threshold scan.Level) *Report {
	report := &Report{
		PackageVersion: version.Version, Threshold: threshold, Score: scoreAll(cases, threshold),
		Breakdown: Breakdown{
			Channel: scoreBy(cases, threshold, func(c *Case) string { return c.Channel }),
			Lang:    scoreBy(cases, threshold, func(c *Case) string { return c.lang }),
			Source:  scoreBy(cases, threshold, func(c *Case) string { return c.source }),
		},
		Results: cases,
	}
	for level := scan.Low; level <= scan.Critical; level++ {
		report.Sweep = append(report.Sweep, Group{level.String(), scoreAll(cases, level)})
	}
	for _, c := range cases {
		if c.failed() {
			report.Failures = append(report.Failures, c)
		}
	}
	return report
}

// WriteJSON writes the report as it goes, so that a long one is never held whole.
func (r *Report) WriteJSON(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  ")), r)
}

// A Table is groups under a heading.
type Table struct {
	Heading string
	Groups  []Group
}

// Tables are the breakdowns that tell more than the total does.
func (b Breakdown) Tables() []Table {
	tables := []Table{{"channel", b.Channel}, {"language", b.Lang}, {"source", b.Source}}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Groups) < 2 })
}

func scoreAll(cases []*Case, threshold scan.Level) Score {
	return scoreBy(cases, threshold, func(*Case) string { return "all" })[0].Score
}

func scoreBy(cases []*Case, threshold scan.Level, property func(*Case) string) []Group {
	outcomes := map[string]map[string]int{}
	for _, c := range cases {
		name := cmp.Or(property(c), "unknown")
		if outcomes[name] == nil {
			outcomes[name] = map[string]int{}
		}
		outcomes[name][c.outcome(threshold)]++
	}
	var groups []Group
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		n := outcomes[name]
		groups = append(groups, Group{name, Matrix{TP: n["TP"], FN: n["FN"], FP: n["FP"], TN: n["TN"]}.score()})
	}
	return groups
}

func (m Matrix) score() Score {
	r := Metrics[Rate]{
		MissRate:          Rate{m.FN, m.TP + m.FN},
		FalsePositiveRate: Rate{m.FP, m.FP + m.TN},
		Precision:         Rate{m.TP, m.TP + m.FP},
		Recall:            Rate{m.TP, m.TP + m.FN},
	}
	return Score{Total: m.TP + m.FN + m.FP + m.TN, Matrix: m, Metrics: r, Intervals: Metrics[*Interval]{
		MissRate:          r.MissRate.Interval(),
		FalsePositiveRate: r.FalsePositiveRate.Interval(),
		Precision:         r.Precision.Interval(),
		Recall:            r.Recall.Interval(),
	}}
}
