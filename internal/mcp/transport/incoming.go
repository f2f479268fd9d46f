package transport

import (
	"context"
	"sync"

	"saidwho/internal/mcp/protocol"
)

// cancelled is the cause of a context that a peer's notification ended.
type cancelled struct{ note message }

func (*cancelled) Error() string { return "the request was cancelled" }

// incoming holds the requests of one peer that are being served, so that it can cancel them.
type incoming struct {
	mu   sync.Mutex
	open map[string]context.CancelCauseFunc
}

var (
	errIDInUse = protocol.Refuse(protocol.CodeInvalidRequest, "a request with this id is still open")
	errTooMany = protocol.Refuse(protocol.CodeInvalidRequest, "more than %d requests are open", protocol.MaxInFlight)
)

func (in *incoming) begin(ctx context.Context, req message) (_ context.Context, end func(), _ error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	key := idKey(req.ID())
	switch {
	case in.open[key] != nil:
		return nil, nil, errIDInUse
	case len(in.open) >= protocol.MaxInFlight:
		return nil, nil, errTooMany
	case in.open == nil:
		in.open = map[string]context.CancelCauseFunc{}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	in.open[key] = cancel
	return ctx, func() {
		in.mu.Lock()
		delete(in.open, key)
		in.mu.Unlock()
		cancel(nil)
	}, nil
}

func (in *incoming) cancel(note message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if cancel := in.open[idKey(note.Get("params", "requestId"))]; cancel != nil {
		cancel(&cancelled{note})
	}
}
