package tooldef

import (
	"cmp"
	"slices"
	"strings"

	"saidwho/internal/core/intent"
	"saidwho/internal/text/jsonv"
)

// An Argument is one property of a tool's input.
type Argument struct {
	// Name has dots for an argument inside another: message.to.
	Name string
	// words are those of its own key, and about those of its description's first sentence.
	words, about []string
	format       string
	// types are the JSON types of the value or, for a list, of its items.
	types []string
	// values are the strings that its enum lists.
	values []string
	// pinned is set where no name can make it content: inside a filter, say.
	pinned bool
	// hasMembers is set for an object whose members are Arguments too.
	hasMembers bool
}

// is reports whether the argument is declared to hold nothing but these types.
func (a Argument) is(types ...string) bool {
	return len(a.types) > 0 && !slices.ContainsFunc(a.types, func(t string) bool { return !slices.Contains(types, t) })
}

// References can make a small schema endless, so reading one is bounded.
const maxDepth, maxKey, maxVisits = 3, 128, 10_000

type schemaReader struct {
	root   jsonv.Value
	found  []Argument
	index  map[string]int
	visits int
}

// charge counts one visit, or more for one that searches a long list.
func (r *schemaReader) charge(length int) { r.visits += 1 + length/64 }

// branches lists a schema with its alternatives, its items and what it refers to.
func (r *schemaReader) branches(schema jsonv.Value, found []jsonv.Value) []jsonv.Value {
	r.charge(len(found) + len(schema.Items))
	if schema.Kind != jsonv.Object || r.visits > maxVisits ||
		slices.ContainsFunc(found, func(seen jsonv.Value) bool { return seen.Start == schema.Start }) {
		return found
	}
	found = append(found, schema)
	if path, local := strings.CutPrefix(schema.Get("$ref").Text, "#/"); local {
		target := r.root
		for key := range strings.SplitSeq(path, "/") {
			r.charge(len(target.Items) + len(key))
			target = target.Get(key)
		}
		found = r.branches(target, found)
	}
	if items := schema.Get("items"); !items.Empty() {
		found = r.branches(items, found)
	}
	for _, branch := range slices.Concat(schema.Get("anyOf").Items, schema.Get("oneOf").Items, schema.Get("allOf").Items) {
		found = r.branches(branch, found)
	}
	return found
}

func (r *schemaReader) members(parent Argument, branches []jsonv.Value, depth int) {
	for _, branch := range branches {
		for _, property := range branch.Get("properties").Items {
			if len(property.Key) > maxKey || r.visits > maxVisits {
				r.visits = maxVisits + 1
				return
			}
			name := property.Key
			if depth > 0 {
				name = parent.Name + "." + name
			}
			i, listed := r.index[name]
			if !listed {
				i, r.index[name] = len(r.found), len(r.found)
				r.found = append(r.found, Argument{Name: name, words: intent.Words(property.Key)})
			}
			a, inner := &r.found[i], r.branches(property, nil)
			parentChooses := parent.pinned || (people + places + selectors).any(parent.words)
			a.pinned = a.pinned || parentChooses || strings.ContainsAny(property.Key, ".*")
			for _, schema := range inner {
				a.learn(schema)
			}
			if depth < maxDepth {
				r.members(*a, inner, depth+1)
			}
		}
	}
}

func (a *Argument) learn(schema jsonv.Value) {
	if len(a.about) == 0 {
		a.about = intent.Words(firstSentence(schema.Get("description").Text))
	}
	a.learnValues(schema)
	a.format = cmp.Or(a.format, schema.Get("format").Text)
	if !schema.Get("properties").Empty() {
		a.hasMembers = true
		a.addType("object")
	}
	for _, t := range append([]jsonv.Value{schema.Get("type")}, schema.Get("type").Items...) {
		switch name := strings.ToLower(t.Text); {
		case name == "array" && schema.Get("items").Empty():
			a.addType("object") // its items may be anything
		case vocabulary(" string number integer boolean object ").has(name):
			a.addType(name)
		}
	}
	if ref := schema.Get("$ref").Text; ref != "" && !strings.HasPrefix(ref, "#/") {
		a.addType("object") // as may what we cannot look up
	}
}

func (a *Argument) addType(name string) {
	if !slices.Contains(a.types, name) {
		a.types = append(a.types, name)
	}
}
