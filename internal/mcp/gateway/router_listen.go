package gateway

import (
	"context"
	"sync"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// listen opens a subscription on every server, and acknowledges them as one.
func (r *router) listen(ctx context.Context, req message, from client) (message, error) {
	acknowledged := make(chan jsonv.Value, len(r.members))
	var all sync.WaitGroup
	to := &waitingClient{client: from}
	for _, m := range r.members {
		var uris []string
		own, wanted := req, req.Get("params", "notifications", "resourceSubscriptions")
		for _, uri := range wanted.Items {
			read := protocol.SameClient(req, "resources/read", `{"uri":`+protocol.Quote(uri.Text)+`}`)
			if owner, _, _ := r.route(ctx, read); owner.name == m.name {
				uris = append(uris, protocol.Quote(uri.Text))
			}
		}
		if wanted.Kind == jsonv.Array {
			own = req.Edited(wanted.Replace(protocol.Array(uris)))
		}
		part := &partListener{client: to, acknowledged: acknowledged}
		all.Go(func() {
			_, _ = m.Call(ctx, own, part) // the other servers carry on
			part.once.Do(func() { acknowledged <- jsonv.Value{} })
		})
	}
	granted := jsonv.Value{Kind: jsonv.Object}
	waiting, stop := context.WithTimeout(ctx, fanOutTime)
	defer stop()
	for range r.members {
		select {
		case part := <-acknowledged:
			granted = union(granted, part)
		case <-waiting.Done():
		}
	}
	to.begin(ctx, protocol.Acknowledgement(req, string(granted.Append(nil))))
	all.Wait()
	return protocol.SubscriptionEnd(req), nil
}

// waitingClient keeps notices back until the acknowledgement, which must come first.
type waitingClient struct {
	client
	mu    sync.Mutex
	begun bool
	early []message
}

func (w *waitingClient) Notify(ctx context.Context, note message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.begun {
		w.client.Notify(ctx, note)
	} else if len(w.early) < protocol.MaxInFlight {
		w.early = append(w.early, note)
	}
}

func (w *waitingClient) begin(ctx context.Context, acknowledgement message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, note := range append([]message{acknowledgement}, w.early...) {
		w.client.Notify(ctx, note)
	}
	w.begun, w.early = true, nil
}

// partListener is the client of one server's share of a subscription.
type partListener struct {
	client
	acknowledged chan<- jsonv.Value
	once         sync.Once
}

func (p *partListener) Notify(ctx context.Context, note message) {
	if note.Method() != "notifications/subscriptions/acknowledged" {
		p.client.Notify(ctx, note)
		return
	}
	p.once.Do(func() { p.acknowledged <- note.Get("params", "notifications") })
}
