package servicetest

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"saidwho/internal/base/must"
)

type content struct {
	Content map[string]struct {
		Schema struct {
			Ref string `json:"$ref"`
		}
	}
}

type operation struct {
	RequestBody content
	Responses   map[string]content
}

// contract holds requests and answers to the document that the service publishes.
type contract struct {
	t          *testing.T
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*jsonschema.Schema }

	routes    *http.ServeMux
	succeeded sync.Map // by route
}

func (r *replica) holdToContract() *contract {
	c := &contract{t: r.t, routes: http.NewServeMux()}
	if err := json.Unmarshal([]byte(r.expect(200, "", "GET /openapi.json", nil).body), c); err != nil {
		r.t.Fatal(err)
	}
	for _, route := range c.all() {
		c.routes.Handle(route, http.NotFoundHandler())
	}
	r.contract = c
	return c
}

func (c *contract) all() (routes []string) {
	for path, methods := range c.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	return routes
}

func (c *contract) check(request *http.Request, sent string, got reply) {
	_, route := c.routes.Handler(request)
	method, path, _ := strings.Cut(route, " ")
	op, known := c.Paths[path][strings.ToLower(method)]
	switch {
	case !known:
		c.t.Errorf("%s %s is not in the document", request.Method, request.URL.Path)
	case got.status == http.StatusOK:
		c.succeeded.Store(route, true)
		c.validate(route, op.RequestBody, sent)
		c.validate(route, op.Responses["200"], got.body)
	case got.status/100 == 4:
		c.validate(route, op.Responses["4XX"], got.body)
	default:
		c.t.Errorf("%s: %d %s", route, got.status, got.body)
	}
}

func (c *contract) validate(route string, described content, text string) {
	name, isJSON := strings.CutPrefix(described.Content["application/json"].Schema.Ref, "#/components/schemas/")
	if !isJSON || text == "" {
		return
	}
	var value any
	err := json.Unmarshal([]byte(text), &value)
	if err == nil {
		err = must.Get(c.Components.Schemas[name].CloneSchemas().Resolve(nil)).Validate(value)
	}
	if err != nil {
		c.t.Errorf("%s: not a %s: %v", route, name, err)
	}
}
