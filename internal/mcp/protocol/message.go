// Package protocol reads, builds and edits MCP messages of both eras. A message stays raw JSON-RPC,
// so what is not changed passes byte for byte.
package protocol

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"saidwho/internal/text/jsonv"
)

// MaxMessage is the longest message that is read, in bytes.
const MaxMessage = 64 << 20

// JSON-RPC's error codes, and MCP's.
const (
	CodeParse             = -32700
	CodeInvalidRequest    = -32600
	CodeMethodNotFound    = -32601
	CodeInvalidParams     = -32602
	CodeInternal          = -32603
	CodeNoResource        = -32002 // up to 2025
	CodeVisitURL          = -32042 // in 2025-11-25
	CodeHeaderMismatch    = -32020
	CodeMissingCapability = -32021
	CodeBadVersion        = -32022
)

// Error is a failure that has its own JSON-RPC code. Like every error here it may reach the
// model unscreened, so it never quotes a server.
type Error struct {
	Code int
	text string
	data string // JSON, or empty
}

func (e Error) Error() string { return e.text }

func Refuse(code int, format string, args ...any) error {
	return Error{Code: code, text: fmt.Sprintf(format, args...)}
}

var ErrTooLong = Refuse(CodeInvalidRequest, "the message is longer than %d MiB", MaxMessage>>20)

// Message is one JSON-RPC message: its bytes, and a parsed view of them.
type Message struct {
	jsonv.Value
	JSON string
	// Received holds the headers that a 2026 client sent with it over HTTP.
	Received http.Header
	// Mirrored holds the arguments to send with it as Mcp-Param headers.
	Mirrored Mirrored
}

func (m Message) ID() jsonv.Value      { return m.Get("id") }
func (m Message) Method() string       { return m.Get("method").Text }
func (m Message) Params() jsonv.Value  { return m.Get("params") }
func (m Message) Result() jsonv.Value  { return m.Get("result") }
func (m Message) IsResponse() bool     { return m.Get("method").Kind == jsonv.Missing }
func (m Message) IsNotification() bool { return !m.IsResponse() && m.ID().Kind == jsonv.Missing }
func (m Message) Failed() bool         { return m.Get("error").Kind == jsonv.Object }

func (m Message) Meta(key string) jsonv.Value { return m.Get("params", "_meta", key) }

func ErrorCode(response Message) int {
	code, _ := strconv.Atoi(response.Get("error", "code").Text)
	return code
}

// RawOr returns a part of the message as it was written, or otherwise if the part is missing.
func (m Message) RawOr(part jsonv.Value, otherwise string) string {
	if part.Kind == jsonv.Missing {
		return otherwise
	}
	return part.Raw(m.JSON)
}

func Quote(text string) string { return string(jsonv.AppendString(nil, text)) }

// Compose makes a message from JSON that this package put together from valid parts.
func Compose(raw string) Message {
	value, err := jsonv.Parse(raw)
	if err != nil { // a part was nested to the limit already
		return ErrorTo(Message{}, err)
	}
	return Message{Value: value, JSON: raw}
}

// OwnID stands in a request of our own until it is sent: a legacy session may use an id only once.
const OwnID = "saidwho"

func Request(method, params string) Message {
	return Compose(`{"jsonrpc":"2.0","id":"` + OwnID + `","method":` + Quote(method) + `,"params":` + params + `}`)
}

func Notification(method, params string) Message {
	return Compose(`{"jsonrpc":"2.0","method":` + Quote(method) + `,"params":` + params + `}`)
}

// ResultTo answers req with a result, in the form of req's era.
func ResultTo(req Message, result string) Message {
	return InEraOf(req, Compose(`{"jsonrpc":"2.0","id":`+req.RawOr(req.ID(), "null")+`,"result":`+result+`}`))
}

func ErrorTo(req Message, err error) Message {
	cause, ok := errors.AsType[Error](err)
	if !ok {
		cause.Code = CodeInternal
	}
	if cause.data != "" {
		cause.data = `,"data":` + cause.data
	}
	id := "null"
	if isID(req.ID()) {
		id = req.ID().Raw(req.JSON)
	}
	return Compose(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s%s}}`,
		id, cause.Code, Quote("saidwho: "+err.Error()), cause.data))
}
