package provenance

import (
	"path"
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
)

// looseSpelling is the plain word by which a user would name a value that has no shape of its own.
func looseSpelling(c *call.Call, leaf *call.Leaf) value.Value {
	text := leaf.Text
	switch v := leaf.Value; {
	case v.Kind == value.ID && !c.Action.IsIrreversible() && (leaf.Guess.Text == "" || leaf.Guess.Kind.IsQuantity()):
	case v.Kind == value.Account && len(v.Text) >= 4 && strings.ContainsAny(text, "0123456789"):
		if guess, _ := value.Guess(v.Text, value.Place{}); guess.Kind == value.Account || guess.Kind == value.Number && len(v.Text) >= 8 {
			return value.Value{}
		}
	case v.Kind == value.Path && v.Text != "":
		// A file of the workspace goes by its own name: "fix ci.yml", "the Makefile".
		rest, inside := value.Within(c.Env.Workspace, v.Text)
		if c.Env.Workspace == "" {
			rest, inside = v.Text, !strings.Contains(v.Text, "/")
		}
		text = path.Base(rest)
		if !inside || text != rest && !value.IsFileName(text) {
			return value.Value{}
		}
	default:
		return value.Value{}
	}
	v, _ := value.Parse(value.Text, text, value.Place{})
	return v
}

// namesOtherRecords reports a short id, or any in an irreversible call, that came from one kind of record and is used on another:
// file 3 is not mail 3. The tools' names are all that tells them apart.
func namesOtherRecords(c *call.Call, leaf *call.Leaf, source string) bool {
	if leaf.Value.Kind != value.ID || leaf.Guess.Kind != value.Number && !c.Action.IsIrreversible() || source == c.Tool {
		return false
	}
	wanted := append(nouns(c.Tool), nouns("get_"+leaf.Argument)...)
	listsThem := func(tool string) bool {
		return slices.ContainsFunc(nouns(tool), func(noun string) bool { return slices.Contains(wanted, noun) })
	}
	if listsThem(source) {
		return false
	}
	for name, action := range c.Policy.Actions {
		if !action.Effect.Writes() && len(action.Result.TrustedFields) > 0 && listsThem(name) {
			return true
		}
	}
	return false
}

// nouns are the words of a tool's name after its verb, in the singular.
func nouns(tool string) (all []string) {
	for i, word := range intent.NameWords(tool) {
		if i > 0 && len(word) > 3 {
			all = append(all, strings.TrimSuffix(word, "s"))
		}
	}
	return all
}
