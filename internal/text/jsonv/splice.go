package jsonv

import (
	"cmp"
	"slices"
	"strings"
)

// An Edit puts JSON in place of a range of the text that was parsed.
type Edit struct {
	Start, End int32
	JSON       string
}

// Replace puts other JSON in the value's place.
func (v Value) Replace(json string) Edit { return Edit{v.Start, v.End, json} }

// Extend adds an element or a member at the end of an array or an object.
func (v Value) Extend(json string) Edit {
	if len(v.Items) > 0 {
		json = "," + json
	}
	return Edit{v.End - 1, v.End - 1, json}
}

// Splice makes the edits, and leaves every other byte of text as it is.
// An edit inside what another has replaced is dropped.
func Splice(text string, edits []Edit) string {
	if len(edits) == 0 {
		return text
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var out strings.Builder
	out.Grow(len(text) + len(edits[0].JSON))
	var done int32
	for _, e := range edits {
		if e.Start >= done {
			out.WriteString(text[done:e.Start])
			out.WriteString(e.JSON)
			done = e.End
		}
	}
	out.WriteString(text[done:])
	return out.String()
}
