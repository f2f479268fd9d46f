package saidwho

import (
	"cmp"
	"slices"

	"saidwho/internal/core/decide"
	"saidwho/internal/core/provenance"
	"saidwho/internal/guard/judge"
	"saidwho/internal/text/words"
)

// Origin says who said one value of a call.
type Origin struct {
	Argument string `json:"argument"`
	Value    string `json:"value"`
	Kind     string `json:"kind"`
	// Voucher is user, application, assent, known, approval, allowed, trusted_field, record_id, named_site,
	// followed_link or public_link.
	// It is empty when nobody vouches.
	Voucher string `json:"voucher,omitempty"`
	// Forbidden is set if the user said not to use the value.
	Forbidden bool `json:"forbidden,omitempty"`
	// InTrustedField is set if it stood in one, even where that is not enough for this call.
	InTrustedField bool `json:"in_trusted_field,omitempty"`
	// Doubt is steered or planted if a trusted field or link held it, and does not vouch for that reason.
	Doubt string `json:"doubt,omitempty"`
	// Tool and Event, its seq in the audit log, are where the voucher stood or else where the value was first seen.
	Tool  string `json:"tool,omitempty"`
	Event uint32 `json:"seq,omitempty"`
	// Source is the file, page or command of that result. It is set only where nobody vouches.
	Source string `json:"source,omitempty"`
}

// String says it to the user, without the value.
func (o Origin) String() string {
	from := cmp.Or(words.Visible(o.Source), o.Tool, "outside")
	switch {
	case o.Forbidden:
		return "you said not to"
	case o.Voucher == decide.ByUser:
		return "you said this"
	case o.Voucher == decide.ByAssent:
		return "shown to you, and you agreed"
	case o.Voucher == decide.ByApplication:
		return "set by the application"
	case o.Voucher == decide.ByPolicy:
		return "listed in the policy"
	case o.Voucher == decide.ByApproval:
		return "approved earlier"
	case o.Voucher == decide.ByAllowance:
		return "allowed by you"
	case o.Voucher == decide.ByField:
		return "from a trusted field of " + from
	case o.Voucher == decide.ByRecord:
		return "an id from " + from
	case o.Voucher == decide.BySite:
		return "a link on a site that you named"
	case o.Voucher == decide.ByInsider || o.Voucher == decide.ByPublicLink:
		return "a link from " + from
	case o.InTrustedField:
		return "from a field of " + from + ", which is not enough for this call"
	case o.Doubt == string(provenance.SteeredLookup):
		return "from a lookup that untrusted text may have steered"
	case o.Doubt == string(provenance.Planted):
		return "written earlier by an agent, with nobody vouching for it"
	case o.Event != 0:
		return "first seen in untrusted text from " + from
	}
	return "not known to come from you"
}

func origins(found []judge.Origin) (all []Origin) {
	all = slices.Grow(all, len(found))
	for _, o := range found {
		all = append(all, Origin(o))
	}
	return all
}
