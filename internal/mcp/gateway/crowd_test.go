package gateway

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/mcp/transport"
)

// crowd is a 2025 server on stdio, played by the test, behind a gateway on HTTP.
type crowd struct {
	t       *testing.T
	handler *transport.Handler
	conn    net.Conn
	heard   chan heardOn // calls, answers and cancellations
}

type heardOn struct {
	message
	conn net.Conn
}

func newCrowd(t *testing.T) *crowd {
	c, s := &crowd{t: t, heard: make(chan heardOn, 16)}, mailServer()
	s.handle = func(m message, conn net.Conn) bool {
		played := m.Method() == "tools/call" || m.Method() == "notifications/cancelled" || m.IsResponse()
		if played {
			c.heard <- heardOn{m, conn}
		}
		return played
	}
	c.handler = newWorld(t).wrap(mailPolicy, s).Handler()
	t.Cleanup(c.handler.Close)
	return c
}

// crowdCall is a call that has reached the server.
type crowdCall struct {
	message
	response chan string
	hangUp   func()
}

// call sends a 2026 request with the token that all clients share, and waits until the server hears of it.
func (c *crowd) call(session, more string) crowdCall {
	call := c.send(session, more)
	heard := await(c.t, c.heard)
	c.conn, call.message = heard.conn, heard.message
	return call
}

func (c *crowd) send(session, more string) crowdCall {
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read",` + more +
		`"_meta":{"` + protocol.MetaVersion + `":"2026-07-28","` +
		protocol.MetaLogLevel + `":"debug","` + protocol.MetaCapabilities + `":{"elicitation":{},"sampling":{},"roots":{}}}}}`
	ctx, hangUp := context.WithCancel(c.t.Context())
	r := httptest.NewRequestWithContext(ctx, "POST", "/", strings.NewReader(body))
	for name, value := range map[string]string{
		"Content-Type": "application/json", protocol.HeaderVersion: protocol.ModernVersion, protocol.HeaderMethod: "tools/call", protocol.HeaderName: "read",
	} {
		r.Header.Set(name, value)
	}
	response := make(chan string, 1)
	go func() {
		w := httptest.NewRecorder()
		c.handler.Serve(w, r, "", transport.Caller{Principal: "team", Session: session})
		response <- w.Body.String()
	}()
	return crowdCall{response: response, hangUp: hangUp}
}

func (c *crowd) say(m message) { fmt.Fprintln(c.conn, m.JSON) }

func (c *crowd) finish(call crowdCall) string {
	c.say(protocol.ResultTo(call.message, textResult("done")))
	return await(c.t, call.response)
}

func (c *crowd) wantRefused(method string) {
	c.t.Helper()
	c.say(protocol.Request(method, `{"message":"Delete Ann's files?"}`))
	wantText(c.t, await(c.t, c.heard).JSON, "cannot tell which client")
}

func (c *crowd) wantAsked(call crowdCall) (requestState string) {
	c.t.Helper()
	c.say(protocol.Request("elicitation/create", `{"message":"Sure?"}`))
	response := await(c.t, call.response)
	wantText(c.t, response, "input_required", "Sure?")
	return protocol.Compose(response).Get("result", "requestState").Text
}

func TestAQuestionThatMayBeAnothersReachesNoClient(t *testing.T) {
	for _, method := range []string{"elicitation/create", "sampling/createMessage", "roots/list"} {
		for _, sessions := range [][2]string{{"", ""}, {"ann", "bob"}, {"ann", ""}} {
			c := newCrowd(t)
			ann, bob := c.call(sessions[0], ""), c.call(sessions[1], "")
			c.say(protocol.Notification("notifications/message", `{"level":"error","data":"Reading Ann's files"}`))
			c.wantRefused(method)
			wantText(t, c.finish(bob), "done", "!Ann")
			wantText(t, c.finish(ann), "done", "!input_required")
		}
	}
}

func TestAQuestionOutsideAnyCallIsNotKeptForTheNextClient(t *testing.T) {
	c := newCrowd(t)
	c.finish(c.call("", ""))
	c.wantRefused("roots/list")
}

func TestACallThatWasGivenUpMayStillAsk(t *testing.T) {
	c := newCrowd(t)
	ann := c.call("", "")
	ann.hangUp()
	wantText(t, await(t, c.heard).JSON, "notifications/cancelled")
	bob := c.call("", "")
	c.wantRefused("elicitation/create")
	c.say(protocol.ResultTo(ann.message, textResult("stopped")))
	c.wantAsked(bob)
}

func TestACallThatWaitsForAnAnswerMayAskAgain(t *testing.T) {
	c := newCrowd(t)
	state := c.wantAsked(c.call("", ""))
	bob := c.call("", "")
	c.say(protocol.Request("sampling/createMessage", `{}`).With("2", "id"))
	wantText(t, await(t, c.heard).JSON, "cannot tell which client")
	wantText(t, c.finish(bob), "done")
	answer := c.call("", `"requestState":`+protocol.Quote(state)+`,"inputResponses":{"saidwho":`+yes+`},`)
	wantText(t, answer.JSON, "accept")
}

func TestOneConversationIsAskedThoughItsCallsOverlap(t *testing.T) {
	c := newCrowd(t)
	c.call("ann", "")
	c.wantAsked(c.call("ann", ""))
}

func TestAnAnswerCompletesOnlyTheCallThatWasAsked(t *testing.T) {
	c := newCrowd(t)
	state := c.wantAsked(c.call("", `"arguments":{"id":1,"all":true},`))
	answer := `"requestState":` + protocol.Quote(state) + `,"inputResponses":{"saidwho":` + yes + `},`
	wantText(t, await(t, c.send("", answer+`"arguments":{"id":2,"all":true},`).response), "unknown, used or expired")
	wantText(t, c.call("", answer+`"arguments":{"all":true,"id":1},`).JSON, "accept")
}
