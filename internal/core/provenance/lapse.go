package provenance

import (
	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/storage/store"
)

// An order lapses once it has been carried out and the user has spoken again. Facts in these roles keep track.
const (
	carried   = "carried"    // on a verb: the orders carried out since the message in its SaidAt
	lapsed    = "lapsed"     // on a verb: those carried out before that
	carriedOn = "carried on" // on a target: the orders that were carried out on it
	spent     = "spent"      // on a target: the last order used for something irreversible
)

// lapsedOrders returns those with this verb that have lapsed.
func (l *Ledger) lapsedOrders(verb string, lastMessage uint32, get lookup) Mentions {
	orders := Mentions(get(l.Salt.key(verbValue(verb), lapsed)).Mentions)
	if recent := get(l.Salt.key(verbValue(verb), carried)); recent.SaidAt < lastMessage {
		orders = orders.Or(Mentions(recent.Mentions))
	}
	return orders
}

// dropLapsed keeps a lapsed order only for the same reversible action on the same targets.
func (a *asking) dropLapsed(e *Evidence) {
	if len(a.call.Action.Askers()) == 0 {
		return
	}
	lastMessage := a.with(spoke).Latest()
	over := a.lapsedOrders(intent.Delegation, lastMessage, a.get)
	for _, verbs := range a.call.Action.Orders() {
		over = over.Or(a.lapsedOrders(verbs[0], lastMessage, a.get))
	}
	if len(e.Targets) > 0 && !a.call.Action.IsIrreversible() {
		same := over
		for _, target := range e.Targets {
			same = same.And(Mentions(a.get(a.carriedKey(a.call, target.Leaf)).Mentions))
		}
		over = over.Without(same)
	}
	a.direct, a.all = a.direct.Without(over), a.all.Without(over)
}

func (l *Ledger) carriedKey(c *call.Call, leaf *call.Leaf) store.Key {
	return l.Salt.key(sameTarget(leaf), carriedOn, c.Tool+c.Action.Operation())
}

// sameTarget is exact, but takes "HEAD" and the current branch's name for one.
func sameTarget(leaf *call.Leaf) value.Value {
	if leaf.Branch.AssumedCurrent && !leaf.Branch.Default {
		return value.Value{Kind: intent.Ref}
	}
	return exact(leaf)
}

// CarryOut records that a write is about to run, so that its orders lapse when the user next speaks.
func (l *Ledger) CarryOut(c *call.Call, e *Evidence) {
	if e.Asked == 0 || len(c.Action.Askers()) == 0 {
		return
	}
	var orders Mentions
	keys := make([]store.Key, len(e.Targets))
	for i, target := range e.Targets {
		orders, keys[i] = orders.Or(target.Ordered), l.carriedKey(c, target.Leaf)
	}
	if orders == 0 {
		orders = e.Asked
	}
	l.load(keys)
	for _, key := range keys {
		l.addMentions(key, orders)
	}
	lastMessage := l.verb(spoke, l.get).Latest()
	l.carry(c.Action.Orders()[0][0], orders, lastMessage)
	if delegations := orders.And(l.verb(intent.Delegation, l.get)); delegations != 0 {
		l.carry(intent.Delegation, delegations, lastMessage)
	}
}

func (l *Ledger) carry(verb string, orders Mentions, lastMessage uint32) {
	l.addMentions(l.Salt.key(verbValue(verb), lapsed), l.lapsedOrders(verb, lastMessage, l.get))
	l.change(l.Salt.key(verbValue(verb), carried), store.Full, func(f *store.Fact) {
		f.Mentions, f.SaidAt = uint64(Mentions(f.Mentions).Or(orders)), lastMessage
	})
}

func (l *Ledger) addMentions(key store.Key, more Mentions) {
	l.change(key, store.Full, func(f *store.Fact) { f.Mentions = uint64(Mentions(f.Mentions).Or(more)) })
}

// spentKeys go by the verbs that ask for the action, so that two tools that pay share one order.
// The empty value stands for a call without targets.
func (l *Ledger) spentKeys(c *call.Call, target value.Value) (keys []store.Key) {
	verbs := c.Action.Askers()
	if len(verbs) == 0 {
		verbs = []string{c.Tool}
	}
	for _, verb := range verbs {
		keys = append(keys, l.Salt.key(target, spent, verb))
	}
	return keys
}

func (l *Ledger) spentIn(c *call.Call, target value.Value, get lookup) (order uint32) {
	for _, key := range l.spentKeys(c, target) {
		order = max(order, get(key).SaidAt)
	}
	return order
}

// Spend uses up an order for an irreversible action: on these targets, and for calls that have none.
// These facts keep the order's number in SaidAt.
func (l *Ledger) Spend(c *call.Call, targets []Standing, order uint32) {
	keys := l.spentKeys(c, value.Value{})
	for _, target := range targets {
		keys = append(keys, l.spentKeys(c, exact(target.Leaf))...)
	}
	l.load(keys)
	for _, key := range keys {
		l.change(key, store.Full, func(f *store.Fact) { f.SaidAt = order })
	}
}
