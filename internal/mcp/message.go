package mcp

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"saidwho/internal/text/jsonv"
)

// maxMessage is the longest message that is read, in bytes.
const maxMessage = 64 << 20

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

var errTooLong = refuse(codeInvalidRequest, "the message is longer than %d MiB", maxMessage>>20)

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

func errorCode(response message) int {
	code, _ := strconv.Atoi(response.Get("error", "code").Text)
	return code
}

// json returns a part of the message as it was written, or otherwise if the part is missing.
func (m message) json(part jsonv.Value, otherwise string) string {
	if part.Kind == jsonv.Missing {
		return otherwise
	}
	return part.Raw(m.raw)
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
	if isID(req.id()) {
		id = req.id().Raw(req.raw)
	}
	return compose(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s%s}}`,
		id, cause.code, quote("saidwho: "+err.Error()), cause.data))
}
