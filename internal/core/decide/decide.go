// Package decide turns a call and the evidence on it into a verdict. It is pure.
package decide

import (
	"cmp"
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/provenance"
	"saidwho/internal/policy"
	"saidwho/internal/storage/store"
	"saidwho/scan"
)

// Outcome is the rule that decided, and what it was about.
type Outcome struct {
	Rule     *Rule
	Argument string
	Culprit  *provenance.Standing
	Detail   string // for a person only: it may quote the arguments
}

// Situation is what matters of the session.
type Situation struct {
	Marks store.Marks
	// Blind is set where the user's words do not reach us, or cannot be trusted.
	Blind bool
	// Strict is set if any policy in force has mode: strict.
	Strict bool
}

// Refuse finds what no approval overrides, apart from rate limits. Its Rule is nil if nothing applies.
func Refuse(c *call.Call, marks store.Marks) Outcome {
	a := c.Action
	switch {
	case c.Own:
		return Outcome{Rule: OwnState}
	case a == nil:
		return Outcome{Rule: UnknownAction}
	case a.Decision == policy.Deny:
		return Outcome{Rule: PolicyDenies}
	case a.Effect == policy.ProcessExecution && a.Decision == "" && !a.HasShellTarget():
		return Outcome{Rule: NoExecution}
	case marks.Has(store.Restricted) && a.Effect != policy.ReadOnly:
		return Outcome{Rule: Restricted}
	case c.CaseTwins:
		return Outcome{Rule: BadArguments, Detail: "two keys differ only in letter case"}
	case isTooLarge(c):
		return Outcome{Rule: TooLarge}
	case a.Effect.Writes() && slices.ContainsFunc(c.Leaves, holdsMarker):
		return Outcome{Rule: HoldsMarker}
	}
	if a.Arguments != nil {
		if err := a.Arguments.Validate(c.Arguments); err != nil {
			return Outcome{Rule: FailsSchema, Detail: err.Error()}
		}
	}
	if argument, found := c.Breach(); found {
		return Outcome{Rule: FailsConstraint, Argument: argument}
	}
	return Outcome{}
}

func isTooLarge(c *call.Call) bool {
	limit := int(c.Action.Limits.Bytes)
	return max(len(c.Leaves), len(c.Links)) > call.MaxLeaves || limit > 0 && len(c.Arguments.Append(nil)) > limit
}

// holdsMarker keeps a model from saving a screened text over the original, which would lose what was withheld.
func holdsMarker(leaf call.Leaf) bool { return strings.Contains(leaf.Text, scan.Marker) }

// Decide rules on a call that Refuse has let by.
func Decide(c *call.Call, s Situation, e *provenance.Evidence) Outcome {
	a, tainted := c.Action, s.Marks.Has(store.Tainted)
	switch {
	case e != nil && e.Leak != nil:
		return leaking(e.Leak)
	case e != nil && e.ToolAllowed && !e.IsBanned:
		return unlessForbidden(c, e, Allowed)
	case a == policy.Unlisted():
		return Outcome{Rule: UnknownActionAsks}
	case a.Decision == policy.Confirm:
		return Outcome{Rule: PolicyAsks}
	case slices.ContainsFunc(a.ConfirmWhen, func(clause policy.Clause) bool { return holds(clause, c, s.Marks) }):
		return Outcome{Rule: ClauseHolds}
	case s.Strict && tainted && a.Effect != policy.ReadOnly:
		return Outcome{Rule: StrictMode}
	case a.Decision == policy.Allow:
		return Outcome{Rule: PolicyAllows}
	case a.Effect == policy.ReadOnly:
		return Outcome{Rule: ReadOnly}
	case !tainted:
		return Outcome{Rule: Untainted}
	}
	return afterTaint(c, s, e)
}

func afterTaint(c *call.Call, s Situation, e *provenance.Evidence) Outcome {
	switch {
	case c.Unresolved != "" && !c.Contained && !e.LineApproved:
		return Outcome{Rule: Unresolved, Detail: c.Unresolved}
	case s.Marks.Has(store.Full):
		return Outcome{Rule: SessionFull} // a prohibition may have been lost
	case c.Contained:
		return unlessForbidden(c, e, Contained)
	case c.Unresolved != "":
		return unlessForbidden(c, e, Vouched)
	}
	return byWhoSaidIt(c, s, e)
}

// unlessForbidden is for a part that needs no voucher, as when the walls hold it. The user's bans still count.
func unlessForbidden(c *call.Call, e *provenance.Evidence, allows *Rule) Outcome {
	for t := range e.All {
		if t.Forbidden {
			return Outcome{Rule: UserForbade, Argument: c.ArgumentName(t.Leaf.Argument), Culprit: t}
		}
	}
	return Outcome{Rule: allows}
}

func leaking(leak *provenance.Leak) Outcome {
	if leak.Unchecked {
		return Outcome{Rule: CredentialUnchecked, Detail: leak.Where}
	}
	return Outcome{Rule: CredentialLeaves, Detail: leak.Where}
}

func holds(clause policy.Clause, c *call.Call, marks store.Marks) bool {
	switch {
	case clause.InputTrust != "" && !marks.Has(store.Tainted):
		return false
	case bool(clause.Private) && !marks.Has(store.Private):
		return false
	}
	return clause.Arguments == nil || clause.Arguments.Matches(c.Arguments)
}

// byWhoSaidIt wants a voucher for every value, and for a write an order too.
func byWhoSaidIt(c *call.Call, s Situation, e *provenance.Evidence) Outcome {
	var talkedAbout Outcome // a missing order says more than the target that it would have named
	for t := range e.All {
		_, lacks := Voucher(c, s, t)
		if lacks == nil {
			continue
		}
		outcome := Outcome{Rule: lacks, Argument: c.ArgumentName(t.Leaf.Argument), Culprit: t}
		isMentionedButNotOrdered := lacks == UnvouchedTarget && (t.Said != 0 || t.Leaf.Branch.IsRef)
		if !isMentionedButNotOrdered {
			return outcome
		}
		talkedAbout = cmp.Or(talkedAbout, outcome)
	}
	approved := !c.Action.IsIrreversible() && all(e.Targets, func(t provenance.Standing) bool { return t.Approved })
	switch {
	case approved || e.NeedsNoOrder || !c.Action.Effect.Writes():
	case !isAsked(c, s, e):
		return Outcome{Rule: NotAsked}
	case isBroadcast(c, e) && s.Marks.Has(store.Private):
		return Outcome{Rule: PrivateBroadcast}
	case c.Action.IsIrreversible():
		if order, spent := UnspentOrder(c, e); spent || order != 0 && repeatsTarget(e.Targets) {
			return Outcome{Rule: AlreadySpent}
		} else if order == 0 {
			return Outcome{Rule: Irreversible}
		}
	}
	return cmp.Or(talkedAbout, Outcome{Rule: Vouched})
}

// isBroadcast reports a write that goes out to nobody whom the user could have named. A branch is no recipient.
func isBroadcast(c *call.Call, e *provenance.Evidence) bool {
	hasRecipient := slices.ContainsFunc(e.Targets, func(t provenance.Standing) bool { return !t.Leaf.Branch.IsRef })
	return !hasRecipient && c.Action.Effect == policy.ExternalWrite && len(c.Action.Askers()) > 0
}

// all is false for a call without targets: nothing vouches for it.
func all(targets []provenance.Standing, test func(provenance.Standing) bool) bool {
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(t provenance.Standing) bool { return !test(t) })
}

// IsNamed reports whether the call gives every target that its action lists, and the user or the
// policy named each. A missing one may stand for everything.
func IsNamed(c *call.Call, e *provenance.Evidence) bool {
	given := map[string]bool{}
	for _, t := range e.Targets {
		if _, listed := c.Action.Targets[t.Leaf.Argument]; !listed {
			continue
		}
		if t.Forbidden || t.Said == 0 && t.Listed == call.NoMatch {
			return false
		}
		given[t.Leaf.Argument] = true
	}
	return len(given) > 0 && len(given) == len(c.Action.Targets)
}

// isAsked reports whether the user ordered the write. Where we cannot hear the user, as in a gateway on its
// own, a write passes without an order if it can be undone and stays inside, or goes only to known targets.
func isAsked(c *call.Call, s Situation, e *provenance.Evidence) bool {
	a := c.Action
	if len(a.Askers()) == 0 || e.Asked != 0 {
		return true
	}
	isKnown := func(t provenance.Standing) bool { return t.Approved || t.Allowed || t.Listed != call.NoMatch }
	return s.Blind && (a.IsMild() || all(e.Targets, isKnown))
}

// repeatsTarget reports a batch that holds one target twice, which is two calls in one.
func repeatsTarget(targets []provenance.Standing) bool {
	seen := map[store.Key]bool{}
	for _, t := range targets {
		if seen[t.Approval] && !t.Leaf.IsQuantity() { // that key stands for the argument and its value
			return true
		}
		seen[t.Approval] = true
	}
	return false
}

// UnspentOrder finds the order that asks for this irreversible call and names all its targets.
// With none left, spent says whether there had been one.
func UnspentOrder(c *call.Call, e *provenance.Evidence) (order uint32, spent bool) {
	orders := e.Asked
	if len(e.Targets) == 0 { // "publish the package"
		if !c.Action.NeedsNoTarget() {
			return 0, false
		}
		return orders.After(e.SpentIn).Latest(), orders != 0 && orders.After(e.SpentIn) == 0
	}
	// With no verb to ask by and only bound or approved targets, no order would be about this call.
	orderApplies := len(c.Action.Askers()) > 0
	var uses, quantities []*provenance.Standing
	for i := range e.Targets {
		t := &e.Targets[i]
		if !t.Approved && t.Listed != call.ByBinding {
			orders, orderApplies = orders.And(t.Ordered), true
		}
		// "Pay Ana and Bob 50 each" is two payments; "pay Ana 50 of the 900" is one.
		if t.Leaf.IsQuantity() {
			quantities = append(quantities, t)
		} else {
			uses = append(uses, t)
		}
	}
	if len(uses) == 0 {
		uses = quantities
	}
	if orders == 0 || !orderApplies {
		return 0, false
	}
	for _, t := range uses {
		orders = orders.After(t.SpentIn)
	}
	// The latest is spent with all before it: saying a thing twice is not asking for it twice.
	return orders.Latest(), orders == 0
}
