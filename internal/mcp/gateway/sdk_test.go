package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/mcp/transport"
	"saidwho/internal/policy"
)

// sdkServer is the official SDK's server, held to one revision, with a tool for each feature.
type sdkServer struct {
	*sdk.Server
	started, cancelled chan struct{}
	sent               atomic.Int32
}

func said(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func newSDKServer(version string) *sdkServer {
	s := &sdkServer{started: make(chan struct{}, 1), cancelled: make(chan struct{}, 1)}
	s.Server = sdk.NewServer(&sdk.Implementation{Name: "peer", Version: "1"}, &sdk.ServerOptions{
		SupportedProtocolVersions: []string{version}, PageSize: 2, Instructions: "Notes of the team.",
		SubscribeHandler:   func(context.Context, *sdk.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *sdk.UnsubscribeRequest) error { return nil },
	})
	s.tool("get_echo", func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if token := r.Params.GetProgressToken(); token != nil {
			_ = r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: 1, Message: "half way"})
		}
		return said(string(r.Params.Arguments)), nil
	})
	s.tool("get_slowly", func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		s.started <- struct{}{}
		<-ctx.Done()
		s.cancelled <- struct{}{}
		return nil, ctx.Err()
	})
	s.tool("send_mail", func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if answer, ok := r.Params.InputResponses["sign"].(*sdk.ElicitResult); ok {
			s.sent.Add(1)
			return said("sent, " + answer.Action), nil
		}
		return &sdk.CallToolResult{RequestState: "half", InputRequests: sdk.InputRequestMap{"sign": &sdk.ElicitParams{
			Message: "Sign it?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{"ok":{"type":"boolean"}}}`)}}}, nil
	})
	s.AddResource(&sdk.Resource{URI: "notes://a", Name: "a"}, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: "notes://a", Text: "a note"}}}, nil
	})
	s.AddPrompt(&sdk.Prompt{Name: "review"}, func(context.Context, *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: "Review the note."}}}}, nil
	})
	return s
}

func (s *sdkServer) tool(name string, handler sdk.ToolHandler) {
	s.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(
		`{"type":"object","properties":{"id":{"type":"string","x-mcp-header":"Id"}}}`)}, handler)
}

func (s *sdkServer) over(t *testing.T, transport, version string) policy.Server {
	if transport == "stdio" {
		return asChild(t, func(conn net.Conn) { _ = s.Run(context.Background(), &sdk.IOTransport{Reader: conn, Writer: conn}) })
	}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.Server },
		&sdk.StreamableHTTPOptions{Stateless: version == protocol.ModernVersion, PropagateRequestCancellation: true})
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if version == protocol.ModernVersion && r.Header.Get(protocol.HeaderVersion) != protocol.ModernVersion {
			http.Error(w, "this server speaks only the new revision", http.StatusBadRequest)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { remote.CloseClientConnections(); remote.Close() })
	return policy.Server{URL: remote.URL, Pack: policy.AutoPack}
}

func serveHTTP(t *testing.T, g *Gateway) string {
	h := g.Handler()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.Serve(w, r, r.URL.Path[1:], transport.Caller{Principal: "tester" + r.Header.Get("Who")})
	}))
	t.Cleanup(func() { h.Close(); front.CloseClientConnections(); front.Close() })
	return front.URL + "/"
}

// sdkClient is the official SDK's client, and what it has been told.
type sdkClient struct {
	*sdk.ClientSession
	gateway         *Gateway
	prompts, events chan string
}

func newSDKClient(t *testing.T, g *Gateway, transport, version string) *sdkClient {
	c := &sdkClient{gateway: g, prompts: make(chan string, 64), events: make(chan string, 64)}
	var over sdk.Transport
	if transport == "stdio" {
		in, out, _ := stdio(t, g)
		over = &sdk.IOTransport{Reader: in, Writer: out}
	} else {
		over = &sdk.StreamableClientTransport{Endpoint: serveHTTP(t, g)}
	}
	var err error
	c.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "client", Version: "1"}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{},
		ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			c.prompts <- r.Params.Message
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"ok": true}}, nil
		},
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			c.events <- fmt.Sprint(r.Params.ProgressToken, " ", r.Params.Message)
		},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { c.events <- "tools changed" },
		ResourceUpdatedHandler: func(_ context.Context, r *sdk.ResourceUpdatedNotificationRequest) { c.events <- r.Params.URI },
	}).Connect(t.Context(), over, &sdk.ClientSessionOptions{ProtocolVersion: version})
	check(t, err)
	t.Cleanup(func() { c.Close() })
	if got := c.InitializeResult().ProtocolVersion; got != version {
		t.Fatalf("agreed on %s", got)
	}
	return c
}

func await[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(20 * time.Second):
		t.Fatal("nothing came")
	}
	return value
}

func (c *sdkClient) text(t *testing.T, params *sdk.CallToolParams) string {
	result, err := c.CallTool(t.Context(), params)
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*sdk.TextContent).Text
}

func (c *sdkClient) exercise(t *testing.T, s *sdkServer, prefix string, tools int) {
	ctx := t.Context()
	wantText(t, c.InitializeResult().Instructions, "Notes of the team.")
	for _, err := range c.Tools(ctx, nil) {
		check(t, err)
		tools--
	}
	if tools != 0 {
		t.Errorf("%d tools are missing", tools)
	}

	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() {
			id := fmt.Sprint("né ", i)
			wantText(t, c.text(t, &sdk.CallToolParams{Name: prefix + "get_echo", Arguments: map[string]any{"id": id}}), id)
		})
	}
	calls.Wait()
	c.text(t, &sdk.CallToolParams{Name: prefix + "get_echo", Meta: sdk.Meta{"progressToken": "p1"}})
	wantText(t, await(t, c.events), "p1 half way")

	slow, cancel := context.WithCancel(ctx)
	go func() { _, _ = c.CallTool(slow, &sdk.CallToolParams{Name: prefix + "get_slowly"}) }()
	await(t, s.started)
	cancel()
	await(t, s.cancelled)

	// First our question, then the server's own, and the call runs once.
	wantText(t, c.text(t, &sdk.CallToolParams{Name: prefix + "send_mail", Arguments: map[string]any{"to": "ann@example.com"}}), "sent, accept")
	wantText(t, await(t, c.prompts), "saidwho:", "ann@example.com")
	wantText(t, await(t, c.prompts), "Sign it?")
	if len(c.prompts) != 0 || s.sent.Load() != 1 {
		t.Errorf("%d more prompts, %d mails", len(c.prompts), s.sent.Load())
	}

	read, err := c.ReadResource(ctx, &sdk.ReadResourceParams{URI: "notes://a"})
	check(t, err)
	wantText(t, read.Contents[0].Text, "a note")
	prompt, err := c.GetPrompt(ctx, &sdk.GetPromptParams{Name: prefix + "review"})
	check(t, err)
	wantText(t, prompt.Messages[0].Content.(*sdk.TextContent).Text, "Review the note.")

	s.tool("get_more", func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return said("more"), nil })
	wantText(t, await(t, c.events), "tools changed")
	wantText(t, c.text(t, &sdk.CallToolParams{Name: prefix + "get_more"}), heldNew)
	acceptHeld(t, c.gateway)
	wantText(t, c.text(t, &sdk.CallToolParams{Name: prefix + "get_more"}), "more", "!saidwho")
	if c.InitializeResult().ProtocolVersion == protocol.LegacyVersion {
		wantText(t, await(t, c.events), "tools changed")
	}

	check(t, c.Subscribe(ctx, &sdk.SubscribeParams{URI: "notes://a"}))
	for tries := 0; len(c.events) == 0 && tries < 1000; tries++ { // the SDK does not wait for the acknowledgement
		check(t, s.ResourceUpdated(ctx, &sdk.ResourceUpdatedNotificationParams{URI: "notes://a"}))
		time.Sleep(10 * time.Millisecond)
	}
	wantText(t, await(t, c.events), "notes://a")
}

func eachSide(visit func(transport, version string)) {
	for _, transport := range []string{"stdio", "http"} {
		visit(transport, protocol.LegacyVersion)
		visit(transport, protocol.ModernVersion)
	}
}

func TestEveryClientReachesEveryServer(t *testing.T) {
	eachSide(func(front, clientVersion string) {
		eachSide(func(back, serverVersion string) {
			t.Run(fmt.Sprint(front, clientVersion, "-", back, serverVersion), func(t *testing.T) {
				t.Parallel()
				s := newSDKServer(serverVersion)
				g := newWorld(t).gateway("", NewServer("s", s.over(t, back, serverVersion)))
				newSDKClient(t, g, front, clientVersion).exercise(t, s, "", 3)
			})
		})
	})
}

func TestServersOfBothErasStandBehindOneGateway(t *testing.T) {
	eachSide(func(front, version string) {
		t.Run(front+version, func(t *testing.T) {
			t.Parallel()
			first, second := newSDKServer(protocol.ModernVersion), newSDKServer(protocol.LegacyVersion)
			first.RemoveResources("notes://a")
			g := newWorld(t).gateway("", NewServer("new", first.over(t, "http", protocol.ModernVersion)), NewServer("old", second.over(t, "stdio", protocol.LegacyVersion)),
				NewServer("broken", policy.Server{Command: []string{"./no-such-program"}}))
			c := newSDKClient(t, g, front, version)
			c.exercise(t, second, "old__", 6)
			wantText(t, c.text(t, &sdk.CallToolParams{Name: "new__get_echo", Arguments: map[string]any{"n": "7"}}), `"7"`)
			wantText(t, c.text(t, &sdk.CallToolParams{Name: "new__get_more"}), "did not run")
			wantText(t, c.text(t, &sdk.CallToolParams{Name: "get_echo"}), "no server has")
		})
	})
}
