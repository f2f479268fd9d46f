package transport

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"strings"
	"time"

	"saidwho/internal/mcp/protocol"
)

// The 2026 revision has no sessions, so all clients that send one token over HTTP share a connection.
// A server on stdio does not say which call its question or log line is about. With one client a wrong
// guess is harmless. With several, one person would read and answer another's question, so we never guess.

var errWhoseQuestion = protocol.Refuse(protocol.CodeInternal, "saidwho cannot tell which client this question is for. "+
	"Try again when no other call is open, or give each client a token of its own")

type partyKey struct{}

// withParty marks a request on a shared connection with who sent it. Two requests are known to come
// from the same party only if they name the same conversation.
func withParty(ctx context.Context, req message) context.Context {
	return context.WithValue(ctx, partyKey{}, cmp.Or(CallerOf(ctx).Session, NamedConversation(req), rand.Text()))
}

// partyOf is empty on a connection that has only one client.
func partyOf(ctx context.Context) string {
	party, _ := ctx.Value(partyKey{}).(string)
	return party
}

// straggler is a call that was given up. The server may not have stopped, and may still ask about it.
type straggler struct {
	party string
	until time.Time
}

// noteStraggler keeps such a call in mind until the server answers it or its time is up. The lock is held.
func (o *outgoing) noteStraggler(p *pending) {
	if p.party == "" || !protocol.MayAskForInput(p.sent) {
		return
	}
	o.forgetOldStragglers()
	if o.stragglers == nil {
		o.stragglers = map[string]straggler{}
	}
	key, s := idKey(p.sent.ID()), straggler{p.party, time.Now().Add(o.lingers)}
	if len(o.stragglers) >= protocol.MaxInFlight {
		key, s.party = "", "" // too many to list: one entry of no party stands for the rest
	}
	o.stragglers[strings.Clone(key)] = s
}

func (o *outgoing) forgetOldStragglers() {
	now := time.Now()
	maps.DeleteFunc(o.stragglers, func(_ string, s straggler) bool { return now.After(s.until) })
}

// worksForOthers reports whether the server may be working for anyone but this party. The lock is held.
func (o *outgoing) worksForOthers(party string) bool {
	for _, p := range o.open {
		if p.party != "" && p.party != party && p.sent.Method() != "subscriptions/listen" {
			return true
		}
	}
	o.forgetOldStragglers()
	for _, s := range o.stragglers {
		if s.party != party {
			return true
		}
	}
	return false
}
