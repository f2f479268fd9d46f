package decide

import (
	"saidwho/internal/core/call"
	"saidwho/internal/core/provenance"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/storage/store"
)

// Who can vouch for a value.
const (
	ByUser        = "user"
	ByAssent      = "assent"
	ByApplication = "application"
	ByPolicy      = "known"
	ByApproval    = "approval"
	ByAllowance   = "allowed"
	ByField       = "trusted_field"
	ByRecord      = "record_id"
	BySite        = "named_site"
	ByPublicLink  = "public_link"
	ByInsider     = "followed_link"
)

// Voucher says who vouches for a value in this call, or else which rule it fails.
func Voucher(c *call.Call, s Situation, t *provenance.Standing) (by string, lacks *Rule) {
	switch {
	case t.Forbidden:
		return "", UserForbade
	case t.Agreed:
		return ByAssent, nil
	case t.ByUser:
		return ByUser, nil
	case t.Approved:
		return ByApproval, nil
	case t.Allowed:
		return ByAllowance, nil
	case t.Leaf.Protected && c.Action.Effect.Writes(): // the policy knows the workspace, but that is no word for these
		return "", ProtectedPath
	case t.Listed == call.ByBinding:
		return ByApplication, nil
	case t.Listed != call.NoMatch:
		return ByPolicy, nil
	case picksRecord(c, s, t):
		return ByRecord, nil
	}
	return resultVoucher(c, s, t)
}

// resultVoucher is for a value that only a tool's result can vouch for.
func resultVoucher(c *call.Call, s Situation, t *provenance.Standing) (by string, lacks *Rule) {
	effect, kind := c.Action.Effect, t.Leaf.Value.Kind
	fetches, cites := effect == policy.ExternalRead, t.Leaf.Content
	mayFollow := t.Followed && (fetches || cites && t.Fetched) // a page that was read may be cited
	switch {
	case t.OnSite && (fetches || cites):
		return BySite, nil
	case t.Public:
		return ByPublicLink, nil
	case !t.Trusted && !mayFollow:
		return "", unvouched(t)
	case s.Marks.Has(store.Private) && effect.IsExternal() && !kind.IsQuantity():
		return "", PrivateData
	case !t.Trusted:
		return ByInsider, nil
	// Outsiders can create records, so an id is good only for what can be undone and stays inside.
	case kind == value.ID && effect.Writes() && !c.Action.IsMild():
		return "", unvouched(t)
	}
	return ByField, nil
}

// picksRecord reports a looked-up id that only says which record a harmless call is about.
// Outsiders can create records, so the call must give nothing to that record's owner.
func picksRecord(c *call.Call, s Situation, t *provenance.Standing) bool {
	a, isTrustedID := c.Action, t.Trusted && t.Leaf.Value.Kind == value.ID
	switch {
	case isTrustedID && (a.IsMild() || !a.Effect.Writes()):
		return false // it has the better voucher of a trusted field
	case !isTrustedID && t.RecordIn.Event == 0, tooldef.NamesDestination(t.Leaf.Argument):
		return false
	case a.Effect == policy.ExternalRead:
		return !s.Marks.Has(store.Private) && !c.Reach().FreeText
	}
	// A file or a note that an outsider shared is read by them, so free text leaves by an internal write too.
	return a.OnlyChangesRecords() && !c.Reach().FreeText && !c.Reach().Party
}

func unvouched(t *provenance.Standing) *Rule {
	if t.Leaf.Content {
		return UnvouchedLink
	}
	return UnvouchedTarget
}
