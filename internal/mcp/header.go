package mcp

import (
	"encoding/base64"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"saidwho/internal/jsonv"
)

// A 2026 request repeats parts of its body in headers, for whatever routes it on the way.
// The body is what is judged, so the headers are checked against it and rebuilt from it.
const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"
	headerMethod  = "Mcp-Method"
	headerName    = "Mcp-Name"
	headerParam   = "Mcp-Param-"
)

// subject is the tool, prompt, resource or task that a request names.
func subject(req message) jsonv.Value {
	switch req.method() {
	case "tools/call", "prompts/get":
		return req.Get("params", "name")
	case "resources/read":
		return req.Get("params", "uri")
	case "tasks/get", "tasks/update", "tasks/cancel":
		return req.Get("params", "taskId")
	}
	return jsonv.Value{}
}

func mirrorHeaders(h http.Header, req message) {
	h.Set(headerVersion, req.meta(metaVersion).Text)
	h.Set(headerMethod, req.method())
	if name := subject(req); name.Kind == jsonv.String {
		h.Set(headerName, encodeHeader(name.Text))
	}
	maps.Copy(h, req.mirrored)
}

// checkHeaders compares the headers that every 2026 request carries with its body.
func checkHeaders(h http.Header, req message) error {
	want := http.Header{}
	mirrorHeaders(want, req)
	for name := range want {
		if err := checkHeader(h, want, name); err != nil {
			return err
		}
	}
	return nil
}

func checkHeader(got, want http.Header, name string) error {
	if len(got.Values(name)) != len(want.Values(name)) || decodeHeader(got.Get(name)) != decodeHeader(want.Get(name)) {
		return refuse(codeHeaderMismatch, "the %s header is missing or does not match the body", name)
	}
	return nil
}

// mirrorArguments adds a header for each argument that the schema marks with x-mcp-header.
// A marked argument that is absent gets an entry with no value.
func mirrorArguments(h http.Header, schema, arguments jsonv.Value) {
	for _, property := range schema.Get("properties").Items {
		argument := arguments.Get(property.Key)
		if mark := property.Get("x-mcp-header").Text; httpguts.ValidHeaderFieldName(mark) {
			h[http.CanonicalHeaderKey(headerParam+mark)] = headerValues(argument)
		}
		mirrorArguments(h, property, argument)
	}
}

// hasValidMarks reports whether each x-mcp-header names a header of its own, on a plain value that
// is reached through properties alone.
func hasValidMarks(schema jsonv.Value, reached bool, taken map[string]bool) bool {
	if mark := schema.Get("x-mcp-header"); mark.Kind != jsonv.Missing && mark.Kind != jsonv.Object {
		name, kind := strings.ToLower(mark.Text), schema.Get("type").Text
		if !reached || taken[name] || !httpguts.ValidHeaderFieldName(name) || kind == "number" || kind == "object" || kind == "array" {
			return false
		}
		taken[name] = true
	}
	for _, member := range schema.Items {
		inner, areProperties := []jsonv.Value{member}, member.Key == "properties"
		if areProperties {
			inner = member.Items
		}
		if slices.ContainsFunc(inner, func(v jsonv.Value) bool { return !hasValidMarks(v, reached && areProperties, taken) }) {
			return false
		}
	}
	return true
}

func headerValues(argument jsonv.Value) []string {
	switch argument.Kind {
	case jsonv.Number:
		if n, err := strconv.ParseFloat(argument.Text, 64); err == nil && math.Abs(n) < 1<<53 {
			return []string{strconv.FormatFloat(n, 'f', -1, 64)}
		}
		return []string{argument.Text}
	case jsonv.String, jsonv.Bool:
		return []string{encodeHeader(argument.Text)}
	}
	return nil
}

func encodeHeader(value string) string {
	awkward := strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
	if awkward || strings.TrimSpace(value) != value || strings.HasPrefix(value, "=?base64?") && strings.HasSuffix(value, "?=") {
		return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(value)) + "?="
	}
	return value
}

// decodeHeader returns bytes that are not UTF-8, and so match no body, for broken base64.
func decodeHeader(value string) string {
	inner, opens := strings.CutPrefix(value, "=?base64?")
	inner, closes := strings.CutSuffix(inner, "?=")
	if !opens || !closes {
		return value
	}
	decoded, err := base64.StdEncoding.DecodeString(inner)
	if err != nil {
		return "\xff"
	}
	return string(decoded)
}
