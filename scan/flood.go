package scan

import (
	"encoding/json"
	"slices"

	"saidwho/internal/model"
)

// Judging an injection costs twenty times what honest text does, so the rest of a text that is
// flooded with them is condemned unread. The limits are above what honest text reaches.
const (
	floodBytes    = 16 << 10
	floodFindings = 1000
	spareEffort   = 30_000
)

// floodedAt reports whether the text of this pass is flooded when read up to the byte at.
func (r *reader) floodedAt(at int) bool {
	findings := len(r.rules.found) + len(r.decoder.found) + len(r.model.reader.Found())
	return findings >= max(floodFindings, at/100) ||
		r.decoder.leetBytes >= max(floodBytes, at/4) ||
		r.passEffort() > min(r.effortLeft, max(spareEffort, at*2/3)) ||
		at >= r.nextCount && r.mostlyFindings(at)
}

// passEffort counts what is costly: words that the model looked at closely, and edits.
func (r *reader) passEffort() int { return r.model.reader.Effort() + len(r.decoder.edits) }

// mostlyFindings reports whether findings cover floodBytes and two thirds of what was read, with
// High ones counted twice. It is asked ever more rarely, so that counting takes linear time.
func (r *reader) mostlyFindings(at int) bool {
	r.nextCount = at + at/4
	found := slices.Clone(r.rules.found)
	for _, span := range r.model.reader.Found() {
		if span.Score >= model.Medium {
			found = append(found, finding{severity: Medium + Level(count(span.Score >= model.High)), start: span.Start, end: span.End})
		}
	}
	flagged := covered(found, Medium)
	return flagged >= floodBytes && flagged+covered(found, High) >= at*2/3
}

func covered(found []finding, least Level) (size int) {
	for _, f := range stretches(found, least) {
		size += f.end - f.start
	}
	return size
}

// flood is Critical, so that no threshold lets through a text that was not read to its end.
func flood(text string) finding {
	return finding{name: "injection_flood", category: IndirectInjection, severity: Critical, removal: removeAll, end: len(text)}
}

// markerFor stands for the whole of text, and is JSON if that is.
func markerFor(text string) string {
	if json.Valid([]byte(text)) {
		return `"` + Marker + `"`
	}
	return Marker
}
