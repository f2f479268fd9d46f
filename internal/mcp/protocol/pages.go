package protocol

import (
	"context"

	"saidwho/internal/text/jsonv"
)

// maxPages is the most pages that are read of one list.
const maxPages = 1000

// ListKey names the array in the result of a paginated method.
func ListKey(method string) string {
	switch method {
	case "tools/list":
		return "tools"
	case "prompts/list":
		return "prompts"
	case "resources/list":
		return "resources"
	case "resources/templates/list":
		return "resourceTemplates"
	case "tasks/list":
		return "tasks"
	}
	return ""
}

// IsCursor takes the empty string too, as the protocol does.
func IsCursor(v jsonv.Value) bool { return v.Kind > jsonv.Null }

// WholeList returns the entries of a list, up to its end or to a page that is an error. A page that
// comes a second time ends it too: some servers ignore the cursor, or write an empty one for the end.
func WholeList(ctx context.Context, s Server, req Message, from Client) (entries []string, _ error) {
	seen, size := map[[2]string]bool{}, 0
	for len(seen) < maxPages && size <= MaxMessage {
		page, err := s.Call(ctx, req, from)
		list, cursor := page.Get("result", ListKey(req.Method())), page.Get("result", "nextCursor")
		content := [2]string{page.RawOr(list, ""), cursor.Text}
		if err != nil || seen[content] {
			return entries, err
		}
		seen[content], size = true, size+len(page.JSON)
		for _, entry := range list.Items {
			entries = append(entries, entry.Raw(page.JSON))
		}
		if !IsCursor(cursor) {
			return entries, nil
		}
		req = req.With(cursor.Raw(page.JSON), "params", "cursor")
	}
	return nil, Refuse(CodeInternal, "the list has more than %d pages or %d MiB", maxPages, MaxMessage>>20)
}
