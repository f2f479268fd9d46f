package wire

import (
	"encoding/base64"
	"slices"
	"strings"

	"saidwho/internal/text/jsonv"
)

type span struct{ start, end int32 }

// A piece is a JSON string of a request, or some lines of one.
type piece struct {
	span
	continues, unfinished bool // it lacks the opening or the closing quote
}

func pieceOf(v jsonv.Value) []piece { return []piece{{span: span{v.Start, v.End}}} }

// An Edit replaces a stretch of a request.
type Edit struct {
	span
	json []byte
}

// Replace returns the edits that give the event another text. It returns none for an event
// that must reach the model as it is, such as one that the provider signed.
func (e Event) Replace(text string) []Edit {
	if e.dataURL != "" {
		text = e.dataURL + base64.StdEncoding.EncodeToString([]byte(text))
	}
	edits := make([]Edit, len(e.pieces))
	for i, p := range e.pieces {
		quoted := jsonv.AppendString(nil, text)
		if p.continues {
			quoted = quoted[1:]
		}
		if p.unfinished {
			quoted = quoted[:len(quoted)-1]
		}
		edits[i] = Edit{p.span, quoted}
		text = "…" // the first part has it all, and an empty part would be refused
	}
	return edits
}

// Apply makes the edits, and leaves every other byte of body alone.
func Apply(body string, edits []Edit) string {
	if len(edits) == 0 {
		return body
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return int(a.start - b.start) })
	var out strings.Builder
	out.Grow(len(body))
	at := int32(0)
	for _, e := range edits {
		if e.start < at {
			continue // inside what an earlier edit replaced
		}
		out.WriteString(body[at:e.start])
		out.Write(e.json)
		at = e.end
	}
	out.WriteString(body[at:])
	return out.String()
}
