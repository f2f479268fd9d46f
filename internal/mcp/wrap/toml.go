package wrap

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"saidwho/internal/agent/configfile"
	"saidwho/internal/text/jsonv"
)

// tomlFile is Codex's configuration. Only the command and args lines of a server are touched.
type tomlFile struct {
	path          string
	raw           []byte
	before, after string
}

func (f tomlFile) Diff() string { return udiff.Unified(f.path, f.path, f.before, f.after) }
func (f tomlFile) Save() error  { return configfile.Replace(f.path, f.raw, []byte(f.after)) }

func planTOML(path string, o Options) (Change, []string, error) {
	raw, text, err := configfile.Read(path)
	if err != nil {
		return nil, nil, err
	}
	var config struct {
		Servers map[string]entry `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(text, &config); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	var notes []string
	var edits []udiff.Edit
	places := serverKeys(text)
	for _, name := range slices.Sorted(maps.Keys(config.Servers)) {
		e := config.Servers[name]
		switch line := e.local(name, o); {
		case hasOddCase(places[name]):
			notes = append(notes, notWrapped(name, oddCase))
		case line != nil && places[name]["command"].Length > 0:
			edits = append(edits, rewrite(string(text), places[name], line)...)
		case line != nil:
			notes = append(notes, fmt.Sprintf("%q was left as it is: it is not written as a [mcp_servers.NAME] table", name))
		case o.Undo && e.isCustom():
			notes = append(notes, stillWrapped(name))
		case e.URL != "" && !o.Undo:
			notes = append(notes, notWrapped(name, `give it the command "saidwho mcp --url URL" by hand`))
		}
	}
	after, err := udiff.Apply(string(text), edits)
	return tomlFile{path, raw, string(text), after}, notes, err
}

// serverKeys finds each "key = value" in the [mcp_servers.NAME] tables of a valid document.
func serverKeys(text []byte) map[string]map[string]unstable.Range {
	places := map[string]map[string]unstable.Range{}
	var table map[string]unstable.Range
	var p unstable.Parser
	for p.Reset(text); p.NextExpression(); {
		var keys []string
		node := p.Expression()
		for key := node.Key(); key.Next(); {
			keys = append(keys, string(key.Node().Data))
		}
		switch {
		case node.Kind == unstable.Table && len(keys) == 2 && keys[0] == "mcp_servers":
			table = map[string]unstable.Range{}
			places[keys[1]] = table
		case node.Kind != unstable.KeyValue:
			table = nil
		case table != nil && len(keys) == 1:
			table[keys[0]] = node.Raw
		}
	}
	return places
}

func rewrite(text string, at map[string]unstable.Range, line []string) []udiff.Edit {
	for i, word := range line {
		line[i] = string(jsonv.AppendString(nil, word)) // a JSON string is a TOML string too
	}
	over := func(r unstable.Range, text string) udiff.Edit {
		return udiff.Edit{Start: int(r.Offset), End: int(r.Offset + r.Length), New: text}
	}
	command, args := "command = "+line[0], "args = ["+strings.Join(line[1:], ", ")+"]"
	switch {
	case at["args"].Length > 0:
		return []udiff.Edit{over(at["command"], command), over(at["args"], args)}
	case strings.Contains(text, "\r\n"):
		return []udiff.Edit{over(at["command"], command+"\r\n"+args)}
	}
	return []udiff.Edit{over(at["command"], command+"\n"+args)}
}
