package mcp

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"strings"
	"testing"
)

func TestARequestOverTheLimitGetsItsError(t *testing.T) {
	c := connect(t, newWorld(t).wrap(mailPolicy, &script{handle: func(m message, _ net.Conn) bool { return m.method() == "ping" }}), "")
	for i := range maxInFlight {
		c.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":"n%d","method":"ping"}`, i))
	}
	wantText(t, c.request("ping", "{}").raw, `"id":2`, "requests are open")
}

// httpHandler is the HTTP side of a gateway whose connections cost no process.
func httpHandler(t *testing.T) *Handler {
	h := newWorld(t).gateway("", NewServer("s", remoteAt(t, plainHTTP))).Handler()
	t.Cleanup(h.Close)
	return h
}

func TestAModernCallerOverHTTPHasTheSameLimit(t *testing.T) {
	h, ann := httpHandler(t), connectionKey{principal: "ann"}
	for range maxInFlight {
		_, err := h.acquire(t.Context(), ann, true)
		check(t, err)
	}
	_, err := h.acquire(t.Context(), ann, true)
	wantText(t, fmt.Sprint(err), "requests are open")
}

func TestAtTheLimitOfSessionsACallerLosesOnlyItsOwnOldest(t *testing.T) {
	h := httpHandler(t)
	use := func(who string, session int, create bool) error {
		return h.use(t.Context(), connectionKey{principal: who, session: fmt.Sprint(session)}, create, func(*httpConnection) {})
	}
	for i := range maxConnections {
		check(t, use("ann", i, true))
	}
	wantText(t, fmt.Sprint(use("bob", 0, true)), "no more than 256 clients")
	h.connections[connectionKey{principal: "ann", session: "7"}].lastUsed = h.connections[connectionKey{principal: "ann", session: "0"}].lastUsed.Add(-idleTime)
	check(t, use("ann", maxConnections, true))
	wantText(t, fmt.Sprint(use("ann", 7, false)), "has ended")
	check(t, use("ann", 0, false))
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
		return compose(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping","params":{"a":"%s"}}`, id, strings.Repeat("a", 4<<10)))
	}
	before := heapSize()
	for id := range 2 * maxInFlight {
		calls.abandon(context.Background(), calls.add(ping(id), nobody{}, ""))
	}
	if grown := heapSize() - before; grown > 4<<20 {
		t.Errorf("%d bytes are kept", grown)
	}
	for _, id := range []int{0, 2*maxInFlight - 1} {
		wantText(t, calls.add(ping(id), nobody{}, "").sent.id().Text, ownID)
	}
}

func TestLittleWaitsForAClientThatIsNotListening(t *testing.T) {
	c, err := httpHandler(t).acquire(t.Context(), connectionKey{session: "s"}, true)
	check(t, err)
	large := message{raw: strings.Repeat(" ", maxMessage/4)}
	for range 4 {
		check(t, c.sendUnasked(large))
	}
	wantText(t, fmt.Sprint(c.sendUnasked(large)), "not listening")
}
