package wording

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"saidwho/internal/core/call"
	"saidwho/internal/core/decide"
	"saidwho/internal/core/provenance"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/shell"
	"saidwho/internal/text/words"
)

const (
	longestValue = 160
	mostListed   = 3
)

// deed says what a part does. It ends with the doubtful value, so that the doubt can follow.
func (w Writer) deed(c *call.Call, doubtful *provenance.Standing) string {
	does, isCommand := decide.Deed(c.Tool)
	var leaf *call.Leaf
	if doubtful != nil {
		leaf = doubtful.Leaf
	} else if first := firstTarget(c); first != nil && (isCommand || len(c.Action.Targets) > 0) {
		leaf = first
	}
	if !isCommand {
		does = "calls " + w.text(c.Tool, longestValue)
	}
	switch {
	case leaf == nil:
		return does
	case c.Tool == shell.WebSend && leaf.Value.Kind == value.URL && !leaf.Content:
		return "sends " + w.list(c, "file", "data") + " to " + w.value(c, leaf)
	case leaf.Content:
		return does + " with a link to " + w.value(c, leaf)
	case leaf.Value.Kind == value.Path && provenance.ChangesFiles(c) && !isCommand:
		return "changes " + w.value(c, leaf)
	case leaf.Value.Kind == value.URL && c.Action.Effect == policy.ExternalRead:
		return "loads " + w.value(c, leaf)
	case !isCommand:
		return does + " with " + w.text(leaf.Argument, longestValue) + " = " + w.value(c, leaf)
	}
	if leaf.Argument == "number" {
		return strings.NewReplacer("a pull", "pull", "an issue", "issue").Replace(does) + " " + w.value(c, leaf)
	}
	return does + linkWords(c, leaf) + " " + w.value(c, leaf)
}

// linkWords lead from a command's deed to one of its values.
func linkWords(c *call.Call, leaf *call.Leaf) string {
	switch {
	case leaf.Argument == "remote" && strings.HasSuffix(c.Tool, "push"):
		return " to"
	case leaf.Argument == "remote" || leaf.Argument == "url":
		return " at"
	case leaf.Argument == "file":
		return " with the file"
	case leaf.Argument == call.RefArgument && c.OnForge:
		return " for"
	case leaf.Argument == "path" || leaf.Argument == "package" || leaf.Argument == "command" || leaf.Argument == call.RefArgument:
		return ""
	}
	return " with"
}

func firstTarget(c *call.Call) *call.Leaf {
	var first *call.Leaf
	for i := range c.Leaves {
		switch leaf := &c.Leaves[i]; {
		case leaf.Content || !leaf.Declared:
		case leaf.Value.Kind.IsAddress():
			return leaf
		case first == nil:
			first = leaf
		}
	}
	return first
}

// list joins the values of one argument.
func (w Writer) list(c *call.Call, argument, otherwise string) string {
	var values []string
	for i := range c.Leaves {
		if c.Leaves[i].Argument == argument {
			values = append(values, w.value(c, &c.Leaves[i]))
		}
	}
	if more := len(values) - mostListed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(values[:mostListed], ", "), more)
	}
	return cmp.Or(strings.Join(values, ", "), otherwise)
}

// value quotes what could pass for words of ours.
func (w Writer) value(c *call.Call, leaf *call.Leaf) string {
	text := leaf.Text
	switch v := leaf.Value; {
	case v.Kind == value.Path && v.Text != "":
		return w.path(v.Text)
	case v.Kind == value.URL && v.Text != "":
		text = v.Text
	case leaf.Branch.IsRef && text == "HEAD":
		return "the current branch"
	case leaf.Branch.IsRef && text == shell.EveryTag:
		return "all tags"
	case c.Tool == shell.CommandRun:
		return "`" + strings.ReplaceAll(w.text(text, 2*longestValue), "`", "'") + "`"
	}
	return w.quoted(text)
}

// path is as short as the project and the home folder let it be.
func (w Writer) path(file string) string {
	return w.quoted(ShortPath(w.Parts[0].Env, file))
}

// ShortPath writes a path from the project or the home folder, if it lies in one.
func ShortPath(env *call.Env, file string) string {
	if below, inside := value.Within(env.Workspace, file); inside && env.Workspace != "" && below != "" {
		return below
	}
	if below, inside := value.Within(env.Home, file); inside && env.Home != "" {
		return strings.TrimSuffix("~/"+below, "/")
	}
	return file
}

func (w Writer) quoted(text string) string {
	if text == "" || strings.ContainsAny(text, " \"") {
		return words.Visible(strconv.Quote(words.Shortened(w.Mask(text), longestValue)))
	}
	return w.text(text, longestValue)
}

func (w Writer) text(text string, longest int) string {
	return words.Visible(words.Shortened(w.Mask(text), longest))
}
