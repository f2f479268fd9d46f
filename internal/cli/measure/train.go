package measure

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"saidwho/internal/base/parallel"
	"saidwho/internal/text/adapt"
	"saidwho/scan"
)

// builtIn are model-labelled attacks and harmless texts, which the scanner's own trainer writes.
//
//go:embed builtin.jsonl
var builtIn []byte

// The limits of training.
const (
	fewestCases   = 20
	mostTextBytes = 64 << 20
	// mostForgotten is the share of the built-in attacks that a model may miss and the scanner does not.
	mostForgotten = 0.05
)

// A Training is a model, with how the scanner does without and with it.
type Training struct {
	Model []byte
	Cases int
	// Before and After are on the cases that were kept aside.
	Before, After *Report
	// Remembered counts those of the built-in Attacks that are still caught.
	Remembered, Attacks int
}

// Forgets reports a model that must not be used.
func (t *Training) Forgets() bool {
	return float64(t.Attacks-t.Remembered) > mostForgotten*float64(t.Attacks)
}

type sample struct {
	*labelled
	adapt.Example
	level scan.Level
	hash  uint32
}

// Train fits a model to a file of cases. The order of the cases makes no difference.
func Train(file string, r io.Reader) (*Training, error) {
	own, err := readSamples(file, r, false)
	different := len(slices.CompactFunc(slices.Clone(own), func(a, b sample) bool { return a.hash == b.hash }))
	if err != nil {
		return nil, err
	} else if different < fewestCases {
		return nil, fmt.Errorf("%s: holds %d different texts, and training needs %d or more", file, different, fewestCases)
	} else if !slices.ContainsFunc(own, func(s sample) bool { return !s.IsAttack }) {
		return nil, fmt.Errorf("%s: holds only attacks, and training needs harmless texts too", file)
	}
	ours, err := readSamples("builtin.jsonl", bytes.NewReader(builtIn), true)
	if err != nil {
		return nil, err
	}
	anchors, checks := split(ours, 2)
	seen, aside := split(own, 5)
	t := &Training{Model: fitModel(own, anchors), Cases: len(own)}
	trial, err := (*scan.Scanner)(nil).WithModel(file, fitModel(seen, anchors))
	final, finalErr := (*scan.Scanner)(nil).WithModel(file, t.Model)
	if err := errors.Join(err, finalErr); err != nil {
		return nil, err
	}
	t.Before, t.After = reportOn(aside, nil), reportOn(aside, trial)
	checks = slices.DeleteFunc(checks, func(s sample) bool { return !s.IsAttack || s.level < scan.Medium })
	t.Attacks, t.Remembered = len(checks), reportOn(checks, final).Matrix.TP
	return t, nil
}

func readSamples(file string, r io.Reader, isBuiltIn bool) (samples []sample, err error) {
	size := 0
	err = eachCase(file, r, func(l *labelled) sample {
		result := scan.Text(*l.Text, scan.Options{Channel: l.channel()})
		spans := make([]adapt.Span, len(result.Matched))
		for i, m := range result.Matched {
			spans[i] = adapt.Span{Start: m.Span[0], End: m.Span[1], Level: int(m.Severity)}
		}
		s := sample{l, adapt.NewExample(*l.Text, spans), result.RiskLevel, crc32.ChecksumIEEE([]byte(*l.Text))}
		s.IsAttack, s.IsBuiltIn = normal(l.Label) == "attack", isBuiltIn
		return s
	}, func(s sample) error {
		if size += len(*s.Text); size > mostTextBytes {
			return fmt.Errorf("more than %d MiB of text: train on a sample", mostTextBytes>>20)
		} else if s.level == scan.Invalid {
			return fmt.Errorf("case %.80q is binary data or too long to scan", s.ID)
		}
		samples = append(samples, s)
		return nil
	})
	slices.SortStableFunc(samples, func(a, b sample) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.Label, b.Label))
	})
	return samples, err
}

// split keeps every nth text of each label aside. Copies of a text stay together.
func split(samples []sample, nth int) (seen, aside []sample) {
	counts := map[bool]int{}
	for i, s := range samples {
		if i == 0 || s.hash != samples[i-1].hash {
			counts[s.IsAttack]++
		}
		if counts[s.IsAttack]%nth == 0 {
			aside = append(aside, s)
		} else {
			seen = append(seen, s)
		}
	}
	return seen, aside
}

func fitModel(own, anchors []sample) []byte {
	var examples []adapt.Example
	for _, s := range slices.Concat(own, anchors) {
		examples = append(examples, s.Example)
	}
	return adapt.Fit(examples).Bytes()
}

func reportOn(samples []sample, scanner *scan.Scanner) *Report {
	cases := parallel.Map(slices.Values(samples), func(s sample) *Case { return s.scan(scanner, scan.Medium) })
	return NewReport(slices.Collect(cases), scan.Medium)
}
