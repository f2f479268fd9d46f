package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"saidwho/internal/text/jsonv"
)

// answerTime is how long a call is kept while the client works on a question about it.
const answerTime = 15 * time.Minute

// legacyBridge lets a modern client use a legacy server. Where the server asks a question in the
// middle of a call, the call is parked, and the client's retry takes it up again.
type legacyBridge struct {
	active    atomic.Bool
	questions chan *question // asked outside any request; the next call carries them

	mu        sync.Mutex
	parked    map[string]*relayedCall // by requestState
	listeners []*listener
}

type question struct {
	message
	answer chan message
}

// relayedCall is a call that is open on the server, through one or more requests of the client.
type relayedCall struct {
	first     message
	cancel    context.CancelCauseFunc
	done      chan outcome
	questions chan *question
	from      atomic.Pointer[client]
	asked     *question
	expiry    *time.Timer
}

func initializeFor(req message) message {
	return request("initialize", `{"protocolVersion":"`+legacyVersion+`","capabilities":`+req.json(req.meta(metaCapabilities), "{}")+
		`,"clientInfo":`+req.json(req.meta(metaClientInfo), ourInfo())+`}`)
}

func (b *legacyBridge) call(ctx context.Context, u *upstream, req message, from client) (message, error) {
	g, l := u.greeting.Load(), u.link.Load()
	switch {
	case req.method() == "server/discover":
		response := resultTo(req, g.result().Raw(g.raw)).
			with(supportedVersions(), "result", "supportedVersions").
			with(g.json(g.Get("result", "serverInfo"), ourInfo()), "result", "_meta", metaServerInfo)
		response = response.without(response.Get("result", "capabilities"), "tasks") // they differ between the eras
		return response.without(response.result(), "protocolVersion", "serverInfo"), nil
	case req.method() == "subscriptions/listen":
		return b.listen(ctx, u, req, from)
	case req.Get("params", "requestState").Kind != jsonv.Missing:
		return b.resume(ctx, req, from)
	}
	if level := req.meta(metaLogLevel); level.Kind == jsonv.String && g.capability("logging").Kind == jsonv.Object {
		_, _ = l.call(ctx, request("logging/setLevel", `{"level":`+quote(level.Text)+`}`), nobody{}) // at worst, fewer lines
	}
	life, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	c := &relayedCall{first: req, cancel: cancel, done: make(chan outcome, 1), questions: make(chan *question)}
	c.from.Store(&from)
	go func() {
		response, err := l.call(life, asLegacy(req), c)
		c.done <- outcome{response, err}
	}()
	return b.await(ctx, c, req)
}

func asLegacy(req message) message {
	if req.received != nil { // over HTTP each request may have the same id
		req = req.with(quote(ownID), "id")
	}
	req = req.without(req.Get("params", "_meta"), metaVersion, metaCapabilities, metaClientInfo, metaLogLevel)
	return req.without(req.params(), "inputResponses", "task")
}

// await answers req with the call's outcome, or with the server's next question.
func (b *legacyBridge) await(ctx context.Context, c *relayedCall, req message) (message, error) {
	var own, loose chan *question
	if mayAskForInput(req) {
		own, loose = c.questions, b.questions
	}
	for {
		select {
		case o := <-c.done:
			c.cancel(nil)
			if o.err != nil {
				return message{}, o.err
			}
			return asModern(req, o.response.withIDOf(req)), nil
		case <-ctx.Done():
			c.cancel(context.Cause(ctx))
			return message{}, context.Cause(ctx)
		case c.asked = <-own:
		case c.asked = <-loose:
		}
		q := c.asked
		if err := checkCapability(req.meta(metaCapabilities), q.message); err != nil {
			q.answer <- errorTo(q.message, err)
			continue
		}
		asked := q.without(q.params(), "elicitationId")
		return inputRequired(req, b.park(c, req), asked.method(), asked.json(asked.params(), "{}")), nil
	}
}

// park keeps a call until the client comes back with the requestState that it returns.
func (b *legacyBridge) park(c *relayedCall, req message) string {
	state := rand.Text()
	c.from.Store(nil)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.parked == nil {
		b.parked = map[string]*relayedCall{}
	}
	b.parked[state] = c
	c.expiry = time.AfterFunc(answerTime, func() {
		if b.unpark(state, req) != nil {
			c.cancel(nil)
		}
	})
	return state
}

// asModern also replaces the error codes that the modern era has withdrawn.
func asModern(req, response message) message {
	switch errorCode(response) {
	case codeNoResource:
		return response.with(strconv.Itoa(codeInvalidParams), "error", "code")
	case codeVisitURL:
		var visits []string
		for i, visit := range response.Get("error", "data", "elicitations").Items {
			visits = append(visits, fmt.Sprintf(`"%d":{"method":"elicitation/create","params":%s}`, i, visit.Raw(response.raw)))
		}
		canVisit := req.meta(metaCapabilities).Get("elicitation", "url").Kind == jsonv.Object
		askedBefore := !req.Get("params", "inputResponses").Empty()
		if visits == nil || askedBefore || !canVisit || !mayAskForInput(req) {
			return response.with(strconv.Itoa(codeInternal), "error", "code")
		}
		return resultTo(req, `{"resultType":"input_required","inputRequests":{`+strings.Join(visits, ",")+`}}`)
	}
	return inEraOf(req, response)
}

func (b *legacyBridge) unpark(state string, req message) *relayedCall {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.parked[state]
	if c == nil || c.first.method() != req.method() || subject(c.first).Text != subject(req).Text {
		return nil
	}
	delete(b.parked, state)
	c.expiry.Stop()
	return c
}

func (b *legacyBridge) resume(ctx context.Context, req message, from client) (message, error) {
	c := b.unpark(req.Get("params", "requestState").Text, req)
	if c == nil {
		return message{}, refuse(codeInvalidParams, "the requestState is unknown, used or expired")
	}
	c.from.Store(&from)
	if answer := req.Get("params", "inputResponses", inputKey); answer.Kind == jsonv.Object {
		c.asked.answer <- resultTo(c.asked.message, answer.Raw(req.raw))
	} else {
		c.asked.answer <- errorTo(c.asked.message, refuse(codeInternal, "the client gave no answer"))
	}
	yieldTurn(ctx)
	return b.await(ctx, c, req)
}

// put waits for a call to carry a question to the client, and for the answer.
func put(ctx context.Context, req message, questions chan<- *question) (message, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	q := &question{req, make(chan message, 1)}
	select {
	case questions <- q:
	case <-ctx.Done():
	}
	select {
	case answer := <-q.answer:
		return answer, nil
	case <-ctx.Done():
		return message{}, context.Cause(ctx)
	}
}

func (c *relayedCall) ask(ctx context.Context, req message) (message, error) {
	return put(ctx, req, c.questions)
}

func (c *relayedCall) notify(ctx context.Context, note message) {
	unwanted := isUnwantedLog(c.first, note) || note.method() == "notifications/elicitation/complete"
	if to := c.from.Load(); to != nil && !unwanted {
		(*to).notify(ctx, note)
	}
}

func (b *legacyBridge) ask(ctx context.Context, req message) (message, error) {
	return put(ctx, req, b.questions)
}
