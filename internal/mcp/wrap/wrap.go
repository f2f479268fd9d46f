// Package wrap puts the gateway before the servers in a client's MCP configuration, and takes it
// away again. A wrapped entry says all that is needed to undo it, so no record is kept.
package wrap

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saidwho/internal/agent/configfile"
)

// Client is a program that uses MCP servers.
type Client struct{ Name, Title, Config string }

// Clients lists those whose user configuration we can find.
func Clients(home string) []Client {
	apps, _ := os.UserConfigDir() // it fails only where there is no home
	or := func(variable, folder string) string {
		if set := os.Getenv(variable); set != "" {
			return set
		}
		return filepath.Join(home, folder)
	}
	return []Client{
		{"claude-code", "Claude Code", filepath.Join(or("CLAUDE_CONFIG_DIR", ""), ".claude.json")},
		{"codex", "Codex", filepath.Join(or("CODEX_HOME", ".codex"), "config.toml")},
		{"gemini", "Gemini CLI", filepath.Join(or("GEMINI_CLI_HOME", ""), ".gemini", "settings.json")},
		{"cursor", "Cursor", filepath.Join(home, ".cursor", "mcp.json")},
		{"copilot", "Copilot CLI", filepath.Join(or("COPILOT_HOME", ".copilot"), "mcp-config.json")},
		{"claude-desktop", "Claude Desktop", filepath.Join(apps, "Claude", "claude_desktop_config.json")},
		{"vscode", "VS Code", filepath.Join(apps, "Code", "User", "mcp.json")},
		{"windsurf", "Windsurf", filepath.Join(home, ".codeium", "windsurf", "mcp_config.json")},
	}
}

// Options say what to do to a configuration.
type Options struct {
	Self string // how to start this program
	Undo bool
	// Remote also wraps remote servers that have no token in the file. The client's own sign-in
	// to them does not carry over.
	Remote bool
}

// Plan edits the configuration at path. The notes name what the user still has to do.
func Plan(path string, o Options) (change configfile.Change, notes []string, err error) {
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		return planTOML(path, o)
	}
	return planJSON(path, o)
}

// entry is one server, as far as wrapping concerns it.
type entry struct {
	Command string
	Args    []string
	Env     map[string]any
	Type    string
	// Clients differ on the key for a remote server's address.
	URL, HTTPURL, ServerURL string
	Headers                 map[string]string
}

// headerVariable prefixes the variables that carry a remote server's headers, which must not
// stand on a command line.
const headerVariable = "MCP_HEADER_"

const oddCase = `it has "command" or "args" in another letter case`

// hasOddCase finds a key that our decoders would read, and the client would not.
func hasOddCase(key string) bool {
	lookalike := strings.EqualFold(key, "command") || strings.EqualFold(key, "args")
	return lookalike && key != "command" && key != "args"
}

func (e entry) address() string { return e.URL + e.HTTPURL + e.ServerURL }

func (e entry) isGateway() bool {
	program := strings.ToLower(e.Command[strings.LastIndexAny(e.Command, `/\`)+1:])
	return strings.HasPrefix(program, "saidwho") && len(e.Args) > 0 && e.Args[0] == "mcp"
}

// isCustom reports whether a gateway has flags that wrapping does not write, which undoing would lose.
func (e entry) isCustom() bool {
	for i := 1; e.isGateway() && i < len(e.Args) && e.Args[i] != "--"; i += 2 {
		if !slices.Contains([]string{"--name", "--url", "--header-env"}, e.Args[i]) {
			return true
		}
	}
	return false
}

// flag returns the values of one of the gateway's flags in a wrapped entry.
func (e entry) flag(name string) (values []string) {
	for i := 1; i < len(e.Args) && e.Args[i-1] != "--"; i++ {
		if e.Args[i-1] == name {
			values = append(values, e.Args[i])
		}
	}
	return values
}

// local returns the command line that a local server's entry should have, or nil to leave it.
func (e entry) local(name string, o Options) []string {
	switch dashes := slices.Index(e.Args, "--"); {
	case o.Undo && e.isGateway() && !e.isCustom() && dashes >= 0 && dashes+1 < len(e.Args):
		return e.Args[dashes+1:]
	case o.Undo || e.Command == "" || e.isGateway():
		return nil
	}
	return append([]string{o.Self, "mcp", "--name", name, "--", e.Command}, e.Args...)
}

// remote returns the arguments and variables that stand for a remote server's entry.
func (e entry) remote(name string) (args []string, env map[string]string) {
	args, env = []string{"mcp", "--name", name, "--url", e.address()}, map[string]string{}
	for i, header := range slices.Sorted(maps.Keys(e.Headers)) {
		variable := fmt.Sprint(headerVariable, i+1)
		args, env[variable] = append(args, "--header-env", header+"="+variable), e.Headers[header]
	}
	return args, env
}

func stillWrapped(name string) string {
	return fmt.Sprintf("%q is still wrapped: it has flags of your own, so unwrap it by hand", name)
}

func notWrapped(name, why string) string { return fmt.Sprintf("%q is not wrapped: %s", name, why) }
