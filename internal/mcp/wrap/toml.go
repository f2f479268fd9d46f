package wrap

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"saidwho/internal/agent/configfile"
	"saidwho/internal/text/jsonv"
)

// planTOML edits Codex's configuration. Only the command and args lines of a server are touched.
func planTOML(path string, o Options) (configfile.Change, []string, error) {
	var config struct {
		Servers map[string]entry `toml:"mcp_servers"`
	}
	file, err := configfile.OpenTOML(path, &config)
	if err != nil {
		return nil, nil, err
	}
	var notes []string
	for _, name := range slices.Sorted(maps.Keys(config.Servers)) {
		e, table := config.Servers[name], []string{"mcp_servers", name}
		switch keys, line := file.Keys(table...), e.local(name, o); {
		case slices.ContainsFunc(keys, hasOddCase):
			notes = append(notes, notWrapped(name, oddCase))
		case line != nil && slices.Contains(keys, "command"):
			setCommand(file, table, line)
		case line != nil:
			notes = append(notes, fmt.Sprintf("%q was left as it is: it is not written as a [mcp_servers.NAME] table", name))
		case o.Undo && e.isCustom():
			notes = append(notes, stillWrapped(name))
		case e.URL != "" && !o.Undo:
			notes = append(notes, notWrapped(name, `give it the command "saidwho mcp --url URL" by hand`))
		}
	}
	return file, notes, nil
}

func setCommand(file *configfile.TOML, table, line []string) {
	for i, word := range line {
		line[i] = string(jsonv.AppendString(nil, word)) // a JSON string is a TOML string too
	}
	command, args := "command = "+line[0], "args = ["+strings.Join(line[1:], ", ")+"]"
	if slices.Contains(file.Keys(table...), "args") {
		file.Rewrite(table, "args", args)
		file.Rewrite(table, "command", command)
	} else {
		file.Rewrite(table, "command", command, args)
	}
}
