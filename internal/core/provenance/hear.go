package provenance

import (
	"slices"

	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/storage/store"
)

// Weight is how much of a message counts.
type Weight uint8

// The weights.
const (
	OnlyBans   Weight = iota // it may be an attacker's or a model's, so it can only forbid
	UnlessSeen               // it may quote or summarise what the session read
	InFull
)

// These are kept like an order's verbs, and describe the conversation.
const (
	spoke     = ":spoke"     // the numbers at which the user's messages start
	retracted = "retract"    // a message that calls off all earlier orders
	hesitated = ":hesitated" // one that calls off those that send something
	corrected = "correct"    // one that calls off the irreversible ones
	besides   = ":beside"    // the number after an order's own, which its Beside values take
	agreed    = ":agreed"    // the orders that are offers of the assistant's, to which the user said yes
	renewed   = ":renewed"   // the orders that the latest "again" repeats
)

func verbValue(verb string) value.Value { return value.Value{Kind: intent.Verb, Text: verb} }

// Speech is a message of the user's or the operator's, and how it reached us.
type Speech struct {
	intent.Message
	Weight Weight
	// Branch is the workspace's current branch, or "".
	Branch string
	Event  uint32
}

// A note is one change that a message makes to a fact.
type note struct {
	key    store.Key
	number uint32
	// flags are set on the fact. With forbidden among them the note is a ban.
	flags uint32
	// liftsBan is set for an order, as opposed to talk.
	liftsBan bool
}

// hearing collects a message's notes, so that their facts are fetched together.
type hearing struct {
	*Ledger
	Speech
	notes []note
}

// Hear records a message. All its values are mentioned under one new number. Each order then takes
// the next number for its verbs and objects.
func (l *Ledger) Hear(speech Speech) {
	if speech.Weight == UnlessSeen && l.Session.Marks.Has(store.Crowded) {
		speech.Weight = OnlyBans // we no longer know all that was seen
	}
	h := hearing{Ledger: l, Speech: speech}
	talk := h.nextNumber()
	// "Delete a.txt, but don't delete the backups": the order comes after the ban on its verb, and stands.
	h.ban(isVerb, talk)
	switch {
	case h.Weight == OnlyBans:
	case h.Operator:
		h.say(h.Mentioned, note{number: talk, flags: byOperator})
	default:
		h.hearUser(talk)
	}
	h.ban(func(v value.Value) bool { return !isVerb(v) }, talk)
	h.dateBans(talk)
	h.apply()
}

func isVerb(v value.Value) bool { return v.Kind == intent.Verb }

func (h *hearing) nextNumber() uint32 {
	h.Session.Messages++
	return h.Session.Messages
}

func (h *hearing) say(values []value.Value, as note) {
	for _, v := range values {
		as.key = h.Salt.key(v)
		h.notes = append(h.notes, as)
	}
}

func (h *hearing) sayVerbs(number uint32, verbs ...string) {
	for _, verb := range verbs {
		h.notes = append(h.notes, note{key: h.Salt.key(verbValue(verb)), number: number, liftsBan: true})
	}
}

func (h *hearing) hearUser(talk uint32) {
	h.say(h.Mentioned, note{number: talk})
	h.say(h.Bystanders, note{flags: bystander})
	h.say(h.Introduced, note{flags: introduced})
	h.completeLastOrder()
	h.noteRenewal()
	h.sayVerbs(talk, spoke)
	if h.Retracts {
		h.sayVerbs(talk, retracted)
	}
	if h.Hesitates {
		h.sayVerbs(talk, hesitated)
	}
	if h.Corrects {
		h.sayVerbs(talk, corrected)
	}
	for _, order := range h.Orders {
		h.hearOrder(order)
	}
	h.keepLastNamed()
}

func (h *hearing) hearOrder(order intent.Order) {
	number := h.nextNumber()
	h.sayVerbs(number, order.Verbs...)
	if h.Branch != "" {
		h.notes = append(h.notes, note{key: h.branchKey(h.Branch, wasCurrent), number: number})
	}
	writes := slices.Contains(order.Verbs, intent.Writes)
	as := note{number: number}
	if slices.Contains(order.Verbs, intent.Edits) {
		as.flags = toBeEdited
	}
	if order.Offered {
		h.hearOffered(order, number)
		return
	}
	if slices.Contains(order.Verbs, intent.ToPerson) {
		h.sayLastNamed(number)
	}
	for _, v := range order.Objects {
		// "Read X" does not take back "don't touch X". A link can only be read.
		object := as
		object.key, object.liftsBan = h.Salt.key(v), writes || v.Kind == value.URL
		if v.Kind.IsAddress() && (slices.Contains(order.Verbs, "send") || slices.Contains(order.Verbs, "pay")) {
			object.flags |= wasDestination
		}
		h.notes = append(h.notes, object)
	}
	h.say(order.Repository, note{flags: isRepository})
	if len(order.Beside) > 0 {
		number = h.nextNumber()
		h.sayVerbs(number, besides)
		h.say(order.Beside, note{number: number})
	}
}

// ordersOfLastMessage returns those that have the verb.
func (l *Ledger) ordersOfLastMessage(verb string) Mentions {
	return l.verb(verb, l.get).After(l.verb(spoke, l.get).Latest())
}

// completeLastOrder lets "Her address is X" finish the last message's order, if that named no address.
func (h *hearing) completeLastOrder() {
	if len(h.Given) == 0 {
		return
	}
	last := h.ordersOfLastMessage(intent.Writes)
	if !last.isSingle() {
		return // we cannot tell which order it is for
	}
	for _, v := range h.Given {
		if names := intent.Names(v.Kind); h.verb(names, h.get).And(last) == 0 {
			h.say([]value.Value{v}, note{number: last.Latest()})
			h.sayVerbs(last.Latest(), names)
		}
	}
}

// noteRenewal remembers which orders an "again" in this message repeats.
func (h *hearing) noteRenewal() {
	if !slices.ContainsFunc(h.Orders, func(o intent.Order) bool { return slices.Contains(o.Verbs, intent.Again) }) {
		return
	}
	again := h.ordersOfLastMessage(intent.Again)
	orders := h.ordersOfLastMessage(intent.AnyOrder).Without(again)
	if orders == 0 && again != 0 {
		return // "again" after "again" repeats the same
	}
	h.change(h.Salt.key(verbValue(renewed)), store.Full, func(f *store.Fact) { f.Mentions = uint64(orders) })
}

func (h *hearing) apply() {
	keys := make([]store.Key, len(h.notes))
	for i, n := range h.notes {
		keys[i] = n.key
	}
	slices.SortFunc(keys, store.Key.Compare)
	h.load(slices.Compact(keys)) // every order repeats its verbs
	for _, n := range h.notes {
		h.change(n.key, store.Full, func(f *store.Fact) { h.applyNote(n, f) })
	}
}

func (h *hearing) applyNote(n note, f *store.Fact) {
	staysBanned := f.Flags&standingBan != 0 || f.Flags&forbidden != 0 && !n.liftsBan
	mayBeQuoted := h.Weight == UnlessSeen && f.Seen.Event != 0 && f.Mentions == 0 // untrusted text had it first
	switch {
	case n.flags&forbidden != 0:
		f.Flags, f.Mentions, f.SaidAt = f.Flags&^(toBeEdited|byOperator)|n.flags, 0, h.Event
	case !staysBanned && !mayBeQuoted:
		f.Flags, f.SaidAt = f.Flags&^forbidden|n.flags, h.Event
		if n.liftsBan {
			f.Flags &^= bystander
		}
		if f.Flags&aside != 0 && n.liftsBan {
			f.Flags, f.Mentions = f.Flags&^aside, 0
		}
		if n.number != 0 {
			f.Mentions = uint64(Mentions(f.Mentions).Or(only(n.number)))
		}
	}
}
