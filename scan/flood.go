package scan

import (
	"encoding/json"
	"slices"

	"saidwho/internal/model"
)

// A text is flooded once findings cover floodBytes of it and two thirds of what was read, with High
// ones counted twice. Judging an injection costs twenty times what honest text does, so the rest is
// condemned unread.
const floodBytes = 16 << 10

// floodedAt reports whether the text is flooded when read up to the byte at. It counts ever more
// rarely, so that counting takes linear time.
func (r *reader) floodedAt(at int) bool {
	if at < r.nextCount {
		return false
	}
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

func (r *reader) passEffort() int { return r.model.reader.Effort() + len(r.decoder.edits) }
