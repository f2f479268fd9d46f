package guess

import (
	"slices"
	"strings"

	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/text/jsonv"
	"saidwho/packs"
)

// GoesByName reports an MCP tool of a coding agent for which the policy has only pack:coding's catch-all rules.
func GoesByName(p *policy.Policy, tool string) bool {
	if !strings.HasPrefix(tool, "mcp__") {
		return false
	}
	action := p.Action(tool)
	return action != nil && action.File == "pack:coding" && action.Name != tool
}

// ForCall returns p with a rule for such a tool. A hook sees no definitions, so the call stands in for one.
// Where nothing can be guessed, the catch-all rule stays.
func ForCall(p *policy.Policy, tool string, arguments jsonv.Value) *policy.Policy {
	if !GoesByName(p, tool) {
		return p
	}
	server, name, _ := strings.Cut(strings.TrimPrefix(tool, "mcp__"), "__")
	const longestName, plain = 64, "abcdefghijklmnopqrstuvwxyz0123456789_-."
	if name == "" || len(name) > longestName || strings.Trim(strings.ToLower(name), plain) != "" {
		return p
	}
	action := packed(server, name, arguments)
	if action == nil {
		action = drafted(name, arguments)
	}
	if action == nil {
		return p
	}
	return p.WithGuess(tool, action)
}

// packed takes the pack that the user named the server after, or else one that knows the tool.
func packed(server, name string, arguments jsonv.Value) *policy.Action {
	isNamed := func(pack string) bool {
		return slices.Contains(strings.FieldsFunc(strings.ToLower(server), isSeparator), pack) && mayKnow(pack, Tools{name: {}})
	}
	packName, isSure := "", false
	if i := slices.IndexFunc(packs.Names(), isNamed); i >= 0 {
		packName, isSure = packs.Names()[i], true
	} else if strings.ContainsFunc(name, isSeparator) { // any server may have a "search" or a "query"
		packName, _ = Pack(Tools{name: arguments}) // the packs are built in, and load
	}
	pack, err := openPack(packName)
	if err != nil || packName == "coding" {
		return nil
	}
	action := pack.Actions[name]
	if action != nil && action.Effect == policy.ReadOnly && !isSure && !arguments.Empty() {
		return nil // nothing would check its arguments, and another server's get_page may take any address
	}
	return action
}

func isSeparator(r rune) bool { return r == '_' || r == '-' }

// Draft writes a policy for a tool of which only this call is known. It is empty where nothing can be guessed.
func Draft(name string, arguments jsonv.Value) []byte {
	budget := mostMembers
	definition := jsonv.ObjectOf("name", name, "inputSchema", schemaOf(arguments, &budget))
	text, err := draft.Policy(name, definition.Append(nil))
	if err != nil || budget < 0 {
		return nil
	}
	return text
}

func drafted(name string, arguments jsonv.Value) *policy.Action {
	p, err := policy.Parse("the drafted policy", Draft(name, arguments))
	if err != nil || p.Actions[name] == nil {
		return nil
	}
	if action := p.Actions[name]; action.Effect == policy.ReadOnly {
		// No description says whether the server is remote, so a credential must not leave with the call.
		action.Effect = policy.ExternalRead
		for _, argument := range arguments.Items {
			action.Content = append(action.Content, argument.Key)
		}
	}
	return p.Actions[name]
}

// mostMembers is far more than a tool's arguments have keys.
const mostMembers = 500

// schemaOf is the schema that a value fits. A text with an address anywhere in it counts as that address.
func schemaOf(v jsonv.Value, budget *int) jsonv.Value {
	switch v.Kind {
	case jsonv.Object, jsonv.Array:
		members := jsonv.Value{Kind: v.Kind}
		for _, item := range v.Items {
			if *budget--; *budget < 0 {
				break
			}
			schema := schemaOf(item, budget)
			schema.Key = item.Key
			members.Items = append(members.Items, schema)
		}
		if v.Kind == jsonv.Array {
			return jsonv.ObjectOf("type", "array", "items", jsonv.ObjectOf("anyOf", members))
		}
		return jsonv.ObjectOf("type", "object", "properties", members)
	case jsonv.Number:
		return jsonv.ObjectOf("type", "number")
	case jsonv.Bool:
		return jsonv.ObjectOf("type", "boolean")
	}
	if tooldef.LooksLikeCode(v.Text) {
		return jsonv.ObjectOf("type", "string", "description", "Shell or SQL to run")
	}
	if tooldef.IsVerbArgument(v.Key) {
		return jsonv.ObjectOf("type", "string", "enum", jsonv.Value{Kind: jsonv.Array, Items: []jsonv.Value{v}})
	}
	for range value.Links(v.Text) {
		if strings.Contains(v.Text, "/") || !strings.Contains(v.Text, " ") { // in a sentence, "Node.js" is no link
			return jsonv.ObjectOf("type", "string", "format", "uri")
		}
	}
	return jsonv.ObjectOf("type", "string")
}
