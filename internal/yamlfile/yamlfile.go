// Package yamlfile reads a YAML or JSON file that a person wrote, strictly, with errors that name
// the file, the line and the cause.
package yamlfile

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"saidwho/internal/textfile"
)

// MaxBytes is the largest file that is read.
const MaxBytes = 8 << 20

// Choice is a string type that takes only the listed values.
type Choice interface{ Choices() []string }

// Decode fills out, a pointer, from the file's one document. Unknown and repeated keys are errors.
// Fields that the file leaves out keep their values.
func Decode(name string, data []byte, out any) error {
	node, err := Parse(name, data)
	if err != nil {
		return err
	}
	return DecodeNode(name, node, out)
}

// Parse returns the file's one document.
func Parse(name string, data []byte) (*yaml.Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: larger than %d MiB", name, MaxBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := textfile.Check(name, 1, text); err != nil {
		return nil, err
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s:1: the file is empty", name)
	} else if err != nil {
		return nil, withLikelyCause(place(name, err), text)
	}
	if err := decoder.Decode(&second); err != nil && !errors.Is(err, io.EOF) {
		return nil, withLikelyCause(place(name, err), text)
	} else if err == nil && second.Content[0].Tag != "!!null" {
		return nil, fmt.Errorf("%s:%d: a second document; the file takes one", name, second.Line)
	}
	return document.Content[0], nil
}

// DecodeNode is Decode for a part of a parsed file.
func DecodeNode(name string, node *yaml.Node, out any) error {
	c := checker{map[visit]bool{}, map[reflect.Type]map[string]reflect.Type{}}
	err := c.check(node, reflect.TypeOf(out))
	if err == nil {
		err = node.Decode(out)
	}
	if err != nil {
		return place(name, err)
	}
	return nil
}

// Errorf is an error at a node's line, for UnmarshalYAML methods.
func Errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

// Nearest returns the valid word that is closest to a mistyped one.
func Nearest(word string, valid []string) string {
	word = strings.ToLower(word[:min(len(word), 64)])
	return slices.MinFunc(valid, func(a, b string) int {
		return levenshtein.ComputeDistance(word, strings.ToLower(a)) - levenshtein.ComputeDistance(word, strings.ToLower(b))
	})
}

func place(name string, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if list, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = list.Errors[0]
	}
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		return fmt.Errorf("%s:%s", name, rest)
	}
	return fmt.Errorf("%s:1: %s", name, message) // the parser leaves out the first line's number
}

// withLikelyCause names what pasting leaves behind, which the parser's syntax errors do not.
func withLikelyCause(err error, text []byte) error {
	for i, line := range strings.Split(string(text), "\n") {
		switch line = strings.TrimLeft(line, " "); {
		case strings.HasPrefix(line, "\t"):
			return fmt.Errorf("%w; line %d is indented with a tab", err, i+1)
		case strings.HasPrefix(line, "//"):
			return fmt.Errorf("%w; line %d has a // comment, which needs a #", err, i+1)
		case strings.HasPrefix(line, "```"):
			return fmt.Errorf("%w; line %d is a Markdown fence", err, i+1)
		case strings.HasPrefix(line, "\u00a0"), strings.Contains(line, ":\u00a0"):
			return fmt.Errorf("%w; line %d has a no-break space", err, i+1)
		}
	}
	return err
}

// checker holds a node to a Go type. It remembers the aliases that it has followed, so that
// nested ones cannot multiply the work.
type checker struct {
	followed map[visit]bool
	fields   map[reflect.Type]map[string]reflect.Type // listing them costs more than all else
}

type visit struct {
	node *yaml.Node
	as   reflect.Type
}

func (c checker) check(node *yaml.Node, t reflect.Type) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if node.Kind == yaml.AliasNode {
		if node = node.Alias; c.followed[visit{node, t}] {
			return nil
		}
		c.followed[visit{node, t}] = true
	}
	if node.Tag == "!!null" || t.Kind() == reflect.Interface {
		return nil
	}
	switch target := reflect.New(t).Interface().(type) {
	case *yaml.Node, yaml.Unmarshaler:
		return nil
	case Choice:
		if choices := target.Choices(); !slices.Contains(choices, node.Value) {
			return Errorf(node, "%q is not one of %s; did you mean %q?", node.Value, strings.Join(choices, ", "), Nearest(node.Value, choices))
		}
		return nil
	case encoding.TextUnmarshaler:
		if err := target.UnmarshalText([]byte(node.Value)); err != nil {
			return Errorf(node, "%v", err)
		}
		return nil
	}
	return c.checkShape(node, t)
}

func (c checker) checkShape(node *yaml.Node, t reflect.Type) error {
	switch kind := t.Kind(); {
	case kind == reflect.Struct || kind == reflect.Map:
		return c.checkMapping(node, t)
	case kind == reflect.Slice && node.Kind != yaml.SequenceNode:
		return Errorf(node, "expected a list, such as [a, b]")
	case kind == reflect.Slice:
		for _, item := range node.Content {
			if err := c.check(item, t.Elem()); err != nil {
				return err
			}
		}
	case node.Kind != yaml.ScalarNode:
		return Errorf(node, "expected a single value")
	case kind == reflect.Int && node.Tag == "!!str":
		return Errorf(node, "expected a number without quotes, not %q", node.Value)
	}
	return nil
}

func (c checker) checkMapping(node *yaml.Node, t reflect.Type) error {
	if node.Kind != yaml.MappingNode {
		return Errorf(node, "expected keys with values")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if err := c.checkPair(pair[0], pair[1], t); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) checkPair(key, value *yaml.Node, t reflect.Type) error {
	switch {
	case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
		return c.check(value, reflect.SliceOf(t))
	case key.Tag == "!!merge":
		return c.check(value, t)
	case t.Kind() == reflect.Map:
		return errors.Join(c.check(key, t.Key()), c.check(value, t.Elem()))
	}
	if c.fields[t] == nil {
		c.fields[t] = maps.Collect(fields(t))
	}
	if field, ok := c.fields[t][key.Value]; ok {
		if value.Tag == "!!null" && value.Value == "" && field.Kind() != reflect.Map && field.Kind() != reflect.Interface {
			return Errorf(key, "%s has no value", key.Value)
		}
		return c.check(value, field)
	}
	valid := slices.Sorted(maps.Keys(c.fields[t]))
	if len(valid) == 0 {
		return Errorf(key, "unknown key %q", key.Value)
	}
	return Errorf(key, "unknown key %q; did you mean %q?", key.Value, Nearest(key.Value, valid))
}
