package measure

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// decode fills the struct at out, and words an error for whoever wrote the file.
func (r record) decode(out any, options ...json.Options) error {
	if r.err != nil {
		return r.err
	}
	if r.raw[0] != '{' {
		return r.errorf("want a JSON object, got %.20s", r.raw)
	}
	err := json.Unmarshal(r.raw, out, append(options, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))...)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return r.errorAt(syntax.ByteOffset, syntax.JSONPointer, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return r.errorf("%w", err)
	}
	cause := semantic.Err
	if cause == nil || semantic.GoType.Kind() == reflect.Uint || semantic.GoType.Kind() == reflect.Int {
		cause = fmt.Errorf("want %s", describe(semantic.GoType))
	}
	return r.errorAt(semantic.ByteOffset, semantic.JSONPointer, cause)
}

func (r record) errorAt(offset int64, pointer jsontext.Pointer, cause error) error {
	r.line += lines(r.raw[:min(int(offset), len(r.raw))])
	return r.errorf("%q: %w", strings.TrimPrefix(string(pointer), "/"), cause)
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	}
	return "a whole number, 0 or more"
}

// An ID names a case or a run. A file may give it as a string or a number.
type ID string

// UnmarshalJSONFrom reads a string or a number.
func (id *ID) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind != '"' && kind != '0' {
		return errors.New("want a string or a number")
	}
	token, err := decoder.ReadToken()
	*id = ID(token.String())
	return err
}

// normal is a label as we compare it.
func normal(label string) string { return strings.ToLower(strings.TrimSpace(label)) }
