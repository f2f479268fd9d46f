package schema

import (
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"saidwho/internal/policy"
	"saidwho/internal/text/yamlfile"
	"saidwho/packs"
)

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	schema, err := New()
	if err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]bool{
		"version: 1\nactions: {a: {effect: external_write, limits: {calls: 2, per: 1h30m}, arguments: {type: object}}}": true,
		"version: 1\nscreening: {channels: {mail: {restrict: MEDIUM}}}\nknown: {phone: [5550100]}":                      true,
		"version: 2":                                                false,
		"version: 1\naction: {}":                                    false,
		"version: 1\nknown: {mail: [a]}":                            false,
		"version: 1\ndefaults: {preserve_provenance: false}":        false,
		"version: 1\nactions: {a: {effect: write}}":                 false,
		"version: 1\nactions: {a: {effect: read_only, content: a}}": false,
	}
	for _, name := range packs.Names() {
		text, _ := packs.FS.ReadFile(name + ".yaml")
		files[string(text)] = true
	}
	for text, valid := range files {
		var document any
		if err := yamlfile.Decode("p.yaml", []byte(text), &document); err != nil {
			t.Fatal(err)
		}
		_, loaded := policy.Parse("p.yaml", []byte(text))
		if checked := resolved.Validate(document); (checked == nil) != valid || (loaded == nil) != valid {
			t.Errorf("%.200s\nvalid is %v, but the schema says %v and the loader %v", text, valid, checked, loaded)
		}
	}
}

func TestEveryKeyIsDescribed(t *testing.T) {
	var walk func(path string, schema *jsonschema.Schema)
	walk = func(path string, schema *jsonschema.Schema) {
		if schema == nil {
			return
		}
		for key, property := range schema.Properties {
			if property.Description == "" {
				t.Errorf("%s.%s has no line in descriptions.yaml", path, key)
			}
			walk(path+"."+key, property)
		}
		walk(path+".*", schema.Items)
		walk(path+".*", schema.AdditionalProperties)
	}
	schema, err := New()
	if err != nil {
		t.Fatal(err)
	}
	walk("policy", schema)
}
