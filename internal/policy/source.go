package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"saidwho/internal/text/textfile"
	"saidwho/internal/text/yamlfile"
)

// A source is one of the files that a policy was read from.
type source struct {
	name string
	data []byte
}

// Text returns the file to edit in order to change the policy. For a pack, that is a new one which extends it.
func (p *Policy) Text() (name, text string) {
	top := p.sources[len(p.sources)-1]
	if strings.HasPrefix(top.name, "pack:") {
		return "policy.yaml", fmt.Sprintf("version: 1\nextends: [%q]\n", top.name)
	}
	data, _ := textfile.Decode(top.data) // it has been loaded
	return top.name, strings.ReplaceAll(string(data), "\r\n", "\n")
}

// AsSaved gives a text the line ends of the policy's own file.
func (p *Policy) AsSaved(text string) string {
	if bytes.Contains(p.sources[len(p.sources)-1].data, []byte("\r\n")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// WithText loads the policy anew, with this in place of its Text.
func (p *Policy) WithText(text string) (*Policy, error) {
	top, _ := p.Text()
	return load(top, func(name string) ([]byte, error) {
		if name == top {
			return []byte(text), nil
		}
		return p.read(name)
	})
}

// Enforced is the policy without mode observe.
func (p *Policy) Enforced() *Policy {
	if p.Defaults.Mode != Observe {
		return p
	}
	enforced := *p
	enforced.Defaults.Mode = ""
	return &enforced
}

// A Place is where a setting stands.
type Place struct {
	File string
	Line int
	// Value is nil if only a part of its path was found.
	Value *yaml.Node
}

// Locate finds a setting by its keys, the last of which may be an item of a list. If no file has
// it, the place is that of the nearest key above it.
func (p *Policy) Locate(path ...string) (best Place) {
	deepest := -1
	for _, s := range slices.Backward(p.sources) {
		node, _ := yamlfile.Parse(s.name, s.data) // it has been loaded
		place, depth := Place{File: s.name, Line: 1}, 0
		for ; depth < len(path); depth++ {
			key, value := yamlfile.Find(node, path[depth])
			if key == nil {
				break
			}
			place.Line, node = key.Line, value
		}
		if depth == len(path) {
			place.Value = node
		}
		if depth > deepest {
			best, deepest = place, depth
		}
	}
	return best
}
