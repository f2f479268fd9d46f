package wire

import (
	"encoding/json"
	"strings"

	"saidwho/internal/text/jsonv"
)

// A chatCall is a call being joined from its fragments.
type chatCall struct {
	fields     jsonv.Value
	name, body strings.Builder
	pieces     int
}

// take keeps the pieces of calls in a delta, and reports whether there were any.
func (c *chatChoice) take(delta jsonv.Value) bool {
	pieces, old := delta.Get("tool_calls"), delta.Get("function_call")
	for _, piece := range pieces.Items {
		index := piece.Get("index").Text
		call := c.byIndex[index]
		if call == nil || call.endsBefore(piece) {
			call = new(chatCall)
			c.calls, c.byIndex[index] = append(c.calls, call), call
		}
		call.add(piece)
	}
	if !old.Empty() {
		if c.legacy == nil {
			c.legacy = new(chatCall)
		}
		c.legacy.add(jsonv.ObjectOf("function", old))
	}
	return !pieces.Empty() || !old.Empty()
}

func (c *chatCall) add(piece jsonv.Value) {
	c.pieces++
	for _, field := range piece.Items {
		if field.Kind != jsonv.Null && c.fields.Get(field.Key).Empty() {
			c.fields = with(c.fields, field.Key, field)
		}
	}
	inner, body := c.keys()
	if name := piece.Get(inner, "name").Text; name != c.name.String() {
		c.name.WriteString(name)
	}
	if part := piece.Get(inner, body); part.Kind == jsonv.Object {
		c.body.WriteString(arguments(part))
	} else {
		c.body.WriteString(part.Text)
	}
}

func (c *chatCall) keys() (inner, body string) {
	if c.fields.Get("type").Text == "custom" || c.fields.Get("function").Empty() && !c.fields.Get("custom").Empty() {
		return "custom", "input"
	}
	return "function", "arguments"
}

// endsBefore reports whether a piece starts another call. Some servers give every call the same
// index or none, and some of those the same id or none, but then each call comes whole.
func (c *chatCall) endsBefore(piece jsonv.Value) bool {
	if id, own := piece.Get("id").Text, c.fields.Get("id").Text; id != "" && own != "" && id != own {
		return c.body.Len() == 0 || strings.HasSuffix(strings.TrimSpace(c.body.String()), "}")
	}
	function := piece.Get("function")
	comesWhole := !function.Get("name").Empty() && !function.Get("arguments").Empty()
	return comesWhole && c.pieces == 1 && json.Valid([]byte(c.body.String()))
}

// whole returns the call as one fragment, so that the client gets exactly what was judged.
func (c *chatCall) whole() jsonv.Value {
	inner, body := c.keys()
	return with(c.fields, inner, with(with(c.fields.Get(inner), "name", str(c.name.String())), body, str(c.body.String())))
}
