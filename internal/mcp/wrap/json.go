package wrap

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"saidwho/internal/agent/configfile"
)

func planJSON(path string, o Options) (configfile.Change, []string, error) {
	file, err := configfile.Open(path)
	if err != nil {
		return nil, nil, err
	}
	var projects map[string]json.RawMessage // Claude Code keeps a list for each
	if err := file.Get(&projects, "projects"); err != nil {
		return nil, nil, err
	}
	lists := [][]string{{"mcpServers"}, {"servers"}}
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		lists = append(lists, []string{"projects", project, "mcpServers"})
	}
	var notes []string
	for _, list := range lists {
		var entries map[string]entry
		if err := file.Get(&entries, list...); err != nil {
			return nil, nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			e := &jsonEntry{entry: entries[name], file: file, keys: append(slices.Clone(list), name)}
			if note := e.edit(name, o); note != "" {
				notes = append(notes, note)
			}
			if e.err != nil {
				return nil, nil, e.err
			}
		}
	}
	return file, notes, nil
}

// jsonEntry is an entry with its place in a file.
type jsonEntry struct {
	entry
	file *configfile.File
	keys []string
	err  error
}

func (e *jsonEntry) set(value any, keys ...string) {
	e.err = errors.Join(e.err, e.file.Set(value, slices.Concat(e.keys, keys)...))
}

func (e *jsonEntry) remove(keys ...string) { e.file.Remove(slices.Concat(e.keys, keys)...) }

func (e *jsonEntry) has(key string) bool {
	var value json.RawMessage
	return e.file.Get(&value, append(slices.Clone(e.keys), key)...) == nil && value != nil
}

// urlKey is where this client keeps the address of a Streamable HTTP server.
func (e *jsonEntry) urlKey() string {
	switch filepath.Base(filepath.Dir(e.file.Path)) {
	case ".gemini":
		if e.Type == "" {
			return "httpUrl" // there, a url without a type means the old SSE transport
		}
	case "windsurf":
		return "serverUrl"
	}
	return "url"
}

func (e *jsonEntry) usesOtherTransport() bool {
	isGeminiSSE := e.URL != "" && e.urlKey() == "httpUrl"
	return e.Type == "sse" || e.Type == "ws" || strings.HasSuffix(e.address(), "/sse") || isGeminiSSE
}

func (e *jsonEntry) edit(name string, o Options) (note string) {
	var members map[string]json.RawMessage
	e.err = e.file.Get(&members, e.keys...)
	switch line := e.local(name, o); {
	case slices.ContainsFunc(slices.Collect(maps.Keys(members)), hasOddCase):
		return notWrapped(name, oddCase)
	case len(line) == 1:
		e.set(line[0], "command")
		e.remove("args")
	case line != nil:
		e.set(line[0], "command")
		e.set(line[1:], "args")
	case o.Undo && e.isCustom():
		return stillWrapped(name)
	case o.Undo && e.isGateway() && e.flag("--url") != nil:
		e.unwrapRemote()
	case o.Undo || e.Command != "" || e.address() == "":
	case e.usesOtherTransport():
		return notWrapped(name, "it does not use Streamable HTTP")
	case slices.ContainsFunc([]string{"oauth", "auth", "headersHelper", "authProviderType"}, e.has):
		return notWrapped(name, "it has sign-in settings that only its client understands")
	case len(e.Headers) == 0 && !o.Remote:
		return notWrapped(name, "the client's sign-in to it would be lost; --remote wraps it anyway")
	default:
		return e.wrapRemote(name, o.Self)
	}
	return ""
}

func (e *jsonEntry) wrapRemote(name, self string) (note string) {
	args, env := e.remote(name)
	e.set(self, "command")
	e.set(args, "args")
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		e.set(env[variable], "env", variable)
	}
	for _, key := range []string{"url", "httpUrl", "serverUrl", "headers"} {
		e.remove(key)
	}
	if e.Type != "" {
		e.set("stdio", "type")
	}
	if len(env) == 0 {
		return fmt.Sprintf(`if %q needs a sign-in, run "saidwho mcp login %s"`, name, e.address())
	}
	return ""
}

func (e *jsonEntry) unwrapRemote() {
	e.set(e.flag("--url")[0], e.urlKey())
	for _, pair := range e.flag("--header-env") {
		if header, variable, _ := strings.Cut(pair, "="); e.Env[variable] != nil {
			e.set(e.Env[variable], "headers", header)
			e.remove("env", variable)
			delete(e.Env, variable)
		}
	}
	if len(e.Env) == 0 {
		e.remove("env")
	}
	e.remove("command")
	e.remove("args")
	if e.Type != "" {
		e.set("http", "type")
	}
}
