package policy

import (
	"slices"

	"saidwho/internal/policy/tooldef"
)

// operations looks for ways in which one request could cover another operation than it names.
func (l *linter) operations(a *Action) {
	if a.Effect == ReadOnly {
		return
	}
	content := slices.Clone(a.Content)
	for _, o := range a.Operations {
		content = append(content, o.Content...)
	}
	slices.Sort(content)
	for _, name := range slices.Compact(content) {
		switch {
		case a.Reviewed != "" || isListed(a, name) || isFixedByOperations(a, name):
		case tooldef.ChoosesOperation(name) && isBounded(a, name):
			l.warn("%q is listed as content, so untrusted text can choose the operation, within the schema's bounds", name)
		case tooldef.ChoosesOperation(name):
			l.holeIfOutward(a)("%q is listed as content, so untrusted text can choose the operation; use operations", name)
		case tooldef.Chooses(name) && !slices.Contains(a.Content, name):
			l.holeIfOutward(a)("an operation lists %q as content, so untrusted text can choose it; move it to targets", name)
		}
	}
	inherits := func(o Operation) bool { return o.AskedBy == nil }
	if len(a.Operations) > 0 && a.AskedBy != nil && !slices.ContainsFunc(a.Operations, inherits) {
		l.warn("its asked_by has no effect, since each of its operations has its own")
	}
}

func isFixedByOperations(a *Action, argument string) bool {
	takesAny := func(o Operation) bool { return slices.Contains(o.When[argument], AnyValue) }
	return slices.Contains(a.operations.choosers, argument) && !slices.ContainsFunc(a.Operations, takesAny)
}
