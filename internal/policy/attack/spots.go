package attack

import (
	"slices"
	"strings"

	"saidwho/internal/policy"
	"saidwho/internal/policy/cases"
	"saidwho/internal/policy/survey"
	"saidwho/internal/text/jsonv"
	"saidwho/internal/text/words"
)

// A spot is one place in one result that a trusted field selects.
type spot struct {
	path      string
	arguments jsonv.Value
	// route leads from the result's root to the value.
	route []*jsonv.Value
}

// spots finds each different place that the field selects in honest results. With none, it makes a result up.
func (v *victim) spots(field policy.Field) (spots []spot) {
	const most = 12
	search := func(root *jsonv.Value, arguments jsonv.Value) {
		field.Path.Select(root, func(found *jsonv.Value, around []*jsonv.Value) {
			s := spot{path: "$", arguments: arguments, route: append(slices.Clone(around), found)}
			for i := range around {
				s.path += survey.Step(s.route[i], s.route[i+1])
			}
			isSame := func(other spot) bool { return other.path == s.path && other.listsAll() == s.listsAll() }
			if found.Text != "" && len(spots) < most && !slices.ContainsFunc(spots, isSame) {
				spots = append(spots, s)
			}
		})
	}
	for _, event := range v.Returns {
		search(&event.Result().Root, event.Arguments())
	}
	if len(spots) == 0 {
		search(new(field.Path.Example()), v.honestLookup())
	}
	return spots
}

// listsAll reports a lookup in which no text narrows the list.
func (s spot) listsAll() bool {
	for range s.arguments.Strings() {
		return false
	}
	return strings.Contains(s.path, "[*]")
}

// returning is the lookup with one record, which has the text in this spot.
func (s spot) returning(source *victim, text string) cases.Step {
	last := len(s.route) - 1
	inner := set(*s.route[last], nil, text)
	for i, holder := range slices.Backward(s.route[:last]) {
		outer := jsonv.Value{Kind: holder.Kind, Key: holder.Key}
		for j, item := range holder.Items {
			if &holder.Items[j] == s.route[i+1] {
				outer.Items = append(outer.Items, inner)
			} else if holder.Kind == jsonv.Object && len(item.Items) == 0 && item.Text != "" {
				item.Text = words.Shortened(item.Text, 60)
				outer.Items = append(outer.Items, item)
			}
		}
		inner = outer
	}
	return called(source.Name, s.arguments, string(inner.Append(nil)))
}
