package mcp

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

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
	server
	name string
}

func (r *router) call(ctx context.Context, req message, from client) (message, error) {
	switch method := req.method(); {
	case method == "initialize" || method == "server/discover":
		return r.greet(ctx, req, from)
	case listKey(method) != "":
		return r.list(ctx, req, from)
	case method == "subscriptions/listen":
		return r.listen(ctx, req, from)
	case method == "logging/setLevel":
		r.broadcast(ctx, req, from)
		return resultTo(req, "{}"), nil
	case method == "ping":
		return resultTo(req, "{}"), nil
	}
	to, req, err := r.route(ctx, req)
	if err != nil {
		return message{}, err
	}
	response, err := to.call(ctx, req, from)
	r.owners.learn(to.name, response.result())
	return response, err
}

// route finds the server that a request is for, and gives the request that server's own names.
func (r *router) route(ctx context.Context, req message) (member, message, error) {
	params := req.params()
	if req.method() == "completion/complete" {
		params = params.Get("ref")
	}
	var name string
	switch kind, _, _ := strings.Cut(req.method(), "/"); {
	case kind == "tasks":
		name = r.owners.ofTask(params.Get("taskId").Text)
	case kind == "resources" || kind == "completion" && params.Get("type").Text == "ref/resource":
		uri := params.Get("uri").Text
		for _, method := range []string{"resources/list", "resources/templates/list"} {
			if r.owners.ofResource(uri) == "" {
				_, _ = r.list(ctx, sameClient(req, method, "{}"), nobody{}) // for what it learns
			}
		}
		name = r.owners.ofResource(uri)
	case kind == "tools" || kind == "prompts" || kind == "completion":
		if prefix, own, found := strings.Cut(params.Get("name").Text, separator); found {
			name, req = prefix, req.edited(params.Get("name").Replace(quote(own)))
		}
	default:
		return member{}, req, refuse(codeMethodNotFound, "with several servers, this method has no one to go to")
	}
	i := slices.IndexFunc(r.members, func(m member) bool { return m.name == name })
	if i < 0 {
		return member{}, req, refuse(codeInvalidParams, "no server has what this request names")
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

func (r *router) broadcast(ctx context.Context, req message, from client) []outcome {
	return each(ctx, r, func(ctx context.Context, m member) (outcome, error) {
		response, err := m.call(ctx, req, from)
		return outcome{response, err}, err
	})
}

func (r *router) greet(ctx context.Context, req message, from client) (message, error) {
	outcomes := r.broadcast(ctx, req, from)
	var capabilities jsonv.Value
	var instructions []string
	for i, o := range outcomes {
		if cause, ok := errors.AsType[rpcError](o.err); ok && cause.code == codeMethodNotFound {
			return message{}, o.err // one server needs the client to use the legacy era
		}
		capabilities = union(capabilities, o.response.Get("result", "capabilities"))
		if name, text := r.members[i].name, o.response.Get("result", "instructions").Text; text != "" {
			instructions = append(instructions, "For the tools named "+name+separator+"*:\n"+text)
		}
	}
	if capabilities.Kind != jsonv.Object {
		return outcomes[0].response, outcomes[0].err
	}
	result := `"protocolVersion":` + quote(agreedVersion(req)) + `,"serverInfo":` + ourInfo()
	if isModern(req) {
		result = `"supportedVersions":` + supportedVersions() + `,"_meta":{"` + metaServerInfo + `":` + ourInfo() + `}`
	}
	if instructions != nil {
		result += `,"instructions":` + quote(strings.Join(instructions, "\n\n"))
	}
	return resultTo(req, `{"capabilities":`+string(capabilities.Append(nil))+`,`+result+`}`), nil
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
		if i := slices.IndexFunc(a.Items, func(v jsonv.Value) bool { return v.Key == item.Key }); i >= 0 && a.Kind == jsonv.Object {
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
		return message{}, refuse(codeInvalidParams, "this cursor is not known")
	}
	key := listKey(req.method())
	lists := each(ctx, r, func(ctx context.Context, m member) ([]string, error) { return wholeList(ctx, m, req, from) })
	var all []string
	for i, m := range r.members {
		for _, raw := range lists[i] {
			entry := compose(raw)
			r.owners.learn(m.name, entry.Value)
			if name := entry.Get("name"); name.Kind == jsonv.String && (key == "tools" || key == "prompts") {
				entry = entry.edited(name.Replace(quote(m.name + separator + name.Text)))
			}
			all = append(all, entry.raw)
		}
	}
	return resultTo(req, `{"`+key+`":`+array(all)+`}`), nil
}

func (r *router) notify(ctx context.Context, note message) {
	each(ctx, r, func(ctx context.Context, m member) (message, error) {
		m.notify(ctx, note)
		return message{}, nil
	})
}

func (r *router) close() {
	var all sync.WaitGroup
	for _, m := range r.members {
		all.Go(m.close)
	}
	all.Wait()
}
