package jsonv

import (
	"slices"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

// Path is an RFC 9535 JSONPath query.
type Path struct{ segments []*spec.Segment }

// ParsePath reads a query such as $[*].email.
func ParsePath(query string) (Path, error) {
	parsed, err := jsonpath.Parse(query)
	if err != nil {
		return Path{}, err
	}
	return Path{parsed.Query().Segments()}, nil
}

// Select calls visit for each value that the path selects, with the values around it, outermost
// first. That slice is only good during the call.
func (p Path) Select(root *Value, visit func(v *Value, around []*Value)) {
	s := selection{root: root, visit: visit}
	s.follow(root, p.segments, make([]*Value, 0, 8))
}

type selection struct {
	root    *Value
	rootAny any
	visit   func(*Value, []*Value)
}

func (s *selection) follow(v *Value, segments []*spec.Segment, around []*Value) {
	if len(segments) == 0 {
		s.visit(v, around)
		return
	}
	around = append(around, v)
	for _, selector := range segments[0].Selectors() {
		for i := range v.Items {
			if s.selects(selector, v, i) {
				s.follow(&v.Items[i], segments[1:], around)
			}
		}
	}
	for i := 0; i < len(v.Items) && segments[0].IsDescendant(); i++ {
		s.follow(&v.Items[i], segments, around)
	}
}

func (s *selection) selects(selector spec.Selector, parent *Value, i int) bool {
	switch selector := selector.(type) {
	case spec.Name:
		return parent.Kind == Object && parent.Items[i].Key == string(selector)
	case spec.WildcardSelector:
		return true
	case spec.Index:
		return parent.Kind == Array && (int(selector) == i || int(selector) == i-len(parent.Items))
	case spec.SliceSelector:
		return parent.Kind == Array && inSlice(selector, i, len(parent.Items))
	case *spec.FilterSelector:
		if s.rootAny == nil {
			s.rootAny = s.root.AnyFloat()
		}
		return selector.Eval(parent.Items[i].AnyFloat(), s.rootAny)
	}
	return false
}

func inSlice(slice spec.SliceSelector, i, length int) bool {
	lower, upper := slice.Bounds(length)
	step := slice.Step()
	if step < 0 {
		return lower < i && i <= upper && (upper-i)%step == 0
	}
	return step > 0 && lower <= i && i < upper && (i-lower)%step == 0
}

// Example is a small value in which the path selects one string, unless it has a filter or an index past the first.
func (p Path) Example() Value {
	v := Value{Kind: String, Text: "x"}
	for _, segment := range slices.Backward(p.segments) {
		if name, isName := segment.Selectors()[0].(spec.Name); isName {
			v = ObjectOf(string(name), v)
		} else {
			v = Value{Kind: Array, Items: []Value{v}}
		}
	}
	return v
}
