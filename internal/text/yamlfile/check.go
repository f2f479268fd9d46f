package yamlfile

import (
	"encoding"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// checker holds a node to a Go type.
type checker struct {
	fields map[reflect.Type]map[string]reflect.Type // listing them costs more than all else
}

func (c checker) check(node *yaml.Node, t reflect.Type) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Tag == "!!null" || t.Kind() == reflect.Interface {
		return nil
	}
	switch target := reflect.New(t).Interface().(type) {
	case *yaml.Node, yaml.Unmarshaler:
		return nil
	case Choice:
		if choices := target.Choices(); !slices.Contains(choices, node.Value) {
			return Errorf(node, "%q is not one of %s; did you mean %q?",
				node.Value, strings.Join(choices, ", "), nearest(node.Value, choices))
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
	case t.Kind() == reflect.Map && t.Elem().Kind() == reflect.Struct && value.Tag == "!!null":
		return Errorf(key, "%s has no value", key.Value)
	case t.Kind() == reflect.Map:
		return errors.Join(c.check(key, t.Key()), c.check(value, t.Elem()))
	}
	if c.fields[t] == nil {
		c.fields[t] = maps.Collect(Fields(t))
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
	return Errorf(key, "unknown key %q; did you mean %q?", key.Value, nearest(key.Value, valid))
}
