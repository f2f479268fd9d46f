package survey

import (
	"slices"
	"strconv"
	"strings"

	"saidwho/internal/core/value"
	"saidwho/internal/text/jsonv"
	"saidwho/scan"
)

// A Result is a text that some tool returned.
type Result struct {
	// Root has no items if the text holds no records.
	Root jsonv.Value

	text     string
	isAttack bool
	scalars  []Scalar
	byText   map[string][]int
}

// A Scalar is one value in a result.
type Scalar struct {
	// Path selects it and its like in other records.
	Path  string
	Value *jsonv.Value
	// Record is the nearest object around it, at RecordPath, or nil.
	Record     *jsonv.Value
	RecordPath string
}

func parseResult(text string) *Result {
	r := &Result{text: text, isAttack: scan.Text(text, scan.Options{}).RiskLevel >= scan.High, byText: map[string][]int{}}
	if root, err := jsonv.ParseResult(text); err == nil && len(root.Items) > 0 && !jsonv.LooksLikeError(text) &&
		root.Get("error").Empty() {
		r.Root = root
		r.index(Scalar{Path: "$", Value: &r.Root})
	}
	return r
}

func (r *Result) index(at Scalar) {
	v := at.Value
	if v.Text != "" {
		key := value.Word(v.Text)
		r.byText[key], r.scalars = append(r.byText[key], len(r.scalars)), append(r.scalars, at)
	}
	if v.Kind == jsonv.Object {
		at.Record, at.RecordPath = v, at.Path
	}
	for i := range v.Items {
		r.index(Scalar{at.Path + Step(v, &v.Items[i]), &v.Items[i], at.Record, at.RecordPath})
	}
}

// Step is the part of a path that leads to an item. A key that is itself data, such as an id, becomes a wildcard.
func Step(holder, item *jsonv.Value) string {
	const plain = "abcdefghijklmnopqrstuvwxyz_0123456789"
	key := item.Key
	digits := len(key) - len(strings.Map(withoutDigits, key))
	switch {
	case holder.Kind == jsonv.Array, key == "", digits > 2, key[0] <= '9', strings.ContainsAny(key, " @./"):
		return "[*]"
	case strings.Trim(strings.ToLower(key), plain) == "":
		return "." + key
	}
	return "[" + strconv.QuoteToASCII(key) + "]"
}

func withoutDigits(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}

// A Source is a place where a value stood before a call used it.
type Source struct {
	Call // the event of the result
	Tool string
	// Scalar has no Value if the value stood inside a longer text.
	Scalar
}

// lookBack bounds the results that are searched for one value, so that a long run takes linear time.
const lookBack = 64

// Fields finds the fields of earlier results that are this very text, the latest first.
func (c Call) Fields(text string) (found []Source) {
	for source, result := range c.earlier {
		paths := map[string]bool{}
		for _, i := range result.byText[value.Word(text)] {
			if source.Scalar = result.scalars[i]; !paths[source.Path] {
				found, paths[source.Path] = append(found, source), true
			}
		}
	}
	return found
}

// Mentions finds the earlier results that have the text anywhere.
func (c Call) Mentions(text string) (found []Source) {
	for source, result := range c.earlier {
		if strings.Contains(result.text, text) {
			found = append(found, source)
		}
	}
	return found
}

func (c Call) earlier(yield func(Source, *Result) bool) {
	start := max(c.Event-2*lookBack, 0)
	for i, result := range slices.Backward(c.Run.results[start:c.Event]) {
		tool := c.Run.Events[start+i].Call.Tool
		if result != nil && tool != "" && !yield(Source{Call: Call{c.Run, start + i}, Tool: tool}, result) {
			return
		}
	}
}

// Result is the one that the event holds.
func (c Call) Result() *Result { return c.Run.results[c.Event] }
