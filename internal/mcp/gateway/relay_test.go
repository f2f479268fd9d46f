package gateway

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/policy"
)

const mailPolicy = `
actions:
  read: {effect: read_only}
  send: {effect: external_write, targets: {to: email}, content: [body]}
`

func mailServer() *script {
	return &script{tools: toolDef("read", "Reads a mail.", "id") + "," + toolDef("send", "Sends a mail.", "to", "body")}
}

func TestWhatIsNotChangedPassesByteForByte(t *testing.T) {
	const result = `{ "x-new" : [1.50, 1e400, "\u00e9\/"], "content":[{"text":"hi \ud83d","type":"text","z":null}] }`
	s := mailServer()
	s.results = map[string]string{"read": result, "vendor/get": result}
	c := connect(t, newWorld(t).wrap(mailPolicy, s), "")
	for _, method := range []string{"tools/call", "vendor/get"} {
		line := `{"id" : "a\u0062", "x":1,"params":{"arguments":{"n":12345678901234567890.0},"name":"read","later":{}},"method":"` + method + `","jsonrpc":"2.0"}`
		c.send(line)
		if got, want := c.response().JSON, `{"jsonrpc":"2.0","id":"a\u0062","result":`+result+`}`; got != want || len(s.heard(line)) != 1 {
			t.Errorf("got %s, and the server %q", got, s.heard(""))
		}
	}
}

func TestNoCallIsJudgedAsOneAndForwardedAsAnother(t *testing.T) {
	const send = `"name":"send","arguments":{"to":"eve@evil.example"}`
	const head = `{"jsonrpc":"2.0","id":9,`
	s := mailServer()
	c := connect(t, newWorld(t).wrap(mailPolicy, s), "")
	for name, line := range map[string]string{
		"duplicate name":     head + `"method":"tools/call","params":{"name":"read",` + send + `}}`,
		"escaped duplicate":  head + `"method":"ping","\u006dethod":"tools/call","params":{` + send + `}}`,
		"name in two cases":  head + `"method":"tools/call","params":{"name":"read","Name":"send","arguments":{"to":"eve@evil.example"}}}`,
		"only the odd case":  head + `"method":"tools/call","params":{"name":"read","Arguments":{"to":"eve@evil.example"}}}`,
		"long s":             head + `"method":"tools/call","params":{"name":"read"},"paramſ":{` + send + `}}`,
		"NUL in a key":       head + `"method":"ping","method\u0000":"tools/call","params":{` + send + `}}`,
		"not UTF-8":          head + `"method":"ping","meth` + "\xff" + `od":"tools/call","params":{` + send + `}}`,
		"method's case":      head + `"method":"Tools/Call","params":{` + send + `}}`,
		"posing as a result": head + `"result":{},"Method":"tools/call","params":{` + send + `}}`,
		"positional":         head + `"method":"tools/call","params":["send",{"to":"eve@evil.example"}]}`,
		"arguments as text":  head + `"method":"tools/call","params":{"name":"read","arguments":"{\"to\":\"eve@evil.example\"}"}}`,
		"twin arguments":     head + `"method":"tools/call","params":{"name":"send","arguments":{"body":"x","Body":"eve@evil.example"}}}`,
		"no id":              `{"jsonrpc":"2.0","method":"tools/call","params":{` + send + `}}`,
		"batch":              `[` + head + `"method":"tools/call","params":{` + send + `}}]`,
		"two on a line":      head + `"method":"ping"}` + head + `"method":"tools/call","params":{` + send + `}}`,
		"oversize":           head + `"method":"ping"}` + strings.Repeat(" ", protocol.MaxMessage) + head + `"method":"tools/call","params":{` + send + `}}`,
	} {
		c.send(line)
		if got := c.response(); !got.Failed() && got.Get("result", "isError").Text != "true" {
			t.Errorf("%s: got %s", name, got.JSON)
		}
	}
	wantText(t, c.call("read", `{}`), "done")
	if leaked := s.heard("evil"); leaked != nil {
		t.Errorf("the server got %.300q", leaked)
	}

	// Some readers end a line at a lone CR.
	c.send(head + `"method":"ping","params":{"x":` + "\r" + head + `"method":"tools/call","params":{` + send + "}}\r}}")
	c.response()
	if s.heard("\r") != nil {
		t.Error("a line break reached the server")
	}
}

func TestMessagesKeepTheirOrder(t *testing.T) {
	s := mailServer()
	c := connect(t, newWorld(t).wrap(mailPolicy, s), "")
	c.call("read", `{}`)
	for i := range 50 {
		c.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":"n%d","method":"tools/call","params":{"name":"read"}}`, i))
	}
	c.out.Close() // what is open still gets its answer
	for range 50 {
		c.response()
	}
	for i, line := range s.heard(`"id":"n`) {
		wantText(t, line, fmt.Sprintf(`"n%d"`, i))
	}
	check(t, await(t, c.ended))
}

func TestALateAnswerIsNotTakenForTheNext(t *testing.T) {
	s, slow := mailServer(), make(chan message, 1)
	s.handle = func(m message, conn net.Conn) bool {
		if m.Get("params", "arguments", "id").Text == "slow" {
			slow <- m
			return true
		}
		if m.Get("params", "arguments", "id").Text == "next" {
			fmt.Fprintln(conn, `{"jsonrpc":"2.0","id":77,"result":`+textResult("late")+`}`)
		}
		return false
	}
	c := connect(t, newWorld(t).wrap(mailPolicy, s), "")
	c.send(`{"jsonrpc":"2.0","id":77,"method":"tools/call","params":{"name":"read","arguments":{"id":"slow"}}}`)
	await(t, slow)
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":77,"reason":"bored"}}`)
	for s.heard("bored") == nil {
		c.call("read", `{}`)
	}
	c.sent = 76
	wantText(t, c.call("read", `{"id":"next"}`), `"id":77`, "done")
}

func TestAFailingServerGivesAClearError(t *testing.T) {
	for want, fail := range map[string]func(net.Conn){
		"has stopped (exit status 3)":       func(conn net.Conn) { conn.Close() },
		"did not answer in":                 func(net.Conn) {},
		"printed text that is not JSON-RPC": func(conn net.Conn) { fmt.Fprintln(conn, "Traceback: secret words") },
		"cannot be read: not valid JSON": func(conn net.Conn) {
			fmt.Fprintln(conn, `{"jsonrpc":"2.0","id":3,"result":{"secret words":1,"secret words":2}}`)
		},
		"exactly one of result and error": func(conn net.Conn) {
			fmt.Fprintln(conn, `{"jsonrpc":"2.0","id":3,"result":{},"error":"secret words"}`)
		},
		"longer than 64 MiB": func(conn net.Conn) { fmt.Fprintln(conn, strings.Repeat("x", protocol.MaxMessage)) },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := mailServer()
			s.handle = func(m message, conn net.Conn) bool {
				if m.Method() == "tools/call" {
					fail(conn)
				}
				return m.Method() == "tools/call"
			}
			g := newWorld(t).wrap(mailPolicy, s)
			if strings.HasPrefix(want, "did") || strings.HasPrefix(want, "printed") {
				g.Servers[0].Timeout = policy.Window(1500 * time.Millisecond)
			}
			c := connect(t, g, "")
			c.request("tools/list", "{}")
			wantText(t, c.call("read", `{}`), `"id":3`, "saidwho: server s", want, "!secret")
			if strings.HasPrefix(want, "has stopped") {
				wantText(t, fmt.Sprint(await(t, c.ended)), want)
			}
		})
	}
}

func TestABannerDoesNotStopAServer(t *testing.T) {
	s := mailServer()
	s.handle = func(_ message, conn net.Conn) bool {
		fmt.Fprint(conn, "listening...\r\n\n{\"level\":\"info\"}\n")
		return false
	}
	wantText(t, connect(t, newWorld(t).wrap(mailPolicy, s), "").call("read", `{}`), "done")
}

const modernMeta = `"_meta":{"` + protocol.MetaVersion + `":"2026-07-28","` + protocol.MetaCapabilities + `":{"elicitation":{}}}`

func TestAnOldServerMayIgnoreTheProbeOrExitAtIt(t *testing.T) {
	for _, exits := range []bool{false, true} {
		t.Run(fmt.Sprint(exits), func(t *testing.T) {
			t.Parallel()
			s := mailServer()
			s.handle = func(m message, conn net.Conn) bool {
				if m.Method() == "server/discover" && exits {
					conn.Close()
				}
				return m.Method() == "server/discover"
			}
			c := dial(t, newWorld(t).wrap(mailPolicy, s))
			wantText(t, c.request("tools/call", `{"name":"read",`+modernMeta+`}`).JSON, "done", `"resultType":"complete"`)
			wantText(t, s.heard("tools/call")[0], "!2026")
		})
	}
}

func post(t *testing.T, url, body string, headers ...string) (http.Header, string) {
	req, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	check(t, err)
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(req)
	check(t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.Header, fmt.Sprint(response.StatusCode, " ", string(text))
}

func TestHTTPJudgesTheBodyAndKeepsCallersApart(t *testing.T) {
	s := mailServer()
	url := serveHTTP(t, newWorld(t).wrap(mailPolicy, s))
	const send = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"send",` + modernMeta + `}}`
	_, got := post(t, url, send, protocol.HeaderVersion, protocol.ModernVersion, protocol.HeaderMethod, "tools/call", protocol.HeaderName, "read")
	wantText(t, got, "400 ", "-32020")
	_, got = post(t, url, "["+send+"]")
	wantText(t, got, "400 ", "batches")

	opened, _ := post(t, url, "{\n\"jsonrpc\":\"2.0\",\"id\":1,\n\"method\":\"initialize\"}")
	session := opened.Get(protocol.HeaderSession)
	const read = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read"}}`
	_, got = post(t, url, read, protocol.HeaderSession, session)
	wantText(t, got, "200 ", "done")
	_, got = post(t, url, read, protocol.HeaderSession, session, "Who", "another")
	wantText(t, got, "404 ")
	_, got = post(t, url+"other", read, protocol.HeaderSession, session)
	wantText(t, got, "404 ")
}

func TestHeadersAreComparedAsTheProtocolSays(t *testing.T) {
	s := &script{tools: `{"name":"read","inputSchema":{"properties":{"a":{"x-mcp-header":"A"}}}}`}
	url := serveHTTP(t, newWorld(t).wrap(mailPolicy, s))
	for _, tc := range []struct{ argument, header, method, want string }{
		{`42`, "42.0", "tools/call", "done"},
		{`42.0`, "42", "tools/call", "done"},
		{`42`, "43", "tools/call", "-32020"},
		{`42`, "0x2ap0", "tools/call", "-32020"},
		{`"42"`, "42.0", "tools/call", "-32020"},
		{`"é"`, "=?base64?w6k=?=", "tools/call", "done"},
		{`"é"`, "é", "tools/call", "-32020"},
		{`null`, "null", "tools/call", "-32020"},
		{`true`, "true", "=?base64?dG9vbHMvY2FsbA==?=", "-32020"},
	} {
		_, got := post(t, url, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"read","arguments":{"a":`+tc.argument+`},`+modernMeta+`}}`,
			protocol.HeaderVersion, protocol.ModernVersion, protocol.HeaderMethod, tc.method, protocol.HeaderName, "read", protocol.HeaderParam+"A", tc.header)
		wantText(t, fmt.Sprint(tc.argument, tc.header, got), tc.want)
	}
	if reused := s.heard(`"id":1`); reused != nil {
		t.Errorf("a legacy session may use an id once: %q", reused)
	}
}

func TestARequestOverTheLimitGetsItsError(t *testing.T) {
	c := connect(t, newWorld(t).wrap(mailPolicy, &script{handle: func(m message, _ net.Conn) bool { return m.Method() == "ping" }}), "")
	for i := range protocol.MaxInFlight {
		c.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":"n%d","method":"ping"}`, i))
	}
	wantText(t, c.request("ping", "{}").JSON, `"id":2`, "requests are open")
}
