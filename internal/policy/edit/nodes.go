package edit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"saidwho/internal/text/yamlfile"
)

func (e Edit) apply(mapping *yaml.Node, path []string) {
	if e.Op == Delete {
		if key, _ := yamlfile.Find(mapping, path[0]); key == nil {
			return
		}
	} else if mapping.Kind == yaml.ScalarNode && e.Op != Unfold {
		*mapping = yaml.Node{Kind: yaml.MappingNode}
	}
	if e.Op == Default && len(path) == 1 && len(mapping.Content) > 0 {
		return
	}
	e.unfold(mapping)
	at := own(mapping, path[0], e.Op != Unfold)
	if at < 0 {
		return
	}
	key, value := mapping.Content[at], mapping.Content[at+1]
	switch {
	case len(path) > 1:
		e.apply(value, path[1:])
	case e.Op == Delete:
		mapping.Content = slices.Delete(mapping.Content, at, at+2)
	case e.Op == Set || e.Op == Default:
		key.HeadComment, mapping.Content[at+1] = e.Comment, nodeOf(e.Value)
	case e.Op == Append:
		if value.Kind != yaml.SequenceNode {
			*value = *nodeOf(append([]string{}, e.Seed...))
		}
		item := nodeOf(e.Value)
		item.HeadComment, value.Content = e.Comment, append(value.Content, item)
		e.unfold(value)
	default:
		e.unfold(value)
	}
}

// unfold makes room for a comment or a new line.
func (e Edit) unfold(node *yaml.Node) {
	if (e.Comment != "" || e.Op >= Unfold) && len(node.Content) > 0 || e.Comment != "" {
		node.Style &^= yaml.FlowStyle
	}
}

// own returns the place of a key whose value no other mapping shares, or -1.
func own(mapping *yaml.Node, name string, adds bool) int {
	key, value := yamlfile.Find(mapping, name)
	at := slices.Index(mapping.Content, key)
	switch {
	case at >= 0 && value.Kind == yaml.AliasNode:
		mapping.Content[at+1] = copyOf(value.Alias, false)
	case at >= 0:
	case key != nil: // it is merged in
		at, mapping.Content = len(mapping.Content), append(mapping.Content, copyOf(key, false), copyOf(resolved(value), false))
	case adds:
		empty := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
		at, mapping.Content = len(mapping.Content), append(mapping.Content, nodeOf(name), empty)
	}
	return at
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// copyOf keeps anchors, aliases and comments only in a copy that replaces the original.
func copyOf(node *yaml.Node, replaces bool) *yaml.Node {
	if !replaces {
		node = resolved(node)
	}
	copied := *node
	if copied.FootComment = ""; !replaces {
		copied.Anchor, copied.HeadComment, copied.LineComment = "", "", ""
	}
	copied.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		copied.Content[i] = copyOf(child, replaces)
	}
	return &copied
}

func nodeOf(value any) *yaml.Node {
	if node, isNode := value.(*yaml.Node); isNode {
		return copyOf(node, false)
	}
	node := new(yaml.Node)
	_ = node.Encode(value) // strings, flags and lists of strings all encode
	if node.Kind == yaml.SequenceNode {
		node.Style = yaml.FlowStyle
	} else if node.Style == yaml.SingleQuotedStyle || node.Value != "" && node.Value[0] == '$' {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func unfoldMappings(node *yaml.Node) {
	if node.Kind == yaml.MappingNode && len(node.Content) > 0 {
		node.Style &^= yaml.FlowStyle
	}
	for _, child := range node.Content {
		unfoldMappings(child)
	}
}
