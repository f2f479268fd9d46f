package mcp

import (
	"context"
	"testing"
	"time"
)

func TestTheTimeThatAPersonTakesIsNotTheServersSilence(t *testing.T) {
	l := &link{Endpoint: Endpoint{Timeout: time.Minute}, carrier: discard{}, life: t.Context()}
	p := l.calls.add(request("tools/call", "{}"), waitingPerson{answer: make(chan struct{})}, "")
	l.receive(request("elicitation/create", "{}").raw, nil)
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
	nobody
	answer chan struct{}
}

func (w waitingPerson) ask(_ context.Context, req message) (message, error) {
	<-w.answer
	return resultTo(req, "{}"), nil
}
