// Package jsonv is the one JSON value: ordered, with exact numbers, and with duplicate keys refused.
//
// Structs go through encoding/json. Its second version, from go-json-experiment, is only for what the first cannot do:
// refusing duplicate keys and invalid UTF-8, giving the place of an error, and writing a nil list as [].
package jsonv

import (
	"encoding/json"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is a value's JSON type.
type Kind uint8

// The zero Value is Missing, so lookups chain without checks.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Value is one JSON value.
type Value struct {
	Kind Kind
	// Start and End are byte offsets into the text given to Parse, for splicing.
	Start, End int32
	// Key is the value's name in the object that holds it.
	Key string
	// Text is a string's content, or a number, true or false as written.
	Text string
	// Items are an array's elements or an object's members.
	Items []Value
}

// ObjectOf builds an object from keys and their values in turn: strings, booleans or Values.
func ObjectOf(pairs ...any) Value {
	v := Value{Kind: Object}
	for pair := range slices.Chunk(pairs, 2) {
		var member Value
		switch given := pair[1].(type) {
		case string:
			member = Value{Kind: String, Text: given}
		case bool:
			member = Value{Kind: Bool, Text: strconv.FormatBool(given)}
		default:
			member = given.(Value)
		}
		member.Key = pair[0].(string)
		v.Items = append(v.Items, member)
	}
	return v
}

// Get follows object keys, and returns a Missing value where the path ends early.
func (v Value) Get(path ...string) Value {
	for _, key := range path {
		i := slices.IndexFunc(v.Items, func(item Value) bool { return item.Key == key })
		if v.Kind != Object || i < 0 {
			return Value{}
		}
		v = v.Items[i]
	}
	return v
}

// Strings yields every string in the value, in the order written. Keys are not among them.
func (v Value) Strings() iter.Seq[Value] {
	return func(yield func(Value) bool) { v.yieldStrings(yield) }
}

func (v Value) yieldStrings(yield func(Value) bool) bool {
	if v.Kind == String {
		return yield(v)
	}
	return !slices.ContainsFunc(v.Items, func(item Value) bool { return !item.yieldStrings(yield) })
}

// Raw returns the value as it stands in the text given to Parse.
func (v Value) Raw(source string) string { return source[v.Start:v.End] }

// Empty reports whether the value is absent, null, or an empty string, array or object.
func (v Value) Empty() bool { return v.Text == "" && len(v.Items) == 0 }

// Any converts to the types of encoding/json, with numbers as json.Number.
func (v Value) Any() any {
	return v.convert(func(number string) any { return json.Number(number) })
}

// AnyFloat is Any with numbers as float64, for libraries that know no other.
func (v Value) AnyFloat() any {
	return v.convert(func(number string) any {
		f, _ := json.Number(number).Float64()
		return max(-math.MaxFloat64, min(f, math.MaxFloat64)) // the schema library takes an infinity for 0
	})
}

func (v Value) convert(number func(string) any) any {
	switch v.Kind {
	case Bool:
		return v.Text == "true"
	case Number:
		return number(v.Text)
	case String:
		return v.Text
	case Array:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.convert(number)
		}
		return items
	case Object:
		members := make(map[string]any, len(v.Items))
		for _, item := range v.Items {
			members[item.Key] = item.convert(number)
		}
		return members
	default:
		return nil
	}
}

// Append writes the value as compact JSON, in its own order.
func (v Value) Append(out []byte) []byte { return v.append(out, false) }

// AppendCanonical is Append with keys sorted, so that equal values give equal bytes.
func (v Value) AppendCanonical(out []byte) []byte { return v.append(out, true) }

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.Append(nil), nil }

func (v Value) append(out []byte, sorted bool) []byte {
	switch v.Kind {
	case Bool, Number:
		return append(out, v.Text...)
	case String:
		return AppendString(out, v.Text)
	case Array:
		return append(v.appendItems(append(out, '['), sorted), ']')
	case Object:
		if sorted && !slices.IsSortedFunc(v.Items, byKey) {
			v.Items = slices.Clone(v.Items)
			slices.SortFunc(v.Items, byKey)
		}
		return append(v.appendItems(append(out, '{'), sorted), '}')
	default:
		return append(out, "null"...)
	}
}

func (v Value) appendItems(out []byte, sorted bool) []byte {
	for i, item := range v.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.Kind == Object {
			out = append(AppendString(out, item.Key), ':')
		}
		out = item.append(out, sorted)
	}
	return out
}

func byKey(a, b Value) int { return strings.Compare(a.Key, b.Key) }

// AppendString writes text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // the error only reports that replacement
	return out
}
