package transport

import (
	"context"
	"testing"
	"time"

	"saidwho/internal/mcp/protocol"
)

func TestTheTimeThatAPersonTakesIsNotTheServersSilence(t *testing.T) {
	l := &link{Endpoint: Endpoint{Timeout: time.Minute}, carrier: discard{}, life: t.Context()}
	p := l.calls.add(protocol.Request("tools/call", "{}"), waitingPerson{answer: make(chan struct{})}, "")
	l.receive(protocol.Request("elicitation/create", "{}").JSON, nil)
	awaitSignOfLife(t, p)
	close(p.from.(waitingPerson).answer)
	awaitSignOfLife(t, p)
}

func awaitSignOfLife(t *testing.T, p *pending) {
	t.Helper()
	if !waitFor(p.heard, 20*time.Second) {
		t.Fatal("the server's clock was not restarted")
	}
}

type discard struct{}

func (discard) send(context.Context, message, *pending) error { return nil }
func (discard) close()                                        {}

type waitingPerson struct {
	protocol.Nobody
	answer chan struct{}
}

func (w waitingPerson) Ask(_ context.Context, req message) (message, error) {
	<-w.answer
	return protocol.ResultTo(req, "{}"), nil
}
