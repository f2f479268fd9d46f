package provenance

import (
	"saidwho/internal/core/call"
	"saidwho/internal/storage/store"
)

// Evidence is all that a session knows about one call.
type Evidence struct {
	Targets []Standing // one for each leaf that is not content
	Links   []Standing // those in the content of an external write
	// Asked holds the orders for this kind of write that are still in force. For an action
	// that needs no request, those are all orders to change something.
	Asked Mentions
	// SpentIn is the last order that was used for this irreversible action, if it has no targets.
	SpentIn uint32
	// Leak is set if the call would send a credential out.
	Leak *Leak
	// IsBanned is set if the user said not to do this kind of write.
	IsBanned bool

	// These say that a person's earlier answer stands for an order, for this very command line, or for the whole tool.
	NeedsNoOrder, LineApproved, ToolAllowed bool

	calledOffAt uint32 // the event before which no approval counts
}

// All yields the targets, and then the links.
func (e *Evidence) All(yield func(*Standing) bool) {
	for _, standings := range [...][]Standing{e.Targets, e.Links} {
		for i := range standings {
			if !yield(&standings[i]) {
				return
			}
		}
	}
}

// Standing is who said one value.
type Standing struct {
	Leaf *call.Leaf

	Forbidden bool     // by the user, which outweighs all below
	Said      Mentions // wherever the user's messages hold it, or its record's title
	Ordered   Mentions // the orders for this write that name it
	ByUser    bool     // the user's words vouch for it in this call
	Agreed    bool     // and those words are a yes to an offer that showed it
	Listed    call.Match
	Approved  bool  // by a person, in this session
	Allowed   bool  // by a lasting answer, or as a local server that was named
	Trusted   bool  // it stood in a trusted field
	OnSite    bool  // a link that was seen verbatim, on a site that the user named
	Followed  bool  // a link that was seen verbatim in a result that only insiders write
	Fetched   bool  // and that the session then fetched
	Public    bool  // a plain public link that was seen verbatim, and is within the budget
	Doubt     Doubt // why a trusted field or a link that held it does not vouch

	// SpentIn is the last order for this irreversible action that was used on it.
	SpentIn uint32

	SaidAt, ApprovedAt uint32
	TrustedIn, SeenIn  Source
	// RecordIn is the latest result with record_ids that had it in an id field.
	RecordIn Source
	// Approval is the key for Trust.
	Approval store.Key

	flags uint32 // of the facts in Said
}

func (s *Standing) hasVoucher() bool {
	return s.ByUser || s.Listed != call.NoMatch || s.Approved || s.Allowed || s.Trusted || s.RecordIn.Event != 0
}

func (s *Standing) hear(f store.Fact) {
	s.Forbidden = s.Forbidden || f.Flags&forbidden != 0
	s.Said = s.Said.Or(Mentions(f.Mentions))
	if f.Mentions != 0 {
		s.flags |= f.Flags
	}
	if f.Mentions != 0 || f.Flags&forbidden != 0 {
		s.SaidAt = max(s.SaidAt, f.SaidAt)
	}
}

// Approvals are the keys with which Trust vouches for all the targets and links.
func (e *Evidence) Approvals() (keys []store.Key) {
	for s := range e.All {
		keys = append(keys, s.Approval)
	}
	return keys
}
