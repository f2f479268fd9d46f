package transport

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"saidwho/internal/mcp/protocol"
)

// httpHandler has connections that cost no process.
func httpHandler(t *testing.T) *Handler {
	h := NewHandler(func(string) Connector {
		return func(_ context.Context, home client, _ func(error)) (protocol.Server, error) {
			return newLink(Endpoint{URL: "http://127.0.0.1/unused"}, home)
		}
	})
	t.Cleanup(h.Close)
	return h
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if (err == nil) != (text == "") || !strings.Contains(fmt.Sprint(err), text) {
		t.Fatalf("got %v, want %q", err, text)
	}
}

func TestAModernCallerOverHTTPHasTheSameLimit(t *testing.T) {
	h, ann := httpHandler(t), connectionKey{principal: "ann"}
	for range protocol.MaxInFlight {
		_, err := h.acquire(t.Context(), ann, true)
		wantError(t, err, "")
	}
	_, err := h.acquire(t.Context(), ann, true)
	wantError(t, err, "requests are open")
}

func TestAtTheLimitOfSessionsACallerLosesOnlyItsOwnOldest(t *testing.T) {
	h := httpHandler(t)
	use := func(who string, session int, create bool) error {
		return h.use(t.Context(), connectionKey{principal: who, session: fmt.Sprint(session)}, create, func(*httpConnection) {})
	}
	for i := range maxConnections {
		wantError(t, use("ann", i, true), "")
	}
	wantError(t, use("bob", 0, true), "no more than 256 clients")
	h.connections[connectionKey{principal: "ann", session: "7"}].lastUsed = h.connections[connectionKey{principal: "ann", session: "0"}].lastUsed.Add(-idleTime)
	wantError(t, use("ann", maxConnections, true), "")
	wantError(t, use("ann", 7, false), "has ended")
	wantError(t, use("ann", 0, false), "")
}

func heapSize() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// A server does not answer a request that was cancelled.
func TestCancelledRequestsAreNotKept(t *testing.T) {
	var calls outgoing
	ping := func(id int) message {
		return protocol.Compose(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping","params":{"a":"%s"}}`, id, strings.Repeat("a", 4<<10)))
	}
	before := heapSize()
	for id := range 2 * protocol.MaxInFlight {
		calls.abandon(context.Background(), calls.add(ping(id), protocol.Nobody{}, ""))
	}
	if grown := heapSize() - before; grown > 4<<20 {
		t.Errorf("%d bytes are kept", grown)
	}
	for _, id := range []int{0, 2*protocol.MaxInFlight - 1} {
		if sent := calls.add(ping(id), protocol.Nobody{}, "").sent.ID().Text; !strings.HasPrefix(sent, protocol.OwnID) {
			t.Errorf("the id %s was used again", sent)
		}
	}
}

func TestLittleWaitsForAClientThatIsNotListening(t *testing.T) {
	c, err := httpHandler(t).acquire(t.Context(), connectionKey{session: "s"}, true)
	wantError(t, err, "")
	large := message{JSON: strings.Repeat(" ", protocol.MaxMessage/4)}
	for range 4 {
		wantError(t, c.sendUnasked(large), "")
	}
	wantError(t, c.sendUnasked(large), "not listening")
}
