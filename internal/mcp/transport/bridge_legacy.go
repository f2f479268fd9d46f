package transport

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// AnswerTime is how long a call is kept while the client works on a question about it.
const AnswerTime = 15 * time.Minute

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
	done      chan protocol.Outcome
	questions chan *question
	from      atomic.Pointer[client]
	asked     *question
	expiry    *time.Timer
}

func initializeFor(req message) message {
	return protocol.Request("initialize", `{"protocolVersion":"`+protocol.LegacyVersion+
		`","capabilities":`+req.RawOr(req.Meta(protocol.MetaCapabilities), "{}")+
		`,"clientInfo":`+req.RawOr(req.Meta(protocol.MetaClientInfo), protocol.OurInfo())+`}`)
}

func (b *legacyBridge) call(ctx context.Context, u *Upstream, req message, from client) (message, error) {
	g, l := u.greeting.Load(), u.link.Load()
	switch {
	case req.Method() == "server/discover":
		response := protocol.ResultTo(req, g.Result().Raw(g.JSON)).
			With(protocol.SupportedVersions(), "result", "supportedVersions").
			With(g.RawOr(g.Get("result", "serverInfo"), protocol.OurInfo()), "result", "_meta", protocol.MetaServerInfo)
		response = response.Without(response.Get("result", "capabilities"), "tasks") // they differ between the eras
		return response.Without(response.Result(), "protocolVersion", "serverInfo"), nil
	case req.Method() == "subscriptions/listen":
		return b.listen(ctx, u, req, from)
	case req.Get("params", "requestState").Kind != jsonv.Missing:
		return b.resume(ctx, req, from)
	}
	if level := req.Meta(protocol.MetaLogLevel); level.Kind == jsonv.String && g.capability("logging").Kind == jsonv.Object {
		setLevel := protocol.Request("logging/setLevel", `{"level":`+protocol.Quote(level.Text)+`}`)
		_, _ = l.Call(ctx, setLevel, protocol.Nobody{}) // a failure costs only log lines
	}
	life, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	c := &relayedCall{first: req, cancel: cancel, done: make(chan protocol.Outcome, 1), questions: make(chan *question)}
	c.from.Store(&from)
	go func() {
		response, err := l.Call(life, asLegacy(req), c)
		c.done <- protocol.Outcome{Response: response, Err: err}
	}()
	return b.await(ctx, c, req)
}

func asLegacy(req message) message {
	if req.Received != nil { // over HTTP each request may have the same id
		req = req.With(protocol.Quote(protocol.OwnID), "id")
	}
	req = req.Without(req.Get("params", "_meta"),
		protocol.MetaVersion, protocol.MetaCapabilities, protocol.MetaClientInfo, protocol.MetaLogLevel)
	return req.Without(req.Params(), "inputResponses", "task")
}

// await answers req with the call's outcome, or with the server's next question.
func (b *legacyBridge) await(ctx context.Context, c *relayedCall, req message) (message, error) {
	var own, loose chan *question
	if protocol.MayAskForInput(req) {
		own, loose = c.questions, b.questions
	}
	for {
		select {
		case o := <-c.done:
			c.cancel(nil)
			if o.Err != nil {
				return message{}, o.Err
			}
			return asModern(req, o.Response.WithIDOf(req)), nil
		case <-ctx.Done():
			c.cancel(context.Cause(ctx))
			return message{}, context.Cause(ctx)
		case c.asked = <-own:
		case c.asked = <-loose:
		}
		q := c.asked
		if err := protocol.CheckCapability(req.Meta(protocol.MetaCapabilities), q.message); err != nil {
			q.answer <- protocol.ErrorTo(q.message, err)
			continue
		}
		asked := q.Without(q.Params(), "elicitationId")
		return protocol.InputRequired(req, b.park(c, req), asked.Method(), asked.RawOr(asked.Params(), "{}")), nil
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
	c.expiry = time.AfterFunc(AnswerTime, func() {
		if b.unpark(state, req) != nil {
			c.cancel(nil)
		}
	})
	return state
}

// asModern also replaces the error codes that the modern era has withdrawn.
func asModern(req, response message) message {
	switch protocol.ErrorCode(response) {
	case protocol.CodeNoResource:
		return response.With(strconv.Itoa(protocol.CodeInvalidParams), "error", "code")
	case protocol.CodeVisitURL:
		var visits []string
		for i, visit := range response.Get("error", "data", "elicitations").Items {
			visits = append(visits, fmt.Sprintf(`"%d":{"method":"elicitation/create","params":%s}`, i, visit.Raw(response.JSON)))
		}
		canVisit := req.Meta(protocol.MetaCapabilities).Get("elicitation", "url").Kind == jsonv.Object
		askedBefore := !req.Get("params", "inputResponses").Empty()
		if visits == nil || askedBefore || !canVisit || !protocol.MayAskForInput(req) {
			return response.With(strconv.Itoa(protocol.CodeInternal), "error", "code")
		}
		return protocol.ResultTo(req, `{"resultType":"input_required","inputRequests":{`+strings.Join(visits, ",")+`}}`)
	}
	return protocol.InEraOf(req, response)
}

func (b *legacyBridge) unpark(state string, req message) *relayedCall {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.parked[state]
	if c == nil || !isSameCall(c.first, req) {
		return nil
	}
	delete(b.parked, state)
	c.expiry.Stop()
	return c
}

// isSameCall keeps a call that was judged by other arguments from completing a parked one.
func isSameCall(a, b message) bool {
	arguments := func(m message) string {
		if given := m.Get("params", "arguments"); !given.Empty() {
			return string(given.AppendCanonical(nil))
		}
		return ""
	}
	return a.Method() == b.Method() && protocol.Subject(a).Text == protocol.Subject(b).Text && arguments(a) == arguments(b)
}

func (b *legacyBridge) resume(ctx context.Context, req message, from client) (message, error) {
	c := b.unpark(req.Get("params", "requestState").Text, req)
	if c == nil {
		return message{}, protocol.Refuse(protocol.CodeInvalidParams, "the requestState is unknown, used or expired")
	}
	c.from.Store(&from)
	if answer := req.Get("params", "inputResponses", protocol.InputKey); answer.Kind == jsonv.Object {
		c.asked.answer <- protocol.ResultTo(c.asked.message, answer.Raw(req.JSON))
	} else {
		c.asked.answer <- protocol.ErrorTo(c.asked.message, protocol.Refuse(protocol.CodeInternal, "the client gave no answer"))
	}
	yieldTurn(ctx)
	return b.await(ctx, c, req)
}

// put waits for a call to carry a question to the client, and for the answer.
func put(ctx context.Context, req message, questions chan<- *question) (message, error) {
	ctx, cancel := context.WithTimeout(ctx, AnswerTime)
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

func (c *relayedCall) Ask(ctx context.Context, req message) (message, error) {
	return put(ctx, req, c.questions)
}

func (c *relayedCall) Notify(ctx context.Context, note message) {
	unwanted := protocol.IsUnwantedLog(c.first, note) || note.Method() == "notifications/elicitation/complete"
	if to := c.from.Load(); to != nil && !unwanted {
		(*to).Notify(ctx, note)
	}
}

func (b *legacyBridge) Ask(ctx context.Context, req message) (message, error) {
	return put(ctx, req, b.questions)
}
