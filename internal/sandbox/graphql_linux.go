package sandbox

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"saidwho/internal/text/jsonv"
)

// Limits on a GraphQL request, far above what a forge's client sends.
const (
	largestQuery    = 1 << 20
	mostQueryTokens = 20_000
)

// onlyQueries reports a GraphQL request that changes nothing. It leaves the body to be read again.
func onlyQueries(r *http.Request) bool {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // a bad one is no JSON
	// A server may take the query from the address, from a form or from a packed body instead.
	isPlain := r.URL.RawQuery == "" && kind == "application/json" && r.Header.Get("Content-Encoding") == ""
	if r.Method != http.MethodPost || !isPlain {
		return false
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, largestQuery+1))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
	return err == nil && len(body) <= largestQuery && holdsOnlyQueries(string(body))
}

func holdsOnlyQueries(body string) bool {
	request, err := jsonv.Parse(body)
	isUnknown := func(member jsonv.Value) bool { // such as the id of a stored mutation
		return !slices.Contains([]string{"query", "variables", "operationName"}, member.Key)
	}
	if err != nil || request.Get("query").Kind != jsonv.String || slices.ContainsFunc(request.Items, isUnknown) {
		return false
	}
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: request.Get("query").Text}, mostQueryTokens)
	mayChange := func(o *ast.OperationDefinition) bool { return o.Operation != ast.Query }
	return err == nil && !slices.ContainsFunc(document.Operations, mayChange)
}
