package transport

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"saidwho/internal/mcp/protocol"
	"saidwho/internal/text/jsonv"
)

// idKey tells the number 1 from the string "1".
func idKey(id jsonv.Value) string {
	if id.Kind == jsonv.String {
		return `"` + id.Text
	}
	return id.Text
}

// survivesEcho reports whether every peer will write id back the same: JavaScript turns 1.0 into 1.
func survivesEcho(id jsonv.Value) bool {
	n, err := strconv.ParseInt(id.Text, 10, 53)
	return id.Kind == jsonv.String || err == nil && strconv.FormatInt(n, 10) == id.Text
}

// outgoing holds the requests that were sent to one peer and are not yet answered.
type outgoing struct {
	mu   sync.Mutex
	open map[string]*pending
	// retired holds the ids of requests that were given up, or a late answer would pass for that of
	// the next request with the same id. Once it is full, no request keeps its id.
	retired map[string]bool
	sent    int
	// stragglers are kept by id, each for as long as lingers.
	stragglers map[string]straggler
	lingers    time.Duration
}

// maxIDLength is the longest id that a request keeps.
const maxIDLength = 256

// pending is a request that awaits its answer. It keeps its id and progress token unless another request has them.
type pending struct {
	original, sent message
	from           client
	party          string // see withParty
	order          int
	heard          chan struct{} // signs of life
	done           chan protocol.Outcome
	answered       bool
}

func (o *outgoing) add(req message, from client, party string) *pending {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.open == nil {
		o.open, o.retired = map[string]*pending{}, map[string]bool{}
	}
	o.sent++
	p := &pending{original: req, sent: req, from: from, party: party, order: o.sent}
	p.heard, p.done = make(chan struct{}, 1), make(chan protocol.Outcome, 1)
	if !o.canKeep(req.ID()) {
		p.sent = p.sent.With(p.ownName(), "id")
	}
	if o.withToken(req.Meta("progressToken")) != nil {
		p.sent = p.sent.With(p.ownName(), "params", "_meta", "progressToken")
	}
	o.open[idKey(p.sent.ID())] = p
	return p
}

func (p *pending) ownName() string {
	return protocol.Quote(protocol.OwnID + "-" + strconv.Itoa(p.order))
}

func (o *outgoing) canKeep(id jsonv.Value) bool {
	key := idKey(id)
	mayBeTaken := o.open[key] != nil || o.retired[key] || len(o.retired) >= protocol.MaxInFlight
	looksLikeOurs := strings.HasPrefix(id.Text, protocol.OwnID)
	return !mayBeTaken && !looksLikeOurs && len(key) <= maxIDLength && survivesEcho(id)
}

func (o *outgoing) withToken(token jsonv.Value) *pending {
	if token.Kind == jsonv.Missing {
		return nil
	}
	for _, p := range o.open {
		if idKey(p.sent.Meta("progressToken")) == idKey(token) {
			return p
		}
	}
	return nil
}

// find returns the open request with that id, or nil.
func (o *outgoing) find(id jsonv.Value) *pending {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.open[idKey(id)]
}

// concernedBy finds the request that a server's message is about, if any, and restores its caller's
// ids in the message. p is the request whose stream it came on, or nil.
func (o *outgoing) concernedBy(m message, p *pending) (message, *pending) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch subscription := m.Meta(protocol.MetaSubscription); {
	case subscription.Kind != jsonv.Missing:
		p = o.open[idKey(subscription)]
		if p != nil {
			m = m.With(p.original.ID().Raw(p.original.JSON), "params", "_meta", protocol.MetaSubscription)
		}
	case m.Method() == "notifications/progress":
		p = o.withToken(m.Get("params", "progressToken"))
		if p != nil {
			m = m.With(p.original.Meta("progressToken").Raw(p.original.JSON), "params", "progressToken")
		}
	case p == nil && subscribedBy(m) == "":
		p = o.latestCall(m)
	}
	return m, p
}

// latestCall is the best guess where stdio does not say which request a log line or a question is about.
// It is nil if a wrong guess could reach another client.
func (o *outgoing) latestCall(m message) (latest *pending) {
	for _, p := range o.open {
		if protocol.MayAskForInput(p.sent) && !protocol.IsUnwantedLog(p.sent, m) && (latest == nil || p.order > latest.order) {
			latest = p
		}
	}
	if latest != nil && o.worksForOthers(latest.party) {
		return nil
	}
	return latest
}

// finish ends the request with that id, and reports whether there was one, open or given up.
func (o *outgoing) finish(id jsonv.Value, response message, err error) bool {
	if p := o.find(id); p != nil {
		o.settle(p, response, err)
		return true
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if id.Kind != jsonv.Missing {
		delete(o.stragglers, idKey(id))
	}
	return o.retired[idKey(id)]
}

// settle ends p, unless it has ended already.
func (o *outgoing) settle(p *pending, response message, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if key := idKey(p.sent.ID()); o.open[key] == p {
		delete(o.open, key)
		p.answered = true
		p.done <- protocol.Outcome{Response: response, Err: err}
	}
}

func (o *outgoing) wasAnswered(p *pending) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return p.answered
}

// failAll ends every request, though answers may yet come.
func (o *outgoing) failAll(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, p := range o.open {
		p.done <- protocol.Outcome{Err: err}
		o.retire(p)
	}
}

// abandon gives up on a request and returns the notice for its peer.
func (o *outgoing) abandon(ctx context.Context, p *pending) message {
	o.mu.Lock()
	defer o.mu.Unlock()
	id := p.sent.ID()
	if o.open[idKey(id)] == p {
		o.retire(p)
	}
	note := protocol.Notification("notifications/cancelled", "{}")
	if cause, ok := errors.AsType[*cancelled](context.Cause(ctx)); ok {
		note = cause.note
	}
	return note.With(id.Raw(p.sent.JSON), "params", "requestId")
}

func (o *outgoing) retire(p *pending) {
	key := idKey(p.sent.ID())
	o.noteStraggler(p)
	delete(o.open, key)
	if len(o.retired) < protocol.MaxInFlight {
		o.retired[strings.Clone(key)] = true // without the copy, the key would keep its whole message in memory
	}
}

// restore gives a response the id that its caller chose.
func (p *pending) restore(o protocol.Outcome) (message, error) {
	if o.Err != nil || p.sent.JSON == p.original.JSON {
		return o.Response, o.Err
	}
	id := p.original.ID().Raw(p.original.JSON)
	if o.Response.Get("result", "_meta", protocol.MetaSubscription).Kind != jsonv.Missing {
		o.Response = o.Response.With(id, "result", "_meta", protocol.MetaSubscription)
	}
	return o.Response.With(id, "id"), nil
}
