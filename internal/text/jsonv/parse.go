package jsonv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is the deepest nesting that is read.
const maxDepth = 128

// MaxValues is the most values that one text may hold. Each takes far more memory than its text.
const MaxValues = 1 << 21

// ErrTooMany is the cause where a text holds more values than are read.
var ErrTooMany = errors.New("too many values")

var errTooDeep = fmt.Errorf("nested deeper than %d levels", maxDepth)

// SyntaxError is a fault at a byte offset of the text.
type SyntaxError struct {
	Offset int
	Cause  error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%v, at byte %d", e.Cause, e.Offset) }
func (e *SyntaxError) Unwrap() error { return e.Cause }

// Parse reads exactly one JSON value. Its strings share memory with text.
// Errors give a place and a cause, and quote no more than one character of the text.
func Parse(text string) (Value, error) { return ParseAtMost(text, MaxValues) }

// ParseAtMost is Parse with a lower limit on the number of values.
func ParseAtMost(text string, values int) (Value, error) {
	if len(text) > math.MaxInt32 {
		return Value{}, &SyntaxError{math.MaxInt32, errors.New("too long")}
	}
	p := parsers.Get().(*parser)
	defer p.release()
	p.text, p.room = text, values
	// The decoder reads the text in place, and never writes to it.
	p.input = *bytes.NewBuffer(unsafe.Slice(unsafe.StringData(text), len(text)))
	// A lone surrogate escape is legal JSON that JavaScript writes when it cuts a string short.
	p.decoder.Reset(&p.input, jsontext.AllowInvalidUTF8(true))

	v, err := p.value(0)
	if err == nil && strings.TrimLeft(text[v.End:], " \t\r\n") != "" {
		err = errors.New("text after the end of the value")
	}
	if err != nil {
		return Value{}, p.place(err)
	}
	return v, nil
}

type parser struct {
	text    string
	room    int // for more values
	input   bytes.Buffer
	decoder jsontext.Decoder
	pending []Value // items of the arrays and objects that are still open
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

const maxPooled = 1 << 20

func (p *parser) release() {
	if len(p.text) > maxPooled {
		return // a pool would keep the large buffers alive
	}
	clear(p.pending)
	p.text, p.pending = "", p.pending[:0]
	parsers.Put(p)
}

func (p *parser) place(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return &SyntaxError{int(syntax.ByteOffset), syntax.Err}
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return &SyntaxError{int(p.decoder.InputOffset()), err}
}

func (p *parser) value(depth int) (Value, error) {
	p.room--
	if p.room < 0 {
		return Value{}, ErrTooMany
	}
	switch p.decoder.PeekKind() {
	case '[':
		return p.items(Array, ']', depth+1)
	case '{':
		return p.items(Object, '}', depth+1)
	default:
		return p.scalar()
	}
}

func (p *parser) scalar() (Value, error) {
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return Value{}, err
	}
	end := int32(p.decoder.InputOffset())
	v := Value{Kind: Number, Start: end - int32(len(raw)), End: end}
	v.Text = v.Raw(p.text)
	switch raw[0] {
	case 'n':
		v.Kind, v.Text = Null, ""
	case 't', 'f':
		v.Kind = Bool
	case '"':
		v.Kind, v.Text = String, v.Text[1:len(raw)-1]
		if strings.IndexByte(v.Text, '\\') >= 0 {
			unquoted, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw) // already validated
			v.Text = unsafe.String(unsafe.SliceData(unquoted), len(unquoted))
		}
	}
	return v, nil
}

func (p *parser) items(kind Kind, closer jsontext.Kind, depth int) (Value, error) {
	if depth > maxDepth {
		return Value{}, errTooDeep
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	v := Value{Kind: kind, Start: int32(p.decoder.InputOffset()) - 1}
	first := len(p.pending)
	for p.decoder.PeekKind() != closer {
		var key Value
		var err error
		if kind == Object {
			if key, err = p.scalar(); err != nil {
				return Value{}, err
			}
		}
		item, err := p.value(depth)
		if err != nil {
			return Value{}, err
		}
		item.Key = key.Text
		p.pending = append(p.pending, item)
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	v.End = int32(p.decoder.InputOffset())
	v.Items = slices.Clone(p.pending[first:])
	clear(p.pending[first:])
	p.pending = p.pending[:first]
	return v, nil
}
