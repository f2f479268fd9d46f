// Package edit changes the text of a YAML file, and leaves the lines that it does not touch as they are.
package edit

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"saidwho/internal/text/yamlfile"
)

// An Edit changes what a path of keys leads to.
type Edit struct {
	Path []string
	Op   Op
	// Value is a *yaml.Node, or anything that encodes as one.
	Value any
	// Seed is what a list starts with if the file has none there.
	Seed []string
	// Comment goes above the new key or item.
	Comment string
}

// An Op is a kind of Edit.
type Op uint8

// The Ops. Default sets a key of a mapping that would otherwise be empty.
// Unfold only puts each key and item along the path on a line of its own, and Open also adds the missing keys.
const (
	Set Op = iota
	Append
	Delete
	Default
	Unfold
	Open
)

// Apply returns the text with the edits made.
func Apply(text string, edits []Edit) (string, error) {
	root, err := yamlfile.Parse("the policy", []byte(text))
	if err != nil || len(edits) == 0 {
		return text, err
	}
	if !isBlock(root) { // as in JSON
		for _, e := range edits {
			e.apply(root, e.Path)
		}
		unfoldMappings(root)
		return render(root, 0)
	}
	d := document{lines: slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))}
	if err := d.edit(root, len(d.lines), 0, edits); err != nil {
		return "", err
	}
	slices.SortStableFunc(d.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var out strings.Builder
	done := 0
	for _, s := range d.splices {
		out.WriteString(strings.Join(d.lines[done:s.from], "") + s.text)
		done = s.to
	}
	return out.String() + strings.Join(d.lines[done:], ""), nil
}

type document struct {
	lines   []string
	splices []splice
}

// A splice replaces some lines, counted from 0.
type splice struct {
	from, to int
	text     string
}

func isBlock(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0 && len(node.Content) > 0
}

// edit goes down through mappings that have a line for each key, and rewrites the entry where that ends.
func (d *document) edit(mapping *yaml.Node, end, depth int, edits []Edit) error {
	var names []string
	byName := map[string][]Edit{}
	for _, e := range edits {
		if e.Op == Default && len(e.Path) == depth+1 {
			continue
		}
		if name := e.Path[depth]; byName[name] == nil {
			names = append(names, name)
		}
		byName[e.Path[depth]] = append(byName[e.Path[depth]], e)
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value, next := mapping.Content[i], mapping.Content[i+1], end
		if i+2 < len(mapping.Content) {
			next = mapping.Content[i+2].Line - 1
		}
		own := byName[key.Value]
		delete(byName, key.Value)
		var err error
		endsHere := func(e Edit) bool { return len(e.Path) == depth+1 && e.Op < Unfold }
		if isBlock(value) && !slices.ContainsFunc(own, endsHere) {
			own = slices.DeleteFunc(own, func(e Edit) bool { return len(e.Path) == depth+1 })
			err = d.edit(value, next, depth+1, own)
		} else if len(own) > 0 {
			err = d.rewrite(mapping, key.Line-1, d.endOfText(next, math.MaxInt), depth, own)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range names {
		if added := byName[name]; added != nil {
			at := d.endOfText(end, mapping.Content[0].Column-1)
			if err := d.rewrite(mapping, at, at, depth, added); err != nil {
				return err
			}
		}
	}
	return nil
}

// endOfText steps back over the empty lines and comments, which belong to what follows.
// A comment that is indented further belongs to the entry above it.
func (d *document) endOfText(end, indent int) int {
	for ; end > 0; end-- {
		line := strings.TrimSpace(d.lines[end-1])
		if line != "" && line != "..." && (line[0] != '#' || strings.IndexByte(d.lines[end-1], '#') > indent) {
			break
		}
	}
	return end
}

func (d *document) rewrite(mapping *yaml.Node, from, to, depth int, edits []Edit) error {
	entry := &yaml.Node{Kind: yaml.MappingNode}
	if key, value := yamlfile.Find(mapping, edits[0].Path[depth]); key != nil {
		isOwn := from < to
		entry.Content = []*yaml.Node{copyOf(key, isOwn), copyOf(value, isOwn)}
		entry.Content[0].HeadComment = ""
	}
	for _, e := range edits {
		e.apply(entry, e.Path[depth:])
	}
	text, err := render(entry, mapping.Content[0].Column-1)
	d.splices = append(d.splices, splice{from, to, text})
	return err
}

func render(mapping *yaml.Node, indent int) (string, error) {
	if len(mapping.Content) == 0 {
		return "", nil
	}
	var text, out strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(mapping), encoder.Close())
	for line := range strings.Lines(strings.ReplaceAll(text.String(), "!!merge <<", "<<")) {
		out.WriteString(strings.Repeat(" ", indent) + line)
	}
	return out.String(), err
}
