package tooldef

import (
	"slices"

	"saidwho/internal/core/intent"
	"saidwho/internal/text/jsonv"
)

// Words in the names of arguments that say what a call does.
const (
	// verbArguments have a verb for their value: method: update.
	verbArguments vocabulary = " method action operation op verb "
	// modeArguments change what the verb does, or who sees its outcome.
	modeArguments vocabulary = " mode event state status visibility public private role permission force overwrite" +
		" permanent permanently recursive delete archived "
)

// maxOperations is the most values that are read from one enumeration.
const maxOperations = 64

// ChoosesOperation reports whether an argument's name says that it picks what the call does.
func ChoosesOperation(name string) bool {
	return (verbArguments + modeArguments).has(last(intent.Words(name)))
}

// IsVerbArgument reports a name such as method or action.
func IsVerbArgument(name string) bool { return verbArguments.all(intent.Words(name)) }

func (a *Argument) learnValues(schema jsonv.Value) {
	listed := schema.Get("enum").Items
	for _, v := range listed[:min(len(listed), maxOperations-len(a.values))] {
		if v.Kind == jsonv.String {
			a.values = append(a.values, v.Text)
		}
	}
}

// canChooseWrite reports an argument such as action: list | delete.
func (a Argument) canChooseWrite() bool {
	return verbArguments.all(a.words) && slices.ContainsFunc(a.values, func(value string) bool {
		_, writes := NameWrites(value)
		return writes
	})
}

// Operations returns the one argument whose value is the call's verb, and the values that its schema lists.
func (t Tool) Operations() (argument string, values []string) {
	for _, a := range t.Arguments {
		if !verbArguments.all(a.words) || len(a.values) == 0 || !slices.Equal(intent.Words(a.Name), a.words) {
			continue
		}
		if argument != "" {
			return "", nil // both stay targets
		}
		argument, values = a.Name, a.values
	}
	return argument, values
}
