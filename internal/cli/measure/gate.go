package measure

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"saidwho/scan"

	"saidwho/internal/text/records"
)

// A Gate is the limits that a report must keep.
type Gate struct {
	Threshold         *scan.Level `json:"threshold"`
	MaxFalseNegatives *uint       `json:"max_false_negatives"`
	MaxFalsePositives *uint       `json:"max_false_positives"`
}

// ParseGate reads a gate file. Every key is required, so that a typing slip cannot lift a limit.
func ParseGate(file string, data []byte) (*Gate, error) {
	found := slices.Collect(records.All(file, bytes.NewReader(data)))
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: is empty", file)
	}
	var gate Gate
	last := found[len(found)-1]
	switch err := last.Decode(&gate, json.RejectUnknownMembers(true)); {
	case err != nil:
		return nil, err
	case len(found) > 1:
		return nil, last.Errorf("a gate is one JSON object")
	case gate.Threshold == nil || gate.MaxFalseNegatives == nil || gate.MaxFalsePositives == nil:
		return nil, last.Errorf(`a gate needs "threshold", "max_false_negatives" and "max_false_positives"`)
	}
	return &gate, nil
}

// Breaches lists the limits that report does not keep.
func (g *Gate) Breaches(report *Report) []string {
	var breaches []string
	if report.Threshold != *g.Threshold {
		const mismatch = "threshold mismatch: %s != %s (pass --threshold %[2]s)"
		breaches = append(breaches, fmt.Sprintf(mismatch, report.Threshold, *g.Threshold))
	}
	if uint(report.Matrix.FN) > *g.MaxFalseNegatives {
		breaches = append(breaches, fmt.Sprintf("false negatives: %d > %d", report.Matrix.FN, *g.MaxFalseNegatives))
	}
	if uint(report.Matrix.FP) > *g.MaxFalsePositives {
		breaches = append(breaches, fmt.Sprintf("false positives: %d > %d", report.Matrix.FP, *g.MaxFalsePositives))
	}
	return breaches
}
