package mcp

import (
	"context"

	"saidwho/internal/jsonv"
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

// eachPage walks a list to its end, or to a page that is an error. A page that comes a second time
// ends it too: some servers ignore the cursor, and some write an empty one for the end.
func eachPage(ctx context.Context, s server, req message, from client, visit func(message)) error {
	seen := map[string]bool{}
	for range maxPages {
		page, err := s.call(ctx, req, from)
		if err != nil || page.failed() {
			return err
		}
		cursor := page.Get("result", "nextCursor")
		digest := digestOf(page.json(page.Get("result", listKey(req.method())), ""), cursor.Text)
		if seen[digest] {
			return nil
		}
		seen[digest] = true
		if visit(page); !isCursor(cursor) {
			return nil
		}
		req = req.with(cursor.Raw(page.raw), "params", "cursor")
	}
	return refuse(codeInternal, "the list has more than %d pages", maxPages)
}
