package policy

// Sealed is a Policy as users of the library hold it: they can pass it on, but not reach its rules.
type Sealed interface{ unseal() *Policy }

func (p *Policy) unseal() *Policy { return p }

// Of returns the rules of a sealed policy, or nil for none.
func Of(s Sealed) *Policy {
	if s == nil {
		return nil
	}
	return s.unseal()
}
