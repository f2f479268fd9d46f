package mcp

import (
	"cmp"
	"slices"
	"strings"

	"saidwho/internal/text/jsonv"
)

// edit puts JSON in place of a range of a message. Every other byte stays as it was.
type edit struct {
	start, end int32
	json       string
}

func replace(part jsonv.Value, json string) edit { return edit{part.Start, part.End, json} }

// extend adds an element or a member at the end of an array or an object.
func extend(parent jsonv.Value, json string) edit {
	if len(parent.Items) > 0 {
		json = "," + json
	}
	return edit{parent.End - 1, parent.End - 1, json}
}

// edited applies edits that do not overlap.
func (m message) edited(edits ...edit) message {
	if len(edits) == 0 {
		return m
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	out.Grow(len(m.raw) + len(edits[0].json))
	var done int32
	for _, e := range edits {
		out.WriteString(m.raw[done:e.start])
		out.WriteString(e.json)
		done = e.end
	}
	out.WriteString(m.raw[done:])
	next := compose(out.String())
	next.received, next.mirrored = m.received, m.mirrored
	return next
}

// with sets the value at a path of keys, making objects on the way.
func (m message) with(json string, path ...string) message {
	if part := m.Get(path...); part.Kind != jsonv.Missing {
		if part.Raw(m.raw) == json {
			return m
		}
		return m.edited(replace(part, json))
	}
	above, member := path[:len(path)-1], quote(path[len(path)-1])+":"+json
	if parent := m.Get(above...); parent.Kind == jsonv.Object {
		return m.edited(extend(parent, member))
	}
	return m.with("{"+member+"}", above...)
}

// withIDOf makes a response the answer to req.
func (m message) withIDOf(req message) message { return m.with(req.id().Raw(req.raw), "id") }

// without removes keys from an object of the message.
func (m message) without(object jsonv.Value, keys ...string) message {
	if !slices.ContainsFunc(object.Items, func(member jsonv.Value) bool { return slices.Contains(keys, member.Key) }) {
		return m
	}
	return m.edited(m.remove(object, keys...))
}

func (m message) remove(object jsonv.Value, keys ...string) edit {
	var kept []string
	for _, member := range object.Items {
		if !slices.Contains(keys, member.Key) {
			kept = append(kept, quote(member.Key)+":"+member.Raw(m.raw))
		}
	}
	return replace(object, "{"+strings.Join(kept, ",")+"}")
}

func array(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }
