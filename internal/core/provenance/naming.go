package provenance

import (
	"path"
	"slices"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/intent"
	"saidwho/internal/core/value"
)

// looseSpelling is the plain word by which a user would name a value that has no shape of its own:
// the id "general", the account "AC-1042", the file "Makefile". It is empty where only the exact value will do.
func looseSpelling(c *call.Call, leaf *call.Leaf) value.Value {
	word := ""
	switch v := leaf.Value; {
	case v.Kind == value.ID && !c.Action.IsIrreversible() && (leaf.Guess.Text == "" || leaf.Guess.Kind.IsQuantity()):
		word = leaf.Text
	case v.Kind == value.Account && isShapelessAccount(v.Text):
		word = leaf.Text
	case v.Kind == value.Path && v.Text != "":
		word = fileName(c.Env.Workspace, v.Text)
	}
	if word == "" {
		return value.Value{}
	}
	v, _ := value.Parse(value.Text, word, value.Place{})
	return v
}

// isShapelessAccount reports one that the reader of messages would not find as an account, as it does an IBAN.
func isShapelessAccount(account string) bool {
	const shortest, shortestFound = 4, 8
	guess, _ := value.Guess(account, value.Place{})
	hasShape := guess.Kind == value.Account || guess.Kind == value.Number && len(account) >= shortestFound
	return len(account) >= shortest && strings.ContainsAny(account, "0123456789") && !hasShape
}

// fileName is the name that a file of the workspace goes by: "fix ci.yml", "the Makefile".
// A name without an extension counts only at the top, where it cannot be just any folder's.
func fileName(workspace, file string) string {
	relative, inside := value.Within(workspace, file)
	if workspace == "" {
		relative, inside = file, !strings.Contains(file, "/")
	}
	if name := path.Base(relative); inside && (name == relative || value.IsFileName(name)) {
		return name
	}
	return ""
}

// namesOtherRecords keeps a mail's id from vouching for the file of the same number. Only the tools' names
// tell the two apart: the id came from a tool about something else, while another tool lists what the call acts on.
func namesOtherRecords(c *call.Call, leaf *call.Leaf, source string) bool {
	mayCollide := leaf.Guess.Kind == value.Number || c.Action.IsIrreversible() // a long id is seldom two records'
	if leaf.Value.Kind != value.ID || !mayCollide || source == c.Tool {
		return false
	}
	actedOn := append(nouns(c.Tool), nouns("get_"+leaf.Argument)...)
	listsThem := func(tool string) bool {
		return slices.ContainsFunc(nouns(tool), func(noun string) bool { return slices.Contains(actedOn, noun) })
	}
	if listsThem(source) {
		return false
	}
	for name, action := range c.Policy.Actions {
		if !action.Effect.Writes() && (len(action.Result.TrustedFields) > 0 || action.Result.RecordIDs) && listsThem(name) {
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
