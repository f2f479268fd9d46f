package gateway

import (
	"slices"
	"strings"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// tool is one definition, screened and compared with its pin. It is kept as text, which takes a
// tenth of the memory.
type tool struct {
	name, raw, digest string
	shown             string // as it came, or with words removed; empty if it is suspicious
	held              *Held
	marked            jsonv.Value // its input schema, if that puts arguments in headers
}

func newTool(definition jsonv.Value, raw string) *tool {
	t := &tool{name: definition.Get("name").Text, raw: raw, digest: digestOf(string(definition.AppendCanonical(nil)))}
	if strings.Contains(raw, "x-mcp-header") {
		t.marked = definition.Get("inputSchema")
	}
	return t
}

// withoutFindings takes from a screened definition only the changes to its prose. A finding spreads
// to the words around it, and a marker in place of "object" would make a client refuse the whole
// list. It returns nothing if the finding is in no prose, or in something that the schema needs.
func withoutFindings(definition message, screened jsonv.Value) string {
	var edits []jsonv.Edit
	var compare func(was, now jsonv.Value, key string) bool
	compare = func(was, now jsonv.Value, key string) bool {
		switch {
		case was.Kind != now.Kind || len(was.Items) != len(now.Items) || was.Key != now.Key && !isToken(was.Key):
			return false
		case was.Text == now.Text || isToken(was.Text):
		case slices.Contains([]string{"description", "title", "default", "examples", "$comment"}, key):
			edits = append(edits, was.Replace(protocol.Quote(now.Text)))
		default:
			return false
		}
		for i, item := range was.Items {
			if was.Kind == jsonv.Object {
				key = item.Key
			}
			if !compare(item, now.Items[i], key) {
				return false
			}
		}
		return true
	}
	if !compare(definition.Value, screened, "") || edits == nil {
		return ""
	}
	return definition.Edited(edits...).JSON
}
