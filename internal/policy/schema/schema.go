// Package schema describes the policy format to editors, as a JSON Schema.
package schema

import (
	_ "embed"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"saidwho/internal/policy"
	"saidwho/internal/text/yamlfile"
)

//go:embed descriptions.yaml
var descriptionsFile []byte

// descriptions are the help texts, by Go type and then by key.
type descriptions map[string]map[string]string

// New derives the schema from the types that a policy is read into, so the two cannot differ.
func New() (*jsonschema.Schema, error) {
	var d descriptions
	if err := yamlfile.Decode("descriptions.yaml", descriptionsFile, &d); err != nil {
		return nil, err
	}
	schema := d.schemaFor(reflect.TypeFor[policy.Policy]())
	schema.Schema, schema.Title = "http://json-schema.org/draft-07/schema#", "saidwho policy"
	schema.Required = []string{"version"}
	schema.Properties["version"].Const = new(any(1))
	return schema, nil
}

func (d descriptions) schemaFor(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		return d.schemaFor(t.Elem())
	}
	switch v := reflect.Zero(t).Interface().(type) {
	case yamlfile.Choice:
		return oneOf(v.Choices()...)
	case policy.From:
		return oneOf("LOW", "MEDIUM", "HIGH", "CRITICAL", "low", "medium", "high", "critical")
	case policy.AlwaysTrue:
		return &jsonschema.Schema{Const: new(any(true))}
	case policy.Window:
		return &jsonschema.Schema{Type: "string", Pattern: `^(session|[0-9]+d|([0-9.]+(ms|s|m|h))+)$`}
	case policy.Detail:
		values := d.schemaFor(reflect.TypeOf(v.Values))
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{oneOf(policy.DetailShapes()...), values}}
	case policy.Schema:
		return &jsonschema.Schema{Type: "object"}
	}
	switch t.Kind() {
	case reflect.Struct:
		return d.structSchema(t)
	case reflect.Map:
		schema := &jsonschema.Schema{Type: "object", AdditionalProperties: d.schemaFor(t.Elem())}
		if keys := d.schemaFor(t.Key()); keys.Enum != nil {
			schema.PropertyNames = keys
		}
		return schema
	case reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: d.schemaFor(t.Elem())}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer", Minimum: new(0.0)}
	case reflect.String:
		return &jsonschema.Schema{Types: []string{"string", "number", "boolean"}} // YAML reads any scalar as text
	}
	return &jsonschema.Schema{}
}

func (d descriptions) structSchema(t reflect.Type) *jsonschema.Schema {
	never := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: never}
	for key, field := range yamlfile.Fields(t) {
		schema.Properties[key] = d.schemaFor(field)
		schema.Properties[key].Description = d[t.Name()][key]
		schema.PropertyOrder = append(schema.PropertyOrder, key)
	}
	return schema
}

func oneOf(choices ...string) *jsonschema.Schema {
	schema := &jsonschema.Schema{}
	for _, choice := range choices {
		schema.Enum = append(schema.Enum, choice)
	}
	return schema
}
