package records

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Decode fills the struct at out, and words an error for whoever wrote the file.
func (r Record) Decode(out any, options ...json.Options) error {
	if r.Err != nil {
		return r.Err
	}
	if r.Raw[0] != '{' {
		return r.Errorf("want a JSON object, got %.20s", r.Raw)
	}
	err := json.Unmarshal(r.Raw, out, append(options, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))...)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return r.errorAt(syntax.ByteOffset, syntax.JSONPointer, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return r.Errorf("%w", err)
	}
	cause := semantic.Err
	if cause == nil || semantic.GoType.Kind() == reflect.Uint || semantic.GoType.Kind() == reflect.Int {
		cause = fmt.Errorf("want %s", describe(semantic.GoType))
	}
	return r.errorAt(semantic.ByteOffset, semantic.JSONPointer, cause)
}

func (r Record) errorAt(offset int64, pointer jsontext.Pointer, cause error) error {
	r.Line += lines(r.Raw[:min(int(offset), len(r.Raw))])
	return r.Errorf("%q: %w", strings.TrimPrefix(string(pointer), "/"), cause)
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
