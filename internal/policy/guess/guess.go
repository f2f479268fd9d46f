// Package guess finds rules for the tools of an MCP server that no policy describes: a pack, or else a draft.
package guess

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"sync"

	"saidwho/internal/policy"
	"saidwho/internal/text/jsonv"
	"saidwho/packs"
)

// Tools maps the names of a server's tools to the objects whose keys are their arguments.
type Tools map[string]jsonv.Value

// Pack names the pack that knows the most of a server's tools, or none. It must know half of them, or else
// at least three that make up two thirds of the pack.
func Pack(tools Tools) (best string, _ error) {
	most := 0
	for _, name := range packs.Names() {
		// coding describes an agent's own tools. support-desk is an example that needs an application's bindings.
		if name == "coding" || name == "support-desk" || !mayKnow(name, tools) {
			continue
		}
		pack, err := openPack(name)
		if err != nil {
			return "", err
		}
		known := 0
		for tool, arguments := range tools {
			if action := pack.Actions[tool]; action != nil && describes(action, arguments) {
				known++
			}
		}
		halfOfServer, mostOfPack := 2*known >= len(tools), known >= 3 && 3*known >= 2*len(pack.Actions)
		if known > most && (halfOfServer || mostOfPack) {
			best, most = name, known
		}
	}
	return best, nil
}

var parsedPacks sync.Map

func openPack(name string) (*policy.Policy, error) {
	parse := func() (*policy.Policy, error) { return policy.Open("pack:" + name) }
	open, _ := parsedPacks.LoadOrStore(name, sync.OnceValues(parse))
	return open.(func() (*policy.Policy, error))()
}

// mayKnow is a quick test, which saves parsing a pack that names none of the tools.
func mayKnow(pack string, tools Tools) bool {
	text, _ := packs.FS.ReadFile(pack + ".yaml") // Names has just listed it
	for name := range tools {
		if bytes.Contains(text, []byte("\n  "+name+":")) {
			return true
		}
	}
	return bytes.Contains(text, []byte("\nextends:")) && !bytes.Contains(text, []byte(`["pack:files"]`)) // that has no tools
}

// describes tells a tool from another of the same name, by its arguments.
func describes(action *policy.Action, arguments jsonv.Value) bool {
	named := slices.Concat(action.Content, slices.Collect(maps.Keys(action.Targets)), slices.Collect(maps.Keys(action.Details)))
	return len(named) == 0 || arguments.Empty() || slices.ContainsFunc(named, func(argument string) bool {
		top, _, _ := strings.Cut(argument, ".")
		return !arguments.Get(top).Empty()
	})
}
