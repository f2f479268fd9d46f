package mcp

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"saidwho/internal/jsonv"
)

// MaxMessage is the longest message that is read, in bytes.
const MaxMessage = 64 << 20

// JSON-RPC's error codes, and MCP's.
const (
	codeParse             = -32700
	codeInvalidRequest    = -32600
	codeMethodNotFound    = -32601
	codeInvalidParams     = -32602
	codeInternal          = -32603
	codeNoResource        = -32002 // up to 2025
	codeVisitURL          = -32042 // in 2025-11-25
	codeHeaderMismatch    = -32020
	codeMissingCapability = -32021
	codeBadVersion        = -32022
)

// rpcError is a failure that has its own JSON-RPC code. Like every error here it may reach the
// model unscreened, so it never quotes a server.
type rpcError struct {
	code int
	text string
	data string // JSON, or empty
}

func (e rpcError) Error() string { return e.text }

func refuse(code int, format string, args ...any) error {
	return rpcError{code: code, text: fmt.Sprintf(format, args...)}
}

var errTooLong = refuse(codeInvalidRequest, "the message is longer than %d MiB", MaxMessage>>20)

// message is one JSON-RPC message: its bytes, and a parsed view of them.
type message struct {
	jsonv.Value
	raw string
	// received holds the headers that a 2026 client sent with it over HTTP.
	received http.Header
	// mirrored holds the arguments to send with it as Mcp-Param headers.
	mirrored mirrored
}

func (m message) id() jsonv.Value      { return m.Get("id") }
func (m message) method() string       { return m.Get("method").Text }
func (m message) params() jsonv.Value  { return m.Get("params") }
func (m message) result() jsonv.Value  { return m.Get("result") }
func (m message) isResponse() bool     { return m.Get("method").Kind == jsonv.Missing }
func (m message) isNotification() bool { return !m.isResponse() && m.id().Kind == jsonv.Missing }
func (m message) failed() bool         { return m.Get("error").Kind == jsonv.Object }

func (m message) meta(key string) jsonv.Value { return m.Get("params", "_meta", key) }

// json returns a part of the message as it was written, or otherwise if the part is missing.
func (m message) json(part jsonv.Value, otherwise string) string {
	if part.Kind == jsonv.Missing {
		return otherwise
	}
	return part.Raw(m.raw)
}

// parse reads a message from either side. It refuses what two readers could take in two ways.
// With an error it returns as much as it could read, so that the answer can carry the id.
func parse(raw string) (message, error) {
	value, err := jsonv.Parse(raw)
	if err != nil {
		return message{}, refuse(codeParse, "not valid JSON: %v", err)
	}
	m := message{Value: value, raw: raw}
	method, id := m.Get("method"), m.id()
	switch {
	case value.Kind == jsonv.Array:
		return m, refuse(codeInvalidRequest, "batches are not supported: send one message at a time")
	case m.Get("jsonrpc").Text != "2.0":
		return m, refuse(codeInvalidRequest, `not a JSON-RPC message: "jsonrpc" must be "2.0"`)
	case m.isResponse() && (m.failed() == (m.result().Kind == jsonv.Object) || min(m.result().Kind, m.Get("error").Kind) > jsonv.Null):
		return m, refuse(codeInvalidRequest, "a message needs a method, or exactly one of result and error")
	case !m.isResponse() && (method.Kind != jsonv.String || m.failed() || m.result().Kind != jsonv.Missing):
		return m, refuse(codeInvalidRequest, "a request needs a method, and has no result or error")
	case !m.isResponse() && id.Kind != jsonv.Missing && id.Kind != jsonv.String && id.Kind != jsonv.Number:
		return m, refuse(codeInvalidRequest, "an id must be a string or a number")
	case m.params().Kind > jsonv.Null && m.params().Kind != jsonv.Object:
		return m, refuse(codeInvalidParams, "params must be an object")
	case m.isNotification() && !strings.HasPrefix(method.Text, "notifications/"):
		return m, refuse(codeInvalidRequest, "a request needs an id")
	}
	return m, exactKeys(value, "jsonrpc", "id", "method", "params", "result", "error")
}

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

func quote(text string) string { return string(jsonv.AppendString(nil, text)) }

// compose makes a message from JSON that this package put together from valid parts.
func compose(raw string) message {
	value, err := jsonv.Parse(raw)
	if err != nil { // a part was nested to the limit already
		return errorTo(message{}, err)
	}
	return message{Value: value, raw: raw}
}

// ownID stands in a request of our own until it is sent: a legacy session may use an id only once.
const ownID = "saidwho"

func request(method, params string) message {
	return compose(`{"jsonrpc":"2.0","id":"` + ownID + `","method":` + quote(method) + `,"params":` + params + `}`)
}

func notification(method, params string) message {
	return compose(`{"jsonrpc":"2.0","method":` + quote(method) + `,"params":` + params + `}`)
}

// resultTo answers req with a result, in the form of req's era.
func resultTo(req message, result string) message {
	return inEraOf(req, compose(`{"jsonrpc":"2.0","id":`+req.json(req.id(), "null")+`,"result":`+result+`}`))
}

func errorTo(req message, err error) message {
	cause, ok := errors.AsType[rpcError](err)
	if !ok {
		cause.code = codeInternal
	}
	if cause.data != "" {
		cause.data = `,"data":` + cause.data
	}
	id := "null"
	if kind := req.id().Kind; kind == jsonv.String || kind == jsonv.Number {
		id = req.id().Raw(req.raw)
	}
	return compose(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s%s}}`,
		id, cause.code, quote("saidwho: "+err.Error()), cause.data))
}
