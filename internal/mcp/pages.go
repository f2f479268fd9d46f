package mcp

import (
	"context"

	"saidwho/internal/text/jsonv"
)

// maxPages is the most pages that are read of one list.
const maxPages = 1000

// listKey names the array in the result of a paginated method.
func listKey(method string) string {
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

// isCursor takes the empty string too, as the protocol does.
func isCursor(v jsonv.Value) bool { return v.Kind > jsonv.Null }

// wholeList returns the entries of a list, up to its end or to a page that is an error. A page that
// comes a second time ends it too: some servers ignore the cursor, or write an empty one for the end.
func wholeList(ctx context.Context, s server, req message, from client) (entries []string, _ error) {
	seen, size := map[[2]string]bool{}, 0
	for len(seen) < maxPages && size <= maxMessage {
		page, err := s.call(ctx, req, from)
		list, cursor := page.Get("result", listKey(req.method())), page.Get("result", "nextCursor")
		content := [2]string{page.json(list, ""), cursor.Text}
		if err != nil || seen[content] {
			return entries, err
		}
		seen[content], size = true, size+len(page.raw)
		for _, entry := range list.Items {
			entries = append(entries, entry.Raw(page.raw))
		}
		if !isCursor(cursor) {
			return entries, nil
		}
		req = req.with(cursor.Raw(page.raw), "params", "cursor")
	}
	return nil, refuse(codeInternal, "the list has more than %d pages or %d MiB", maxPages, maxMessage>>20)
}
