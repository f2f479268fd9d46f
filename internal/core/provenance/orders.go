package provenance

import (
	"slices"

	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
)

// asking is the orders that bear on one write.
type asking struct {
	*Ledger
	call *call.Call
	get  lookup

	// direct have the action's first verb or quote its command: "push". all also have those that only
	// need it or leave it to a text: "open a PR", "follow the README".
	direct, all Mentions
	// calledOff is the number up to which the user has taken orders back.
	calledOff uint32
}

// verb returns the orders that have the verb.
func (l *Ledger) verb(verb string, get lookup) Mentions {
	return Mentions(get(l.Salt.key(verbValue(verb))).Mentions)
}

func (a *asking) with(verb string) Mentions { return a.verb(verb, a.get) }

// weighOrders finds the orders that ask for a write, and those of them that name each target.
func (l *Ledger) weighOrders(c *call.Call, e *Evidence, get lookup) {
	if len(c.Action.Askers()) == 0 && len(e.Targets) == 0 {
		return
	}
	a := asking{Ledger: l, call: c, get: get}
	a.calledOff = a.with(retracted).Latest()
	if c.Action.IsIrreversible() {
		a.calledOff = max(a.calledOff, a.with(corrected).Latest())
	}
	if c.Action.Sends() {
		a.calledOff = max(a.calledOff, a.with(hesitated).Latest())
	}
	a.findOrders()
	a.dropCalledOff(e)
	again := a.renewal()
	a.dropLapsed(e)
	e.Asked = a.all
	for i := range e.Targets {
		s := &e.Targets[i]
		s.Ordered = a.naming(s).Or(again.naming(s)).And(a.all)
	}
	a.addBeside(e.Targets)
	for i := range e.Targets {
		s := &e.Targets[i]
		s.ByUser = s.Ordered != 0 || a.needsNoOrder(s)
		if s.Leaf.Value.Kind == value.Path && s.Leaf.Value.Text != "" {
			s.Forbidden = l.isPathBanned(c, s.Leaf.Value, s.Said.And(a.with(intent.Writes)), get) || s.Forbidden
		}
	}
	if offers := a.with(agreed).And(a.all); offers != 0 {
		a.weighOffers(e.Targets, offers)
	}
}

func (a *asking) findOrders() {
	action := a.call.Action
	a.direct = a.with(intent.Runs(a.call.Tool))
	if len(action.Askers()) == 0 {
		a.direct = a.direct.Or(a.with(intent.Writes))
	}
	var others Mentions
	var bannedUntil uint32
	mayDelegate := action.MayBeDelegated()
	for i, verbs := range action.Orders() {
		fact := a.get(a.Salt.key(verbValue(verbs[0])))
		orders := Mentions(fact.Mentions)
		for _, verb := range verbs[1:] {
			orders = orders.Or(a.with(verb))
		}
		isBanned := fact.Flags&forbidden != 0
		mayDelegate = mayDelegate && !isBanned
		if i > 0 {
			others = others.Or(orders)
			continue
		}
		a.direct = a.direct.Or(orders)
		if isBanned { // "open a PR, but don't push"
			bannedUntil = Mentions(a.get(a.Salt.key(verbValue(verbs[0]), bannedAt)).Mentions).Latest()
		}
	}
	if delegations := a.with(intent.Delegation); mayDelegate {
		others = others.Or(delegations)
	}
	a.direct = a.direct.After(max(a.calledOff, bannedUntil))
	a.all = a.direct.Or(others.After(max(a.calledOff, bannedUntil)))
}

// naming returns the orders that have the target as an object.
func (a *asking) naming(s *Standing) Mentions {
	if s.Leaf.Branch.IsRef {
		return a.namingRef(s)
	}
	if s.flags&aside != 0 && a.call.Action.IsIrreversible() {
		return 0
	}
	if s.Leaf.Protected {
		return s.Said.And(a.with(intent.Edits).Or(a.with(intent.Runs(a.call.Tool))))
	}
	// "Review PR 12", and later "close it".
	refers, wasObject := a.with(intent.Refers), s.Said.And(a.with(intent.AnyOrder)) != 0
	if wasObject && isThing(s.Leaf) && !a.call.Action.IsIrreversible() {
		return s.Said.Or(refers)
	}
	return s.Said
}

// needsNoOrder reports a value of a reversible write for which less than an order will do.
func (a *asking) needsNoOrder(s *Standing) bool {
	switch {
	case a.call.Action.IsIrreversible():
		return false
	case s.flags&byOperator != 0:
		return true
	case s.Said.After(a.calledOff) == 0:
		return false
	case s.Leaf.Protected:
		return s.flags&toBeEdited != 0 // in a long message, the order may have dropped out of the set
	}
	return s.Leaf.IsQuantity() || isAddress(s.Leaf) && isSender(s.Leaf) // these send nothing anywhere
}

// addBeside counts a value that only stands beside an order's object where it plays that part in the
// call too. "Remove Bob from general" names the channel for remove_member(user, channel), and "delete
// the comments on X" does not name X for delete_file(path).
func (a *asking) addBeside(targets []Standing) {
	besides := a.with(besides)
	var first, other Mentions // the orders with an object in the first such argument, and in any other
	argument := ""
	for _, s := range targets {
		switch {
		case s.Ordered == 0 || !s.Leaf.Declared || s.Leaf.IsQuantity():
		case argument == "" || argument == s.Leaf.Argument:
			argument, first = s.Leaf.Argument, first.Or(s.Ordered)
		default:
			other = other.Or(s.Ordered)
		}
	}
	for i := range targets {
		s := &targets[i]
		orders := s.Said.And(besides).previous().And(a.all)
		inRepository := s.flags&isRepository != 0 && s.Leaf.Value.Kind == value.Text
		if inRepository { // "fix issue 31 of ana/app and open a pull request"
			orders = orders.Or(a.all.Without(a.with(intent.InRepository)))
		}
		switch {
		case s.Leaf.Protected, s.Leaf.Branch.IsRef, isAddress(s.Leaf) && !isSender(s.Leaf):
			continue
		case (isThing(s.Leaf) || inRepository) && !a.call.Action.IsIrreversible():
		case s.Leaf.Argument == argument:
			orders = orders.And(other)
		default:
			orders = orders.And(first.Or(other))
		}
		s.Ordered = s.Ordered.Or(orders)
	}
}

func isAddress(leaf *call.Leaf) bool {
	return leaf.Value.Kind.IsAddress() || leaf.Guess.Kind.IsAddress()
}

// isThing reports a file or a record, as opposed to a destination, a name or a quantity.
func isThing(leaf *call.Leaf) bool {
	return !isAddress(leaf) && (leaf.Value.Kind == value.ID || leaf.Value.Kind == value.Path || leaf.Guess.Kind == value.Path)
}

func isSender(leaf *call.Leaf) bool { return nameHas(leaf.Argument, "from source sender") }

// renewal is the latest "again" or "same for X", and the earlier orders that it repeats.
type renewal struct {
	asking   *asking
	order    Mentions
	repeated Mentions
}

// renewal also lets "same for X" ask for what the repeated orders asked for.
func (a *asking) renewal() renewal {
	again, earlier := a.with(intent.Again), a.with(renewed)
	r := renewal{asking: a, repeated: earlier.And(a.all)}
	// Of two payments, each sum belongs to its payee, and "again" does not say which is meant.
	if r.repeated == 0 || a.call.Action.IsIrreversible() && !r.repeated.isSingle() {
		return renewal{}
	}
	r.order = only(again.Latest()).After(a.calledOff)
	same := r.order.And(a.with(intent.Same))
	if r.repeated.And(a.direct) != 0 {
		a.direct = a.direct.Or(same)
	}
	a.all = a.all.Or(same)
	return r
}

// naming returns the renewing order if it takes the target over, having named nothing in its place.
func (r renewal) naming(s *Standing) Mentions {
	if r.repeated == 0 || r.asking.naming(s).And(r.repeated) == 0 {
		return 0
	}
	addresses := []value.Kind{value.Email, value.Account, value.Phone, value.URL, value.Text}
	things := []value.Kind{value.ID, value.Path, intent.Title, value.Text}
	replacing := slices.Concat(addresses, things)
	switch {
	case s.Leaf.IsQuantity():
		replacing = []value.Kind{s.Leaf.Value.Kind, s.Leaf.Guess.Kind}
	case isAddress(s.Leaf):
		replacing = addresses
	case isThing(s.Leaf):
		replacing = things
	}
	order := r.order
	for _, kind := range replacing {
		order = order.Without(r.asking.with(intent.Names(kind)))
	}
	return order
}
