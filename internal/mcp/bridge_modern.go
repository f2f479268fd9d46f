package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"saidwho/internal/text/jsonv"
)

// maxRounds is how often a server may ask for input before it answers one request.
const maxRounds = 16

// modernBridge lets a legacy client use a modern server.
type modernBridge struct {
	mu         sync.Mutex
	initialize message
	logLevel   string // JSON
	watched    map[string]context.CancelFunc
}

func (b *modernBridge) greet(initialize message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.initialize = initialize
}

// translate puts into a request what the client said once, at the start.
func (b *modernBridge) translate(req message) message {
	b.mu.Lock()
	hello, logLevel := b.initialize, b.logLevel
	b.mu.Unlock()
	req = req.with(quote(modernVersion), "params", "_meta", metaVersion).
		with(hello.json(hello.Get("params", "capabilities"), "{}"), "params", "_meta", metaCapabilities).
		with(hello.json(hello.Get("params", "clientInfo"), ourInfo()), "params", "_meta", metaClientInfo)
	if logLevel != "" {
		req = req.with(logLevel, "params", "_meta", metaLogLevel)
	}
	return req
}

func (b *modernBridge) call(ctx context.Context, u *upstream, req message, from client) (message, error) {
	switch req.method() {
	case "initialize":
		b.greet(req)
		g := u.greeting.Load()
		response := resultTo(req, g.result().Raw(g.raw)).
			with(quote(agreedVersion(req)), "result", "protocolVersion").
			with(g.json(g.Get("result", "_meta", metaServerInfo), ourInfo()), "result", "serverInfo")
		return response.without(response.result(), "supportedVersions", "resultType", "ttlMs", "cacheScope"), nil
	case "ping":
	case "logging/setLevel":
		b.mu.Lock()
		b.logLevel = req.json(req.Get("params", "level"), "")
		b.mu.Unlock()
	case "resources/subscribe":
		uri := req.Get("params", "uri").Text
		b.follow(u, uri, `{"resourceSubscriptions":[`+quote(uri)+`]}`)
	case "resources/unsubscribe":
		b.unfollow(req.Get("params", "uri").Text)
	default:
		return converse(ctx, u.link.Load(), b.translate(req), from)
	}
	return resultTo(req, "{}"), nil
}

// converse repeats a request with the client's answers until the server has no more questions.
func converse(ctx context.Context, l *link, first message, from client) (message, error) {
	req := first
	for range maxRounds {
		response, err := l.call(ctx, req, from)
		if err != nil {
			return message{}, err
		}
		if !needsInput(response) {
			return asLegacyResult(l, first, response)
		}
		var answers []string
		for _, asked := range response.Get("result", "inputRequests").Items {
			answer, err := from.ask(ctx, asLegacyQuestion(response, asked))
			if err != nil {
				return message{}, err
			}
			if answer.failed() {
				return answer.withIDOf(first), nil
			}
			answers = append(answers, quote(asked.Key)+":"+answer.result().Raw(answer.raw))
		}
		req = first.with("{"+strings.Join(answers, ",")+"}", "params", "inputResponses")
		if state := response.Get("result", "requestState"); state.Kind != jsonv.Missing {
			req = req.with(state.Raw(response.raw), "params", "requestState")
		}
		if len(answers) == 0 {
			sleep(ctx, 250*time.Millisecond) // the server is shedding load
		}
	}
	return message{}, l.errorf("asked for input more than %d times", maxRounds)
}

func asLegacyResult(l *link, req, response message) (message, error) {
	if req.method() == "resources/read" && errorCode(response) == codeInvalidParams {
		return response.with(strconv.Itoa(codeNoResource), "error", "code"), nil
	}
	if kind := response.Get("result", "resultType").Text; kind != "" && kind != "complete" {
		return message{}, l.errorf("gave a kind of result that the client's revision does not have")
	}
	return response.without(response.result(), "resultType"), nil
}

func asLegacyQuestion(response message, asked jsonv.Value) message {
	question := request(asked.Get("method").Text, response.json(asked.Get("params"), "{}"))
	if question.Get("params", "mode").Text == "url" {
		return question.with(quote(rand.Text()), "params", "elicitationId")
	}
	return question
}

// followLists subscribes to the change notices that a legacy client gets unasked.
func (b *modernBridge) followLists(u *upstream) {
	var wanted []string
	for _, list := range []string{"tools", "prompts", "resources"} {
		if u.greeting.Load().capability(list, "listChanged").Text == "true" {
			wanted = append(wanted, fmt.Sprintf(`"%sListChanged":true`, list))
		}
	}
	if wanted != nil {
		b.follow(u, "", "{"+strings.Join(wanted, ",")+"}")
	}
}

func (b *modernBridge) unfollow(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if stop := b.watched[name]; stop != nil {
		stop()
	}
	delete(b.watched, name)
}

// follow replaces the subscription of that name.
func (b *modernBridge) follow(u *upstream, name, filter string) {
	l := u.link.Load()
	ctx, cancel := context.WithCancel(l.life)
	b.mu.Lock()
	if b.watched == nil {
		b.watched = map[string]context.CancelFunc{}
	}
	if stop := b.watched[name]; stop != nil {
		stop()
	}
	b.watched[name] = cancel
	b.mu.Unlock()
	listen := b.translate(request("subscriptions/listen", `{"notifications":`+filter+`}`))
	acknowledged := make(chan struct{})
	to := subscriber{u.home, sync.OnceFunc(func() { close(acknowledged) })}
	go func() {
		for pause := time.Second; ; pause = min(2*pause, time.Minute) {
			response, _ := l.call(ctx, listen, to)
			to.acknowledge()
			if response.failed() || !sleep(ctx, pause) {
				return
			}
		}
	}()
	waitFor(acknowledged, patience)
}

// subscriber passes a subscription's notices on as the plain notifications of the legacy era.
type subscriber struct {
	client
	acknowledge func()
}

func (s subscriber) notify(ctx context.Context, note message) {
	if note.method() == "notifications/subscriptions/acknowledged" {
		s.acknowledge()
		return
	}
	s.client.notify(ctx, note.without(note.Get("params", "_meta"), metaSubscription))
}
