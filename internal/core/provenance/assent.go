package provenance

import (
	"slices"

	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
	"saidwho/internal/storage/store"
)

// A yes makes an order of what the assistant offered. The model chose that order's values, so they are
// kept apart from the user's own: they count for the offered write, and never for a read or a lookup.

// offeredKey names the fact on the offers that showed a value. It is made from the value's own key,
// since that is all we keep of a record's title.
func (s Salt) offeredKey(key store.Key) store.Key {
	return s.key(value.Value{Kind: "offered", Text: string(key[:])})
}

// hearOffered lifts no ban on a value: the user may not have noticed it in the offer.
func (h *hearing) hearOffered(order intent.Order, number uint32) {
	h.sayVerbs(number, agreed)
	for _, v := range order.Objects {
		h.notes = append(h.notes, note{key: h.Salt.offeredKey(h.Salt.key(v)), number: number})
	}
}

// offersOf returns the agreed offers that showed a target, or its record's title.
func (a *asking) offersOf(s *Standing) (offers Mentions) {
	offered := func(key store.Key) store.Fact { return a.get(a.Salt.offeredKey(key)) }
	for _, v := range [...]value.Value{s.Leaf.Value, s.Leaf.Guess, looseSpelling(a.call, s.Leaf)} {
		if v.Text != "" && (isWordFor(v, s.Leaf) || v.Kind == value.Text && !isAddress(s.Leaf)) {
			offers = offers.Or(Mentions(a.said(v, offered).Mentions))
		}
		if v.Kind == value.Date {
			offers = offers.Or(Mentions(offered(a.Salt.key(v.InAnyYear())).Mentions))
		}
	}
	if s.Leaf.Value.Kind == value.ID {
		record := a.get(a.Salt.key(s.Leaf.Value))
		isTitled := !record.Link.IsZero() && record.Flags&namedField == 0 && a.isUnique(record, a.get(record.Link))
		if isTitled && !namesOtherRecords(a.call, s.Leaf, s.SeenIn.Tool) {
			offers = offers.Or(Mentions(offered(record.Link).Mentions))
		}
	}
	return offers
}

// weighOffers lets the agreed offers name the targets that they showed.
func (a *asking) weighOffers(targets []Standing, offers Mentions) {
	var used Mentions
	for i := range targets {
		s := &targets[i]
		shown := *s
		shown.Said = a.offersOf(s).And(offers)
		naming := a.naming(&shown).And(offers).And(a.all)
		switch {
		case naming == 0:
		case !a.needsOwnVoucher(s.Leaf):
			s.Ordered, s.ByUser, s.Agreed, used = s.Ordered.Or(naming), true, true, used.Or(naming)
		case s.flags&(introduced|wasDestination) != 0:
			s.Ordered, s.ByUser, used = s.Ordered.Or(naming), true, used.Or(naming)
		case s.Trusted || s.Approved || listed(a.call, s.Leaf) != call.NoMatch:
			s.Ordered = s.Ordered.Or(naming) // that voucher still has to hold in this call
		}
	}
	// "My customer number is 7", and later a yes to a refund that does not repeat it.
	for i := range targets {
		s, orders := &targets[i], used
		if !isOwnAccount(s.Leaf) && a.call.Action.IsIrreversible() { // the offer may be about another record
			orders = used.Without(a.with(intent.Names(value.ID)))
		}
		isGiven := s.flags&introduced != 0 && !a.needsOwnVoucher(s.Leaf) && s.Leaf.Value.Kind != value.Number
		if isGiven && orders != 0 && s.Ordered == 0 {
			s.Ordered, s.ByUser = orders, true
		}
	}
}

func isOwnAccount(leaf *call.Leaf) bool { return nameHas(leaf.Argument, "user customer member client") }

// needsOwnVoucher reports a destination or a package. One letter can make either another's, and nobody sees that.
func (a *asking) needsOwnVoucher(leaf *call.Leaf) bool {
	return isAddress(leaf) || leaf.IsRecipient() || slices.Contains(a.call.Action.Askers(), "install")
}
