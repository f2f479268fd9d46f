package transport

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"saidwho/internal/mcp/protocol"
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
	req = req.With(protocol.Quote(protocol.ModernVersion), "params", "_meta", protocol.MetaVersion).
		With(hello.RawOr(hello.Get("params", "capabilities"), "{}"), "params", "_meta", protocol.MetaCapabilities).
		With(hello.RawOr(hello.Get("params", "clientInfo"), protocol.OurInfo()), "params", "_meta", protocol.MetaClientInfo)
	if logLevel != "" {
		req = req.With(logLevel, "params", "_meta", protocol.MetaLogLevel)
	}
	return req
}

func (b *modernBridge) call(ctx context.Context, u *Upstream, req message, from client) (message, error) {
	switch req.Method() {
	case "initialize":
		b.greet(req)
		g := u.greeting.Load()
		response := protocol.ResultTo(req, g.Result().Raw(g.JSON)).
			With(protocol.Quote(protocol.AgreedVersion(req)), "result", "protocolVersion").
			With(g.RawOr(g.Get("result", "_meta", protocol.MetaServerInfo), protocol.OurInfo()), "result", "serverInfo")
		return response.Without(response.Result(), "supportedVersions", "resultType", "ttlMs", "cacheScope"), nil
	case "ping":
	case "logging/setLevel":
		b.mu.Lock()
		b.logLevel = req.RawOr(req.Get("params", "level"), "")
		b.mu.Unlock()
	case "resources/subscribe":
		uri := req.Get("params", "uri").Text
		b.follow(u, uri, `{"resourceSubscriptions":[`+protocol.Quote(uri)+`]}`)
	case "resources/unsubscribe":
		b.unfollow(req.Get("params", "uri").Text)
	default:
		return converse(ctx, u.link.Load(), b.translate(req), from)
	}
	return protocol.ResultTo(req, "{}"), nil
}

// converse repeats a request with the client's answers until the server has no more questions.
func converse(ctx context.Context, l *link, first message, from client) (message, error) {
	req := first
	for range maxRounds {
		response, err := l.Call(ctx, req, from)
		if err != nil {
			return message{}, err
		}
		if !protocol.NeedsInput(response) {
			return asLegacyResult(l, first, response)
		}
		var answers []string
		for _, asked := range response.Get("result", "inputRequests").Items {
			answer, err := from.Ask(ctx, asLegacyQuestion(response, asked))
			if err != nil {
				return message{}, err
			}
			if answer.Failed() {
				return answer.WithIDOf(first), nil
			}
			answers = append(answers, protocol.Quote(asked.Key)+":"+answer.Result().Raw(answer.JSON))
		}
		req = first.With("{"+strings.Join(answers, ",")+"}", "params", "inputResponses")
		if state := response.Get("result", "requestState"); state.Kind != jsonv.Missing {
			req = req.With(state.Raw(response.JSON), "params", "requestState")
		}
		if len(answers) == 0 {
			sleep(ctx, 250*time.Millisecond) // the server is shedding load
		}
	}
	return message{}, l.errorf("asked for input more than %d times", maxRounds)
}

func asLegacyResult(l *link, req, response message) (message, error) {
	if req.Method() == "resources/read" && protocol.ErrorCode(response) == protocol.CodeInvalidParams {
		return response.With(strconv.Itoa(protocol.CodeNoResource), "error", "code"), nil
	}
	if kind := response.Get("result", "resultType").Text; kind != "" && kind != "complete" {
		return message{}, l.errorf("gave a kind of result that the client's revision does not have")
	}
	return response.Without(response.Result(), "resultType"), nil
}

func asLegacyQuestion(response message, asked jsonv.Value) message {
	question := protocol.Request(asked.Get("method").Text, response.RawOr(asked.Get("params"), "{}"))
	if question.Get("params", "mode").Text == "url" {
		return question.With(protocol.Quote(rand.Text()), "params", "elicitationId")
	}
	return question
}

// followLists subscribes to the change notices that a legacy client gets unasked.
func (b *modernBridge) followLists(u *Upstream) {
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
func (b *modernBridge) follow(u *Upstream, name, filter string) {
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
	listen := b.translate(protocol.Request("subscriptions/listen", `{"notifications":`+filter+`}`))
	acknowledged := make(chan struct{})
	to := subscriber{u.home, sync.OnceFunc(func() { close(acknowledged) })}
	go func() {
		for pause := time.Second; ; pause = min(2*pause, time.Minute) {
			response, _ := l.Call(ctx, listen, to)
			to.acknowledge()
			if response.Failed() || !sleep(ctx, pause) {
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

func (s subscriber) Notify(ctx context.Context, note message) {
	if note.Method() == "notifications/subscriptions/acknowledged" {
		s.acknowledge()
		return
	}
	s.client.Notify(ctx, note.Without(note.Get("params", "_meta"), protocol.MetaSubscription))
}
