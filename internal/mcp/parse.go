package mcp

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"saidwho/internal/text/jsonv"
)

// parse reads a message from either side. It refuses what two readers could take in two ways.
// With an error it returns as much as it could read, so that the answer can carry the id.
func parse(raw string) (message, error) {
	value, err := jsonv.Parse(raw)
	if err != nil {
		return message{}, refuse(codeParse, "not valid JSON: %v", err)
	}
	m := message{Value: value, raw: raw}
	switch {
	case value.Kind == jsonv.Array:
		err = refuse(codeInvalidRequest, "batches are not supported: send one message at a time")
	case m.Get("jsonrpc").Text != "2.0":
		err = refuse(codeInvalidRequest, `not a JSON-RPC message: "jsonrpc" must be "2.0"`)
	case m.isResponse():
		err = checkResponse(m)
	default:
		err = checkRequest(m)
	}
	if err != nil {
		return m, err
	}
	if !isObjectOrAbsent(m.params()) {
		return m, refuse(codeInvalidParams, "params must be an object")
	}
	return m, exactKeys(value, "jsonrpc", "id", "method", "params", "result", "error")
}

func checkResponse(m message) error {
	result, failure := m.result().Kind, m.Get("error").Kind
	succeeded, failed := result == jsonv.Object && failure <= jsonv.Null, failure == jsonv.Object && result <= jsonv.Null
	if !succeeded && !failed {
		return refuse(codeInvalidRequest, "a message needs a method, or exactly one of result and error")
	}
	return nil
}

// checkRequest takes notifications too.
func checkRequest(m message) error {
	switch {
	case m.Get("method").Kind != jsonv.String || m.failed() || m.result().Kind != jsonv.Missing:
		return refuse(codeInvalidRequest, "a request needs a method, and has no result or error")
	case m.isNotification() && !strings.HasPrefix(m.method(), "notifications/"):
		return refuse(codeInvalidRequest, "a request needs an id")
	case !m.isNotification() && !isID(m.id()):
		return refuse(codeInvalidRequest, "an id must be a string or a number")
	}
	return nil
}

func isID(v jsonv.Value) bool { return v.Kind == jsonv.String || v.Kind == jsonv.Number }

func isObjectOrAbsent(v jsonv.Value) bool { return v.Kind == jsonv.Object || v.Kind <= jsonv.Null }

// parseFromClient is parse, and also refuses a call that a lenient server would read differently.
func parseFromClient(raw string) (message, error) {
	m, err := parse(raw)
	if err != nil {
		return m, err
	}
	if !utf8.ValidString(raw) {
		return m, refuse(codeParse, "the message is not valid UTF-8")
	}
	for _, judged := range []string{"tools/call", "resources/read"} {
		if m.method() != judged && resembles(m.method(), judged) {
			return m, refuse(codeMethodNotFound, "the method must be spelt %q", judged)
		}
	}
	return m, exactKeys(m.params(), "name", "arguments", "uri", "_meta", "requestState", "inputResponses")
}

// exactKeys refuses a key of the object that is nearly one of names.
func exactKeys(object jsonv.Value, names ...string) error {
	for _, member := range object.Items {
		if slices.Contains(names, member.Key) {
			continue
		}
		for _, name := range names {
			if resembles(member.Key, name) {
				return refuse(codeInvalidRequest, "a key must be spelt %q", name)
			}
		}
	}
	return nil
}

// resembles reports whether a reader that ignores case, trims, or stops at a NUL would see name.
func resembles(text, name string) bool {
	text, _, _ = strings.Cut(text, "\x00")
	return strings.EqualFold(strings.ToUpper(strings.TrimFunc(text, unicode.IsSpace)), name)
}

// leadingID finds the id at the start of a message that does not parse.
func leadingID(raw string) jsonv.Value {
	pattern := regexp.MustCompile(`^\s*\{\s*(?:"jsonrpc"\s*:\s*"2.0"\s*,\s*)?"id"\s*:\s*(-?\d+|"[^"\\]*")`)
	match := pattern.FindStringSubmatch(raw[:min(len(raw), 512)])
	if match == nil {
		return jsonv.Value{}
	}
	id, _ := jsonv.Parse(match[1]) // Missing on an error
	return id
}
