package protocol

import (
	"encoding/base64"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"saidwho/internal/text/jsonv"
)

// A 2026 request repeats parts of its body in headers, for whatever routes it on the way.
// The body is what is judged, so the headers are checked against it and rebuilt from it.
const (
	HeaderSession = "Mcp-Session-Id"
	HeaderVersion = "Mcp-Protocol-Version"
	HeaderMethod  = "Mcp-Method"
	HeaderName    = "Mcp-Name"
	HeaderParam   = "Mcp-Param-"
)

// Subject is the tool, prompt, resource or task that a request names.
func Subject(req Message) jsonv.Value {
	switch req.Method() {
	case "tools/call", "prompts/get":
		return req.Get("params", "name")
	case "resources/read":
		return req.Get("params", "uri")
	case "tasks/get", "tasks/update", "tasks/cancel":
		return req.Get("params", "taskId")
	}
	return jsonv.Value{}
}

// Mirrored holds parts of a request's body, by the header that repeats each.
type Mirrored map[string]jsonv.Value

func MirrorHeaders(h http.Header, req Message) {
	h.Set(HeaderVersion, req.Meta(MetaVersion).Text)
	h.Set(HeaderMethod, req.Method())
	Mirrored{HeaderName: Subject(req)}.write(h)
	req.Mirrored.write(h)
}

// CheckHeaders compares the headers that every 2026 request carries with its body.
func CheckHeaders(h http.Header, req Message) error {
	for name, want := range map[string]string{HeaderVersion: req.Meta(MetaVersion).Text, HeaderMethod: req.Method()} {
		if !slices.Equal(h.Values(name), []string{want}) {
			return mismatch(name)
		}
	}
	if name := Subject(req); name.Kind == jsonv.String {
		return Mirrored{HeaderName: name}.Check(h)
	}
	return nil
}

func mismatch(header string) error {
	return Refuse(CodeHeaderMismatch, "the %s header is missing or does not match the body", header)
}

// AddArguments adds each argument that the schema marks with x-mcp-header, present or not.
func (m Mirrored) AddArguments(schema, arguments jsonv.Value) {
	for _, property := range schema.Get("properties").Items {
		argument := arguments.Get(property.Key)
		if mark := property.Get("x-mcp-header").Text; httpguts.ValidHeaderFieldName(mark) {
			m[HeaderParam+mark] = argument
		}
		m.AddArguments(property, argument)
	}
}

func (m Mirrored) write(h http.Header) {
	for name, part := range m {
		if isScalar(part) {
			h.Set(name, encodeHeader(headerText(part)))
		}
	}
}

func (m Mirrored) Check(h http.Header) error {
	for name, part := range m {
		if !repeats(h.Values(name), part) {
			return mismatch(name)
		}
	}
	return nil
}

// repeats reports whether a header's values say what the body does. Numbers compare by value.
func repeats(values []string, part jsonv.Value) bool {
	if !isScalar(part) {
		return len(values) == 0
	}
	if len(values) != 1 || strings.ContainsFunc(values[0], func(r rune) bool { return r > '~' }) {
		return false
	}
	got := decodeHeader(values[0])
	if part.Kind != jsonv.Number {
		return got == part.Text
	}
	number, _ := jsonv.Parse(got) // Missing on an error
	return number.Kind == jsonv.Number && headerText(number) == headerText(part)
}

func isScalar(v jsonv.Value) bool {
	return v.Kind == jsonv.String || v.Kind == jsonv.Number || v.Kind == jsonv.Bool
}

// headerText writes 42.0 as 42, within the range where no two integers would become one.
func headerText(scalar jsonv.Value) string {
	if n, err := strconv.ParseFloat(scalar.Text, 64); scalar.Kind == jsonv.Number && err == nil && math.Abs(n) < 1<<53 {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return scalar.Text
}

// HasValidMarks reports whether each x-mcp-header names a header of its own, on a plain value that
// is reached through properties alone.
func HasValidMarks(schema jsonv.Value, reached bool, taken map[string]bool) bool {
	if mark := schema.Get("x-mcp-header"); mark.Kind != jsonv.Missing && mark.Kind != jsonv.Object {
		name, kind := strings.ToLower(mark.Text), schema.Get("type").Text
		isPlain := kind != "number" && kind != "object" && kind != "array"
		if !reached || !isPlain || taken[name] || !httpguts.ValidHeaderFieldName(name) {
			return false
		}
		taken[name] = true
	}
	for _, member := range schema.Items {
		inner, areProperties := []jsonv.Value{member}, member.Key == "properties"
		if areProperties {
			inner = member.Items
		}
		if slices.ContainsFunc(inner, func(v jsonv.Value) bool { return !HasValidMarks(v, reached && areProperties, taken) }) {
			return false
		}
	}
	return true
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
