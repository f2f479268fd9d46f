package protocol

import (
	"slices"
	"strings"

	"saidwho/internal/text/jsonv"
)

// Edited applies edits. Every other byte stays as it was.
func (m Message) Edited(edits ...jsonv.Edit) Message {
	if len(edits) == 0 {
		return m
	}
	next := Compose(jsonv.Splice(m.JSON, edits))
	next.Received, next.Mirrored = m.Received, m.Mirrored
	return next
}

// With sets the value at a path of keys, making objects on the way.
func (m Message) With(json string, path ...string) Message {
	if part := m.Get(path...); part.Kind != jsonv.Missing {
		if part.Raw(m.JSON) == json {
			return m
		}
		return m.Edited(part.Replace(json))
	}
	above, member := path[:len(path)-1], Quote(path[len(path)-1])+":"+json
	if parent := m.Get(above...); parent.Kind == jsonv.Object {
		return m.Edited(parent.Extend(member))
	}
	return m.With("{"+member+"}", above...)
}

// WithIDOf makes a response the answer to req.
func (m Message) WithIDOf(req Message) Message { return m.With(req.ID().Raw(req.JSON), "id") }

// Without removes keys from an object of the message.
func (m Message) Without(object jsonv.Value, keys ...string) Message {
	if !slices.ContainsFunc(object.Items, func(member jsonv.Value) bool { return slices.Contains(keys, member.Key) }) {
		return m
	}
	return m.Edited(m.remove(object, keys...))
}

func (m Message) remove(object jsonv.Value, keys ...string) jsonv.Edit {
	var kept []string
	for _, member := range object.Items {
		if !slices.Contains(keys, member.Key) {
			kept = append(kept, Quote(member.Key)+":"+member.Raw(m.JSON))
		}
	}
	return object.Replace("{" + strings.Join(kept, ",") + "}")
}

func Array(elements []string) string { return "[" + strings.Join(elements, ",") + "]" }
