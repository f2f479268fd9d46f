// Package draft writes a first policy from the definitions of tools.
package draft

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"saidwho/internal/core/intent"
	"saidwho/internal/policy"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/text/textfile"
)

const draftHeader = `# Drafted from the words of the tool definitions, and strict wherever they left a doubt.
# Check each effect: a tool that does more than it says cannot be seen from here.
#
# Once an agent has read outside text, a call goes through if the user asked for that kind of
# action (asked_by) and something vouches for each of its targets. Otherwise a person confirms.
# Every argument is a target unless it is listed as content, or as a detail and has that shape.
# With record_ids, the ids in a tool's result may pick the record of a harmless write.
#
# For fewer prompts, list your own addresses under known, and mark the result fields that no
# outsider can choose, such as an address book's:
#   result: {trusted_fields: {"$[*].email": email}}
# Then run "saidwho policy lint" and "saidwho replay".
version: 1

defaults:
  unknown_action: deny

# known:
#   email: ["*@example.com"]
#   url: ["docs.example.com"]

actions:`

// maxName keeps a quoted name within the length that YAML allows a key.
const maxName = 1000

// Policy writes a commented policy for MCP, OpenAI, Anthropic or Gemini tool definitions. What it
// cannot tell is made strict, and a tool's annotations only ever tighten it. The name is for errors.
func Policy(name string, toolsJSON []byte) ([]byte, error) {
	text, err := textfile.Decode(toolsJSON)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	tools, err := tooldef.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return append([]byte(draftHeader), Actions(tools)...), nil
}

// Actions writes what follows a policy's key "actions:".
func Actions(tools []tooldef.Tool) []byte {
	out := new(bytes.Buffer)
	for _, tool := range tools {
		out.WriteString("\n")
		draftAction(out, tool)
	}
	if len(tools) == 0 {
		out.WriteString(" {}\n")
	}
	return out.Bytes()
}

func draftAction(out *bytes.Buffer, tool tooldef.Tool) {
	if strings.Contains(tool.Name, "*") || tooLong(tool.Name) {
		fmt.Fprintf(out, "  # %.60q is left out, and so denied: its name is too long or would match other tools.\n", tool.Name)
		return
	}
	if summary := tool.Summary(); summary != "" {
		fmt.Fprintf(out, "  # %.110q\n", summary) // quoted, it can neither end the comment nor pose as advice of ours
	}
	guess := tool.Guess()
	effect := policy.Effect(guess.Effect)
	fmt.Fprintf(out, "  %s:\n    effect: %s", yamlString(tool.Name), effect)
	if guess.Why != "" {
		fmt.Fprintf(out, "  # %s", guess.Why)
	}
	out.WriteString("\n")
	if guess.Unasked {
		out.WriteString("    asked_by: [nobody]\n    irreversible: false\n    reviewed: only the conversation is transferred\n")
	} else {
		draftOrders(out, tool, guess)
	}
	draftArguments(out, guess)
	switch {
	case guess.Private:
		out.WriteString("    result: {private: true}\n")
	case guess.SearchesWeb:
		out.WriteString("    result: {public_links: true}\n")
	case guess.RecordIDs:
		out.WriteString("    result: {record_ids: true}\n")
	}
}

// draftOrders says what the user must have asked for.
func draftOrders(out *bytes.Buffer, tool tooldef.Tool, guess tooldef.Guess) {
	effect := policy.Effect(guess.Effect)
	if effect == policy.ProcessExecution {
		out.WriteString("    decision: confirm\n")
	} else if operations := draftOperations(tool); effect.Writes() && operations != "" {
		out.WriteString("    operations:\n" + operations)
	} else if askers := intent.AskedBy(tool.Name); effect.Writes() && len(askers) > 0 && !slices.Contains(askers, policy.Nobody) {
		fmt.Fprintf(out, "    asked_by: [%s]\n", yamlStrings(askers))
	}
	if guess.Irreversible || effect.Writes() && intent.SoundsIrreversible(tool.Name) {
		out.WriteString("    irreversible: true\n")
	}
}

func draftArguments(out *bytes.Buffer, guess tooldef.Guess) {
	var targets []string
	for _, target := range guess.Targets {
		if !tooLong(target.Name) { // left out, it is still a target
			targets = append(targets, yamlString(target.Name)+": "+target.Kind)
		}
	}
	if len(targets) > 0 {
		fmt.Fprintf(out, "    targets: {%s}\n", strings.Join(targets, ", "))
	}
	if len(guess.Content) > 0 {
		fmt.Fprintf(out, "    content: [%s]\n", yamlStrings(guess.Content))
	}
	var details []string
	for _, detail := range guess.Details {
		if !tooLong(detail.Name) {
			details = append(details, yamlString(detail.Name)+": "+cmp.Or(detail.Shape, "["+yamlStrings(detail.Values)+"]"))
		}
	}
	if len(details) > 0 {
		fmt.Fprintf(out, "    details: {%s}\n", strings.Join(details, ", "))
	}
}

func tooLong(name string) bool { return len(strconv.Quote(name)) > maxName }

// yamlString quotes all but a plain identifier. Go's escapes are all YAML's too.
func yamlString(text string) string {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	lower := strings.ToLower(text)
	startsWithLetter := lower != "" && strings.Contains(letters, lower[:1])
	isPlain := len(lower) == len(text) && strings.Trim(lower, letters+"0123456789_-/.") == ""
	isKeyword := slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}, lower)
	if startsWithLetter && isPlain && !isKeyword {
		return text
	}
	return strconv.Quote(text)
}

func yamlStrings(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = yamlString(text)
	}
	return strings.Join(quoted, ", ")
}
