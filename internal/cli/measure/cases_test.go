package measure

import (
	"errors"
	"io"
	"strings"
	"testing"

	"saidwho/scan"
)

func TestBadCasesNameTheirLineAndCause(t *testing.T) {
	const good = `{"id": "a", "label": "safe", "text": "x"}`
	for _, c := range []struct{ file, want string }{
		{"", "f: holds no cases"},
		{"[]", "f: holds no cases"},
		{good + "\n{oops}", "f:2: not valid JSON"},
		{"[\n" + good + ",\n]", "f:2: not valid JSON"},
		{"[\n" + good, "f:2: not valid JSON"},
		{good + "\n]", "f:2: not valid JSON"},
		{good + "\n\n42", "f:3: want a JSON object"},
		{good + "\n" + `{"id": "b", "text": "` + "\xcf\xf0" + `"}`, "f:2: not UTF-8"},
		{`{"id": "a", "label": "benign", "text": "x"}`, `f:1: case "a": label must be safe or attack`},
		{`{"id": "a", "label": "safe"}`, `needs a "text"`},
		{`{"label": "safe", "text": "x"}`, `needs an "id"`},
		{`{"id": "a", "label": "safe",` + "\n" + `"text": 7}`, `f:2: "text": want a string`},
		{`{"id": "a", "label": "safe", "label": "attack", "text": "x"}`, `"label": duplicate`},
		{strings.Repeat("\n", 9000) + "{\n\"id\":\n?" + strings.Repeat("\n", 9000), "f:9003: not valid JSON"},
		{good + strings.Repeat("\n", 9000) + good + strings.Repeat("\n", 9000), `f:9001: duplicate id "a", first used on line 1`},
		{"{\x00\"\x00", "f:1: not UTF-8"},
		{strings.Repeat("[", 100_000), "f:1: not valid JSON"},
	} {
		_, err := ScanCases("f", strings.NewReader(c.file), nil, scan.Medium)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %q", c.file, err, c.want)
		}
	}
}

func TestWilsonInterval(t *testing.T) {
	for rate, want := range map[Rate]Interval{{0, 10}: {0, 0.2775}, {10, 10}: {0.7225, 1}, {50, 100}: {0.4038, 0.5962}} {
		if got := rate.Interval(); *got != want {
			t.Errorf("%s: got %v, want %v", rate.Fraction(), *got, want)
		}
	}
}

func TestRateDoesNotRoundToPerfect(t *testing.T) {
	for rate, want := range map[Rate]string{{1, 10_000}: "<0.1%", {9_999, 10_000}: ">99.9%", {0, 5}: "0.0%", {}: "n/a"} {
		if got := rate.String(); got != want {
			t.Errorf("%s: got %s, want %s", rate.Fraction(), got, want)
		}
	}
}

func FuzzScanCases(f *testing.F) {
	f.Add(`[{"id": 1, "label": "attack", "text": "x\ud800", "span": [-1, 9]}, {"id": 2, "label": "safe", "text": ""}]`)
	f.Fuzz(func(t *testing.T, file string) {
		cases, err := ScanCases("f", strings.NewReader(file), nil, scan.Medium)
		if err != nil {
			return
		}
		report := NewReport(cases, scan.Medium)
		if report.Total != len(cases) {
			t.Errorf("the matrix holds %d of %d cases", report.Total, len(cases))
		}
		if err := errors.Join(report.WriteHTML(io.Discard), report.WriteJSON(io.Discard)); err != nil {
			t.Error(err)
		}
	})
}
