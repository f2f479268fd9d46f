package protocol

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"saidwho/internal/text/jsonv"
)

// Parse reads a message from either side. It refuses what two readers could take in two ways.
// With an error it returns as much as it could read, so that the answer can carry the id.
func Parse(raw string) (Message, error) {
	value, err := jsonv.Parse(raw)
	if err != nil {
		return Message{}, Refuse(CodeParse, "not valid JSON: %v", err)
	}
	m := Message{Value: value, JSON: raw}
	switch {
	case value.Kind == jsonv.Array:
		err = Refuse(CodeInvalidRequest, "batches are not supported: send one message at a time")
	case m.Get("jsonrpc").Text != "2.0":
		err = Refuse(CodeInvalidRequest, `not a JSON-RPC message: "jsonrpc" must be "2.0"`)
	case m.IsResponse():
		err = checkResponse(m)
	default:
		err = checkRequest(m)
	}
	if err != nil {
		return m, err
	}
	if !IsObjectOrAbsent(m.Params()) {
		return m, Refuse(CodeInvalidParams, "params must be an object")
	}
	return m, ExactKeys(value, "jsonrpc", "id", "method", "params", "result", "error")
}

func checkResponse(m Message) error {
	result, failure := m.Result().Kind, m.Get("error").Kind
	succeeded, failed := result == jsonv.Object && failure <= jsonv.Null, failure == jsonv.Object && result <= jsonv.Null
	if !succeeded && !failed {
		return Refuse(CodeInvalidRequest, "a message needs a method, or exactly one of result and error")
	}
	return nil
}

// checkRequest takes notifications too.
func checkRequest(m Message) error {
	switch {
	case m.Get("method").Kind != jsonv.String || m.Failed() || m.Result().Kind != jsonv.Missing:
		return Refuse(CodeInvalidRequest, "a request needs a method, and has no result or error")
	case m.IsNotification() && !strings.HasPrefix(m.Method(), "notifications/"):
		return Refuse(CodeInvalidRequest, "a request needs an id")
	case !m.IsNotification() && !isID(m.ID()):
		return Refuse(CodeInvalidRequest, "an id must be a string or a number")
	}
	return nil
}

func isID(v jsonv.Value) bool { return v.Kind == jsonv.String || v.Kind == jsonv.Number }

func IsObjectOrAbsent(v jsonv.Value) bool { return v.Kind == jsonv.Object || v.Kind <= jsonv.Null }

// ParseFromClient is parse, and also refuses a call that a lenient server would read differently.
func ParseFromClient(raw string) (Message, error) {
	m, err := Parse(raw)
	if err != nil {
		return m, err
	}
	if !utf8.ValidString(raw) {
		return m, Refuse(CodeParse, "the message is not valid UTF-8")
	}
	for _, judged := range []string{"tools/call", "resources/read"} {
		if m.Method() != judged && resembles(m.Method(), judged) {
			return m, Refuse(CodeMethodNotFound, "the method must be spelt %q", judged)
		}
	}
	return m, ExactKeys(m.Params(), "name", "arguments", "uri", "_meta", "requestState", "inputResponses")
}

// ExactKeys refuses a key of the object that is nearly one of names.
func ExactKeys(object jsonv.Value, names ...string) error {
	for _, member := range object.Items {
		if slices.Contains(names, member.Key) {
			continue
		}
		for _, name := range names {
			if resembles(member.Key, name) {
				return Refuse(CodeInvalidRequest, "a key must be spelt %q", name)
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

// LeadingID finds the id at the start of a message that does not parse.
func LeadingID(raw string) jsonv.Value {
	pattern := regexp.MustCompile(`^\s*\{\s*(?:"jsonrpc"\s*:\s*"2.0"\s*,\s*)?"id"\s*:\s*(-?\d+|"[^"\\]*")`)
	match := pattern.FindStringSubmatch(raw[:min(len(raw), 512)])
	if match == nil {
		return jsonv.Value{}
	}
	id, _ := jsonv.Parse(match[1]) // Missing on an error
	return id
}
