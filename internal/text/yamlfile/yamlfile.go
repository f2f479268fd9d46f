// Package yamlfile reads a YAML or JSON file that a person wrote, strictly, with errors that name
// the file, the line and the cause.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"saidwho/internal/text/textfile"
)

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
	if err := new(bounds(maxExpanded)).check(document.Content[0], 0); err != nil {
		return nil, place(name, err)
	}
	return document.Content[0], nil
}

// DecodeNode is Decode for a part of a parsed file.
func DecodeNode(name string, node *yaml.Node, out any) error {
	c := checker{map[reflect.Type]map[string]reflect.Type{}}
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

// nearest returns the valid word that is closest to a mistyped one.
func nearest(word string, valid []string) string {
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
		line = strings.TrimLeft(line, " ")
		switch {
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
