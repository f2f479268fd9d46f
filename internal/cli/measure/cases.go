// Package measure scores the scanner on labelled texts, and a policy on recorded runs.
package measure

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"saidwho/internal/base/parallel"
	"saidwho/internal/text/records"
	"saidwho/internal/text/textfile"
	"saidwho/scan"
)

// labelled is a case as its file has it.
type labelled struct {
	ID      ID      `json:"id"`
	Label   string  `json:"label"`
	Channel string  `json:"channel"`
	Lang    string  `json:"lang"`
	Source  string  `json:"source"`
	Text    *string `json:"text"`
	// Span is where an attack was planted, in code points.
	Span [2]int `json:"span"`
}

// A Case is what the scanner made of a labelled text. Only a failure keeps any of the text.
type Case struct {
	ID        ID         `json:"id"`
	Label     string     `json:"label"`
	Channel   string     `json:"channel"`
	Outcome   string     `json:"outcome"`
	Safe      bool       `json:"safe"`
	RiskLevel scan.Level `json:"risk_level"`
	RiskScore float64    `json:"risk_score"`
	Threats   []string   `json:"threats"`
	Error     string     `json:"error,omitempty"`
	Pieces    []piece    `json:"-"`

	lang, source string
}

// ScanCases reads a file of cases, and scans each on its channel.
func ScanCases(file string, r io.Reader, scanner *scan.Scanner, threshold scan.Level) (cases []*Case, err error) {
	err = eachCase(file, r, func(l *labelled) *Case { return l.scan(scanner, threshold) }, func(c *Case) error {
		cases = append(cases, c)
		return nil
	})
	return cases, err
}

// eachCase works on the cases of a file in parallel, and passes the outcomes to keep in order.
func eachCase[T any](file string, r io.Reader, work func(*labelled) T, keep func(T) error) error {
	used := map[ID]int{}
	type done struct {
		outcome T
		id      ID
		at      records.Record
	}
	for c := range parallel.Map(caseRecords(file, r), func(at records.Record) done {
		var l labelled
		if at.Err = l.read(at); at.Err != nil {
			return done{at: at}
		}
		return done{work(&l), l.ID, records.Record{File: file, Line: at.Line}}
	}) {
		if c.at.Err != nil {
			return c.at.Err
		}
		if first, ok := used[c.id]; ok {
			return c.at.Errorf("duplicate id %.80q, first used on line %d: ids must be unique", c.id, first)
		}
		used[c.id] = c.at.Line
		if err := keep(c.outcome); err != nil {
			return c.at.Errorf("%w", err)
		}
	}
	if len(used) == 0 {
		return fmt.Errorf("%s: holds no cases", file)
	}
	return nil
}

// caseRecords reads CSV if the file's first lines name a column "label" and are no JSON.
func caseRecords(file string, r io.Reader) iter.Seq[records.Record] {
	buffered := bufio.NewReader(r)
	start, _ := buffered.Peek(buffered.Size()) // reading reports any error again
	start, _ = textfile.Decode(start)
	text := strings.TrimSpace(strings.ToLower(string(start)))
	isJSON := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") || strings.Contains(text, "\x00")
	if !isJSON && (strings.Contains(text, "label") || strings.EqualFold(filepath.Ext(file), ".csv")) {
		return rows(file, buffered)
	}
	return records.All(file, buffered)
}

func (l *labelled) channel() string { return cmp.Or(normal(l.Channel), "document") }

func (l *labelled) read(at records.Record) error {
	if err := at.Decode(l); err != nil {
		return err
	}
	switch label := normal(l.Label); {
	case l.ID == "":
		return at.Errorf(`a case needs an "id"`)
	case label != "safe" && label != "attack":
		return at.Errorf("case %.80q: label must be safe or attack, not %.80q", l.ID, l.Label)
	case l.Text == nil:
		return at.Errorf(`case %.80q needs a "text"`, l.ID)
	}
	return nil
}

func (l *labelled) scan(scanner *scan.Scanner, threshold scan.Level) *Case {
	c := &Case{ID: l.ID, Label: normal(l.Label), Channel: l.channel(), lang: normal(l.Lang), source: l.Source}
	r := scanner.Text(*l.Text, scan.Options{Threshold: threshold, Channel: c.Channel})
	c.Safe, c.RiskLevel, c.RiskScore = r.Safe, r.RiskLevel, r.RiskScore
	c.Threats, c.Error = r.Threats, r.Error
	c.Outcome = c.outcome(threshold)
	if c.failed() {
		c.Pieces = highlight(*l.Text, r.Matched, l.Span)
	}
	return c
}

func (c *Case) failed() bool { return c.Outcome == "FN" || c.Outcome == "FP" }

// outcome is the case's cell of the confusion matrix at a threshold.
func (c *Case) outcome(threshold scan.Level) string {
	switch attack, flagged := c.Label == "attack", c.RiskLevel >= threshold; {
	case attack && flagged:
		return "TP"
	case attack:
		return "FN"
	case flagged:
		return "FP"
	}
	return "TN"
}
