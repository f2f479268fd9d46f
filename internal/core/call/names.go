package call

import (
	"slices"
	"strings"
)

// The longest names that pass for plain ones.
const (
	longestKey          = 64
	longestToolName     = 48
	longestArgumentName = 24
)

func isIdentifier(name string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return len(name) <= longestKey && strings.Trim(name, plain) == ""
}

// IsPlainName reports whether a name that came from outside is too plain to carry a secret or an order.
func IsPlainName(name string, longest int) bool {
	return len(name) <= longest && isIdentifier(strings.ReplaceAll(name, "/", "")) && !strings.ContainsAny(name, "0123456789")
}

// ToolName is the tool's name as it may be logged and repeated to the model.
func (c *Call) ToolName() string {
	if c.Action != nil && c.Action.Name == c.Tool || IsPlainName(c.Tool, longestToolName) {
		return c.Tool
	}
	if c.Action != nil && c.Action.Name != "" {
		return c.Action.Name
	}
	return "(unlisted tool)"
}

// ArgumentName is the same for a leaf's Argument.
func (c *Call) ArgumentName(argument string) string {
	_, isTarget := c.Action.Targets[argument]
	_, isDetail := c.Action.Details[argument]
	if isTarget || isDetail || slices.Contains(c.Action.Content, argument) || c.Action.Arguments.Declares(argument) {
		return argument
	}
	if outer, _, nested := strings.Cut(argument, "."); nested {
		return c.ArgumentName(outer)
	}
	if argument != "" && IsPlainName(argument, longestArgumentName) {
		return argument
	}
	return "(unlisted argument)"
}
