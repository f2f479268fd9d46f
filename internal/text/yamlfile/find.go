package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Find returns a mapping's key and value, through aliases and merges. Of a list it returns that item as both.
func Find(node *yaml.Node, name string) (key, value *yaml.Node) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind == yaml.SequenceNode {
		if i := slices.IndexFunc(node.Content, func(item *yaml.Node) bool { return item.Value == name }); i >= 0 {
			return node.Content[i], node.Content[i]
		}
		return nil, nil
	}
	var merged []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		switch {
		case pair[0].Tag != "!!merge" && pair[0].Value == name:
			return pair[0], pair[1]
		case pair[0].Tag == "!!merge" && pair[1].Kind == yaml.SequenceNode:
			merged = pair[1].Content
		case pair[0].Tag == "!!merge":
			merged = pair[1:]
		}
	}
	for _, below := range merged {
		if key, value = Find(below, name); key != nil {
			break
		}
	}
	return key, value
}
