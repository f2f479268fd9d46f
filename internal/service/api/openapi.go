package api

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"saidwho"
	"saidwho/internal/base/version"
	"saidwho/internal/service/auth"
	"saidwho/internal/service/server"
	"saidwho/internal/storage/store"
	"saidwho/scan"
)

type object = map[string]any

type failure struct {
	Error server.Error `json:"error"`
}

type health struct {
	Status string `json:"status"`
}

// describer makes the OpenAPI document.
type describer struct {
	schemas object
	err     error
}

func describe(routes []route) (object, error) {
	d, paths := &describer{schemas: object{}}, map[string]object{}
	none := reflect.TypeFor[nothing]()
	for _, r := range append(routes,
		route{
			pattern: "GET /healthz", name: "health", summary: "Say whether the store can be read.",
			access: server.Open, in: none, out: reflect.TypeFor[health](),
		},
		route{
			pattern: "GET /metrics", name: "metrics", summary: "Read the metrics, for Prometheus.",
			access: server.Monitors, in: none,
		},
	) {
		method, path, _ := strings.Cut(r.pattern, " ")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = d.operation(r, method)
	}
	return object{
		"openapi": "3.1.0",
		"info": object{
			"title": "saidwho", "version": version.Version, "summary": "A prompt-injection firewall for AI agents.",
		},
		"paths":    paths,
		"security": []object{{"token": []string{}}},
		"components": object{
			"schemas":         d.schemas,
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
	}, d.err
}

func (d *describer) operation(r route, method string) object {
	success := object{"text/plain": object{"schema": object{"type": "string"}}}
	if r.out != nil {
		success = d.content(r.out)
	}
	refusal := d.content(reflect.TypeFor[failure]())
	operation := object{
		"operationId": r.name, "summary": r.summary,
		"description": "Open to " + r.access.String() + ".", "parameters": d.parameters(r, method),
		"responses": object{
			"200": object{"description": "Done.", "content": success},
			"4XX": object{"description": "Refused.", "content": refusal},
			"503": object{"description": "The store is unavailable. Nothing is allowed; try again.", "content": refusal},
		},
	}
	if r.access == server.Open {
		operation["security"] = []object{}
	}
	if method == http.MethodPost && r.in.NumField() > 0 {
		operation["requestBody"] = object{"required": len(d.schema(r.in).Required) > 0, "content": d.content(r.in)}
	}
	return operation
}

func (d *describer) parameters(r route, method string) (list []object) {
	if strings.Contains(r.pattern, "{id}") {
		list = append(list, object{
			"name": "id", "in": "path", "required": true, "schema": object{"type": "string", "minLength": 1},
		})
	}
	if r.keyIsID || r.keyReplays {
		list = append(list, object{"name": retryHeader, "in": "header", "schema": object{"type": "string"},
			"description": "A random value for this request. A retry that repeats it changes nothing twice."})
	}
	if fields := d.schema(r.in).Properties; method != http.MethodPost {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			list = append(list, object{"name": name, "in": "query", "schema": fields[name]})
		}
	}
	return list
}

func (d *describer) content(t reflect.Type) object {
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	d.schemas[name] = d.schema(t)
	return object{"application/json": object{"schema": object{"$ref": "#/components/schemas/" + name}}}
}

func (d *describer) schema(t reflect.Type) *jsonschema.Schema {
	oneOf := func(names ...any) *jsonschema.Schema { return &jsonschema.Schema{Type: "string", Enum: names} }
	arguments := &jsonschema.Schema{Types: []string{"object", "string"}, Description: "An object, or a string that holds one."}
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
		reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[store.Key]():       {Type: "string", Pattern: "^[0-9a-f]{32}$"},
		reflect.TypeFor[json.RawMessage](): arguments,
		reflect.TypeFor[scan.Level]():      oneOf("SAFE", "LOW", "MEDIUM", "HIGH", "CRITICAL", "INVALID"),
		reflect.TypeFor[saidwho.Verdict](): oneOf("allow", "confirm", "deny"),
		reflect.TypeFor[auth.Role]():       oneOf(auth.Agent, auth.Approver, auth.Admin, auth.Monitor),
	}})
	if err != nil {
		d.err = err
		return new(jsonschema.Schema)
	}
	tighten(schema)
	return schema
}

// tighten adds what Go's types cannot say: nothing is null, and a grant or a tool's name is never empty.
func tighten(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	s.Types = slices.DeleteFunc(slices.Clone(s.Types), func(name string) bool { return name == "null" })
	if len(s.Types) == 1 {
		s.Type, s.Types = s.Types[0], nil
	}
	if grant := s.Properties["grant"]; grant != nil {
		grant.MinLength = new(1)
	}
	if s.Properties["arguments"] != nil && slices.Contains(s.Required, "tool") {
		s.Properties["tool"].MinLength = new(1)
	}
	tighten(s.Items)
	for _, property := range s.Properties {
		tighten(property)
	}
}
