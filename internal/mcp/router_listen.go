package mcp

import (
	"context"
	"sync"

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
			if to, _, _ := r.route(ctx, sameClient(req, "resources/read", `{"uri":`+quote(uri.Text)+`}`)); to.name == m.name {
				uris = append(uris, quote(uri.Text))
			}
		}
		if wanted.Kind == jsonv.Array {
			own = req.edited(wanted.Replace(array(uris)))
		}
		part := &partListener{client: to, acknowledged: acknowledged}
		all.Go(func() {
			_, _ = m.call(ctx, own, part) // the other servers carry on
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
	to.begin(ctx, acknowledgement(req, string(granted.Append(nil))))
	all.Wait()
	return subscriptionEnd(req), nil
}

// waitingClient keeps notices back until the acknowledgement, which must come first.
type waitingClient struct {
	client
	mu    sync.Mutex
	begun bool
	early []message
}

func (w *waitingClient) notify(ctx context.Context, note message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.begun {
		w.client.notify(ctx, note)
	} else if len(w.early) < maxInFlight {
		w.early = append(w.early, note)
	}
}

func (w *waitingClient) begin(ctx context.Context, acknowledgement message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, note := range append([]message{acknowledgement}, w.early...) {
		w.client.notify(ctx, note)
	}
	w.begun, w.early = true, nil
}

// partListener is the client of one server's share of a subscription.
type partListener struct {
	client
	acknowledged chan<- jsonv.Value
	once         sync.Once
}

func (p *partListener) notify(ctx context.Context, note message) {
	if note.method() != "notifications/subscriptions/acknowledged" {
		p.client.notify(ctx, note)
		return
	}
	p.once.Do(func() { p.acknowledged <- note.Get("params", "notifications") })
}
