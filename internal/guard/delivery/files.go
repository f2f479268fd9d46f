package delivery

import (
	"unicode/utf8"

	"saidwho/internal/policy"
	"saidwho/internal/text/document"
	"saidwho/scan"
)

// Scan fills in the findings, the route and the content. Of several policies, the strictest route counts.
func (x *Text) Scan(s Settings, channel string) {
	files, text := x.Files, x.Original
	if s.NoScan {
		files = nil
	} else if document.Is(text) {
		files = append([]string{text}, files...)
		if !utf8.ValidString(text) {
			text = ""
		}
	}
	x.scanText(s, channel, text)
	if x.Content == text && x.Route != policy.Quarantine {
		x.Content = x.Original
	}
	for _, file := range files {
		x.scanFile(s, channel, file)
	}
}

// scanFile lets a file decide the route if it is the worst so far. A file cannot be edited, so where
// text would be cut out of it, the whole result is withheld.
func (x *Text) scanFile(s Settings, channel, file string) {
	var text string
	// A picture is let through as it would be by itself: it taints.
	findings, routing := s.judge(channel, func(scanner *scan.Scanner) (r scan.Result) {
		text, r = scanner.File(file, scan.Options{Channel: channel, SkipPictures: true})
		if r.RiskLevel == scan.Invalid && file == x.Original && utf8.ValidString(file) {
			return ofWhatWasRead(r) // the rest has been scanned as the model will see it
		}
		return r
	})
	x.FileText += "\n" + text
	if routing.Route == policy.Sanitize {
		routing.Route = policy.Quarantine
	}
	withholds := routing.Route == policy.Quarantine
	if withholds && x.Content != "" || findings.RiskLevel > x.Findings.RiskLevel {
		x.Findings, x.held = findings, text
		if findings.RiskLevel == scan.Invalid {
			x.Findings.Matched, x.held = []scan.Match{}, file
		}
	}
	if x.routing = x.routing.Stricter(routing); s.Main.Defaults.Mode == policy.Observe {
		return
	}
	if x.Route = x.routing.Route; withholds {
		x.Content, x.FilesWithheld = "", true
	}
}

// ofWhatWasRead gives a partly read file the level of its worst finding.
func ofWhatWasRead(r scan.Result) scan.Result {
	r.RiskLevel, r.Error = scan.Safe, ""
	for _, m := range r.Matched {
		r.RiskLevel = max(r.RiskLevel, m.Severity)
	}
	r.Safe, r.RiskScore = r.RiskLevel < scan.Medium, float64(r.RiskLevel)/float64(scan.Critical)
	return r
}
