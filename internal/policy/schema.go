package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"saidwho/internal/text/jsonv"
	"saidwho/internal/text/yamlfile"
)

// Schema is a JSON Schema for a call's arguments.
type Schema struct {
	source       []byte
	open, closed *jsonschema.Resolved
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Schema) UnmarshalYAML(node *yaml.Node) error {
	var written any
	err := node.Decode(&written)
	if err == nil {
		err = (&references{root: written}).check(written)
	}
	if err == nil {
		s.source, err = json.Marshal(written)
	}
	if err == nil {
		s.open, err = resolve(s.source, false)
	}
	if err == nil {
		s.closed, err = resolve(s.source, true)
	}
	if err != nil {
		return yamlfile.Errorf(node, "not a usable JSON Schema: %v", err)
	}
	return nil
}

// MarshalJSON gives the schema as it was written.
func (s *Schema) MarshalJSON() ([]byte, error) { return s.source, nil }

// Matches reports whether the arguments fit the schema as it was written.
func (s *Schema) Matches(arguments jsonv.Value) bool {
	return s.open.Validate(arguments.AnyFloat()) == nil
}

// Validate is Matches, but it also refuses fields that the schema does not list, and says why.
func (s *Schema) Validate(arguments jsonv.Value) error {
	return s.closed.Validate(arguments.AnyFloat())
}

// Declares reports whether the schema lists the argument, named with dots. A nil Schema lists none.
func (s *Schema) Declares(argument string) bool {
	return s != nil && declares(s.open.Schema(), argument)
}

func declares(s *jsonschema.Schema, argument string) bool {
	if s == nil {
		return false
	}
	name, rest, nested := strings.Cut(argument, ".")
	if inner, ok := s.Properties[name]; ok && (!nested || declares(inner, rest)) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Items}),
		func(part *jsonschema.Schema) bool { return declares(part, argument) })
}

func resolve(source []byte, closed bool) (*jsonschema.Resolved, error) {
	schema := new(jsonschema.Schema)
	if err := json.Unmarshal(source, schema); err != nil {
		return nil, err
	}
	if err := prepare(schema, closed, closed); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// prepare refuses mistyped keywords, which a validator would pass over. With closed, an object
// that lists its fields takes no others. The branches of allOf and its kin are closed together.
func prepare(s *jsonschema.Schema, closed, closeHere bool) error {
	if s == nil {
		return nil
	}
	for _, keyword := range slices.Sorted(maps.Keys(s.Extra)) {
		if !strings.HasPrefix(keyword, "x-") {
			return fmt.Errorf("unknown keyword %q", keyword)
		}
	}
	if slices.ContainsFunc(s.Enum, isInexact) || s.Const != nil && isInexact(*s.Const) {
		return errors.New("a number of 2^53 or more in enum or const would match its neighbours; list it in a constraint")
	}
	for _, name := range append([]string{s.Type}, s.Types...) {
		if !slices.Contains([]string{"", "null", "boolean", "object", "array", "number", "integer", "string"}, name) {
			return fmt.Errorf("unknown type %q", name)
		}
	}
	branches := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Then, s.Else},
		slices.Collect(maps.Values(s.Defs)), slices.Collect(maps.Values(s.Definitions)))
	members := slices.Concat(slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.PatternProperties)),
		s.PrefixItems, []*jsonschema.Schema{s.Items, s.AdditionalProperties})
	tests := []*jsonschema.Schema{s.If, s.Not, s.Contains, s.PropertyNames}
	err := cmp.Or(prepareAll(members, closed, closed), prepareAll(branches, closed, false), prepareAll(tests, false, false))
	if err != nil {
		return err
	}
	if closeHere {
		refuseOtherFields(s)
	}
	return nil
}

func prepareAll(schemas []*jsonschema.Schema, closed, closeHere bool) error {
	for _, s := range schemas {
		if err := prepare(s, closed, closeHere); err != nil {
			return err
		}
	}
	return nil
}

// refuseOtherFields closes a schema that lists fields, and does not say what to do with others.
func refuseOtherFields(s *jsonschema.Schema) {
	branches := slices.Concat(s.AllOf, s.AnyOf, s.OneOf)
	listsFields := s.Properties != nil || s.Ref != "" ||
		slices.ContainsFunc(branches, func(b *jsonschema.Schema) bool { return b != nil && b.Properties != nil })
	if !listsFields || s.AdditionalProperties != nil || s.UnevaluatedProperties != nil {
		return
	}
	refuse := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	if s.Ref == "" && len(branches) == 0 && s.If == nil {
		s.AdditionalProperties = refuse // its error names the field, and draft 7 has it too
	} else {
		s.UnevaluatedProperties = refuse
	}
}

func isInexact(v any) bool {
	number, _ := v.(float64)
	return math.Abs(number) >= 1<<53
}
