// Package tooldef reads tool definitions, and guesses from their words what each tool can do.
//
// A guess is a first draft of a policy. The name sets how harmless a tool may be; its description,
// arguments and annotations can only make the guess stricter.
package tooldef

import (
	"errors"
	"fmt"
	"strings"

	"saidwho/internal/text/jsonv"
)

// A Tool is one definition, whichever API it was written for.
type Tool struct {
	Name, Description string
	Arguments         []Argument
	annotations       jsonv.Value
	// unread is set if the schema was too tangled to be read to its end.
	unread bool
}

// Summary is the first sentence of the description, on one line.
func (t Tool) Summary() string { return firstSentence(t.Description) }

// Parse reads MCP, OpenAI, Anthropic or Gemini definitions: a list, one tool, or the request or
// response that holds them. A provider's built-in tool that has no name is left out.
func Parse(file string, data []byte) ([]Tool, error) {
	text := string(data)
	lineOf := func(offset int) int { return 1 + strings.Count(text[:min(offset, len(text))], "\n") }
	root, err := jsonv.Parse(text)
	if syntax, ok := errors.AsType[*jsonv.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: not valid JSON: %w", file, lineOf(syntax.Offset), syntax.Cause)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var tools []Tool
	seen := map[string]string{}
	for _, definition := range definitions(root, nil) {
		name := first(definition, "name")
		kind := definition.Get("type")
		if isProvidersOwn := name.Kind == jsonv.Missing && kind.Kind == jsonv.String && kind.Text != "function"; isProvidersOwn {
			continue
		}
		if name.Kind != jsonv.String || name.Text == "" {
			return nil, fmt.Errorf(`%s:%d: want a tool definition with a "name"`, file, lineOf(int(definition.Start)))
		}
		if earlier, listed := seen[name.Text]; !listed {
			seen[name.Text] = definition.Raw(text)
			tools = append(tools, newTool(definition))
		} else if earlier != definition.Raw(text) {
			return nil, fmt.Errorf("%s:%d: a second, different tool is named %q", file, lineOf(int(name.Start)), name.Text)
		}
	}
	return tools, nil
}

func definitions(v jsonv.Value, found []jsonv.Value) []jsonv.Value {
	if v.Kind == jsonv.Array {
		for _, item := range v.Items {
			found = definitions(item, found)
		}
		return found
	}
	inner := first(v, "result", "tools", "functions", "functionDeclarations", "function_declarations", "function", "custom")
	if inner.Kind == jsonv.Array || inner.Kind == jsonv.Object {
		return definitions(inner, found)
	}
	return append(found, v)
}

func first(v jsonv.Value, keys ...string) jsonv.Value {
	for _, key := range keys {
		if member := v.Get(key); member.Kind > jsonv.Null {
			return member
		}
	}
	return jsonv.Value{}
}

func newTool(definition jsonv.Value) Tool {
	root := first(definition, "inputSchema", "input_schema", "parameters", "parametersJsonSchema")
	reader := schemaReader{root: root, index: map[string]int{}}
	reader.members(Argument{}, reader.branches(reader.root, nil), 0)
	return Tool{
		Name: definition.Get("name").Text, Description: definition.Get("description").Text, Arguments: reader.found,
		annotations: definition.Get("annotations"), unread: reader.visits > maxVisits,
	}
}
