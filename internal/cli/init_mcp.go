package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"saidwho/internal/agent/configfile"
	"saidwho/internal/agent/hook"
	"saidwho/internal/agent/install"
	"saidwho/internal/mcp/wrap"
	"saidwho/internal/text/words"
)

// wrapFlags are the part of init that concerns MCP servers.
type wrapFlags struct {
	files  []string
	remote bool
}

func addWrapFlags(flags *pflag.FlagSet) *wrapFlags {
	f := new(wrapFlags)
	flags.StringArrayVar(&f.files, "mcp-config", nil, "wrap the MCP servers in this `FILE`, such as a project's .mcp.json")
	flags.BoolVar(&f.remote, "remote", false, `also wrap remote MCP servers that may then need "saidwho mcp login"`)
	return f
}

// choose returns the named agents, MCP clients and files, or else all that are installed.
func (f *wrapFlags) choose(names []string) (agents []install.Agent, clients []wrap.Client, err error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, nil, err
	}
	all := len(names)+len(f.files) == 0
	for _, c := range wrap.Clients(home) {
		is := func(name string) bool { return strings.EqualFold(name, c.Name) }
		_, missing := os.Stat(c.Config)
		onlyMCP := !slices.Contains(hook.Agents(), c.Name)
		if named := slices.ContainsFunc(names, is); missing == nil && (all || named) {
			clients = append(clients, c)
		} else if named && onlyMCP {
			return nil, nil, withHint(missing, "name the file of its MCP servers with --mcp-config")
		}
		if onlyMCP {
			names = slices.DeleteFunc(names, is)
		}
	}
	for _, path := range f.files {
		if _, err := os.Stat(path); err != nil {
			return nil, nil, err
		}
		clients = append(clients, wrap.Client{Title: path, Config: path})
	}
	if all || len(names) > 0 {
		agents, err = chooseAgents(names)
		if all && len(clients) > 0 {
			err = nil // an MCP client alone is enough
		}
	}
	return agents, clients, err
}

// wrapServers puts the gateway before each server of a client, or takes it away.
func (in *installer) wrapServers(client wrap.Client) error {
	self, err := configfile.Self()
	if err != nil {
		return err
	}
	change, notes, err := wrap.Plan(client.Config, wrap.Options{Self: self, Undo: in.undo, Remote: in.wrap.remote})
	if err != nil {
		return err
	}
	if change.Diff() == "" && notes == nil && client.Name != "" {
		return nil
	}
	done := "wrapped; restart the client"
	if in.undo {
		done = "unwrapped"
	}
	outcome, err := in.apply([]configfile.Change{change}, done)
	if err != nil {
		return err
	}
	fmt.Fprintf(in.env.stdout, "MCP servers of %s: %s\n", client.Title, outcome)
	for _, note := range notes {
		fmt.Fprintf(in.env.stdout, "  %s\n", words.Visible(note))
	}
	return nil
}
