package mcp

import (
	"slices"
	"strings"

	"saidwho/internal/text/jsonv"
)

// edited applies edits. Every other byte stays as it was.
func (m message) edited(edits ...jsonv.Edit) message {
	if len(edits) == 0 {
		return m
	}
	next := compose(jsonv.Splice(m.raw, edits))
	next.received, next.mirrored = m.received, m.mirrored
	return next
}

// with sets the value at a path of keys, making objects on the way.
func (m message) with(json string, path ...string) message {
	if part := m.Get(path...); part.Kind != jsonv.Missing {
		if part.Raw(m.raw) == json {
			return m
		}
		return m.edited(part.Replace(json))
	}
	above, member := path[:len(path)-1], quote(path[len(path)-1])+":"+json
	if parent := m.Get(above...); parent.Kind == jsonv.Object {
		return m.edited(parent.Extend(member))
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

func (m message) remove(object jsonv.Value, keys ...string) jsonv.Edit {
	var kept []string
	for _, member := range object.Items {
		if !slices.Contains(keys, member.Key) {
			kept = append(kept, quote(member.Key)+":"+member.Raw(m.raw))
		}
	}
	return object.Replace("{" + strings.Join(kept, ",") + "}")
}

func array(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }
