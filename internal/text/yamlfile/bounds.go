package yamlfile

import "go.yaml.in/yaml/v3"

// MaxBytes is the largest file that is read.
const MaxBytes = 2 << 20

const (
	maxDepth    = 128
	maxKeys     = 5000 // the library compares each key of a mapping with all the others
	maxExpanded = 4 * MaxBytes
)

// bounds holds a document to the limits before anything decodes it. Its value is the room that is left.
type bounds int

func (room *bounds) check(node *yaml.Node, depth int) error {
	*room -= bounds(1 + len(node.Value))
	switch {
	case *room < 0:
		return Errorf(node, "with its aliases written out, the file is larger than %d MiB", maxExpanded>>20)
	case depth > maxDepth:
		return Errorf(node, "nested to a depth of more than %d", maxDepth)
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys:
		return Errorf(node, "more than %d keys in one mapping", maxKeys)
	case node.Kind == yaml.AliasNode:
		return room.check(node.Alias, depth+1)
	}
	for _, inner := range node.Content {
		if err := room.check(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}
