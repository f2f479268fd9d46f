package gateway

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

const (
	// separator joins a server's name to the names of its tools and prompts.
	separator = "__"
	// fanOutTime bounds a request to all servers, so that one that hangs does not hide the others.
	fanOutTime = 25 * time.Second
)

// router makes several servers look like one.
type router struct {
	members []member
	owners  owners
	logf    func(format string, args ...any)
}

type member struct {
	protocol.Server
	name string
}

func (r *router) Call(ctx context.Context, req message, from client) (message, error) {
	switch method := req.Method(); {
	case method == "initialize" || method == "server/discover":
		return r.greet(ctx, req, from)
	case protocol.ListKey(method) != "":
		return r.list(ctx, req, from)
	case method == "subscriptions/listen":
		return r.listen(ctx, req, from)
	case method == "logging/setLevel":
		r.broadcast(ctx, req, from)
		return protocol.ResultTo(req, "{}"), nil
	case method == "ping":
		return protocol.ResultTo(req, "{}"), nil
	}
	to, req, err := r.route(ctx, req)
	if err != nil {
		return message{}, err
	}
	response, err := to.Call(ctx, req, from)
	r.owners.learn(to.name, response.Result())
	return response, err
}

// route finds the server that a request is for, and gives the request that server's own names.
func (r *router) route(ctx context.Context, req message) (member, message, error) {
	params := req.Params()
	if req.Method() == "completion/complete" {
		params = params.Get("ref")
	}
	var name string
	switch kind, _, _ := strings.Cut(req.Method(), "/"); {
	case kind == "tasks":
		name = r.owners.ofTask(params.Get("taskId").Text)
	case kind == "resources" || kind == "completion" && params.Get("type").Text == "ref/resource":
		uri := params.Get("uri").Text
		for _, method := range []string{"resources/list", "resources/templates/list"} {
			if r.owners.ofResource(uri) == "" {
				_, _ = r.list(ctx, protocol.SameClient(req, method, "{}"), protocol.Nobody{}) // for what it learns
			}
		}
		name = r.owners.ofResource(uri)
	case kind == "tools" || kind == "prompts" || kind == "completion":
		if prefix, own, found := strings.Cut(params.Get("name").Text, separator); found {
			name, req = prefix, req.Edited(params.Get("name").Replace(protocol.Quote(own)))
		}
	default:
		return member{}, req, protocol.Refuse(protocol.CodeMethodNotFound,
			"with several servers, this method has no one to go to")
	}
	i := slices.IndexFunc(r.members, func(m member) bool { return m.name == name })
	if i < 0 {
		return member{}, req, protocol.Refuse(protocol.CodeInvalidParams, "no server has what this request names")
	}
	return r.members[i], req, nil
}

// each runs ask for all servers at once.
func each[T any](ctx context.Context, r *router, ask func(context.Context, member) (T, error)) []T {
	ctx, cancel := context.WithTimeoutCause(ctx, fanOutTime, errors.New("no answer in "+fanOutTime.String()))
	defer cancel()
	answers := make([]T, len(r.members))
	var all sync.WaitGroup
	for i, m := range r.members {
		all.Go(func() {
			var err error
			if answers[i], err = ask(ctx, m); err != nil {
				r.logf("leaving out %s: %v", m.name, err)
			}
		})
	}
	all.Wait()
	return answers
}

func (r *router) broadcast(ctx context.Context, req message, from client) []protocol.Outcome {
	return each(ctx, r, func(ctx context.Context, m member) (protocol.Outcome, error) {
		response, err := m.Call(ctx, req, from)
		return protocol.Outcome{Response: response, Err: err}, err
	})
}

func (r *router) greet(ctx context.Context, req message, from client) (message, error) {
	outcomes := r.broadcast(ctx, req, from)
	var capabilities jsonv.Value
	var instructions []string
	for i, o := range outcomes {
		if cause, ok := errors.AsType[protocol.Error](o.Err); ok && cause.Code == protocol.CodeMethodNotFound {
			return message{}, o.Err // one server needs the client to use the legacy era
		}
		capabilities = union(capabilities, o.Response.Get("result", "capabilities"))
		if name, text := r.members[i].name, o.Response.Get("result", "instructions").Text; text != "" {
			instructions = append(instructions, "For the tools named "+name+separator+"*:\n"+text)
		}
	}
	if capabilities.Kind != jsonv.Object {
		return outcomes[0].Response, outcomes[0].Err
	}
	result := `"protocolVersion":` + protocol.Quote(protocol.AgreedVersion(req)) + `,"serverInfo":` + protocol.OurInfo()
	if protocol.IsModern(req) {
		result = `"supportedVersions":` + protocol.SupportedVersions() +
			`,"_meta":{"` + protocol.MetaServerInfo + `":` + protocol.OurInfo() + `}`
	}
	if instructions != nil {
		result += `,"instructions":` + protocol.Quote(strings.Join(instructions, "\n\n"))
	}
	return protocol.ResultTo(req, `{"capabilities":`+string(capabilities.Append(nil))+`,`+result+`}`), nil
}

// union merges two sets of capabilities or subscriptions.
func union(a, b jsonv.Value) jsonv.Value {
	if a.Kind == jsonv.Missing || a.Text == "false" && b.Kind == jsonv.Bool {
		return b
	}
	if a.Kind != b.Kind {
		return a
	}
	a.Items = slices.Clone(a.Items)
	for _, item := range b.Items {
		i := slices.IndexFunc(a.Items, func(v jsonv.Value) bool { return v.Key == item.Key })
		if i >= 0 && a.Kind == jsonv.Object {
			a.Items[i] = union(a.Items[i], item)
		} else {
			a.Items = append(a.Items, item)
		}
	}
	return a
}

// list reads every page of every server, and answers with one page.
func (r *router) list(ctx context.Context, req message, from client) (message, error) {
	if !req.Get("params", "cursor").Empty() {
		return message{}, protocol.Refuse(protocol.CodeInvalidParams, "this cursor is not known")
	}
	key := protocol.ListKey(req.Method())
	lists := each(ctx, r, func(ctx context.Context, m member) ([]string, error) { return protocol.WholeList(ctx, m, req, from) })
	var all []string
	for i, m := range r.members {
		for _, raw := range lists[i] {
			entry := protocol.Compose(raw)
			r.owners.learn(m.name, entry.Value)
			if name := entry.Get("name"); name.Kind == jsonv.String && (key == "tools" || key == "prompts") {
				entry = entry.Edited(name.Replace(protocol.Quote(m.name + separator + name.Text)))
			}
			all = append(all, entry.JSON)
		}
	}
	return protocol.ResultTo(req, `{"`+key+`":`+protocol.Array(all)+`}`), nil
}

func (r *router) Notify(ctx context.Context, note message) {
	each(ctx, r, func(ctx context.Context, m member) (message, error) {
		m.Notify(ctx, note)
		return message{}, nil
	})
}

func (r *router) Close() {
	var all sync.WaitGroup
	for _, m := range r.members {
		all.Go(m.Close)
	}
	all.Wait()
}
