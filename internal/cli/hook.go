package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"saidwho/internal/agent/handoff"
	"saidwho/internal/agent/hook"
	"saidwho/internal/agent/install"
	"saidwho/internal/storage/backend"
)

func newHookCommand(env *environment) *cobra.Command {
	var o hook.Options
	cmd := &cobra.Command{
		Use:   "hook AGENT",
		Short: "Answer one hook event of a coding agent",
		Long: `Reads one event as JSON from standard input and prints the reply. The agent runs
this; "saidwho init" sets that up. AGENT is one of ` + strings.Join(hook.Agents(), ", ") + ".",
		Args:      cobra.ExactArgs(1),
		ValidArgs: hook.Agents(),
	}
	o.Policy = addPolicyFlag(cmd, "pack:coding")
	db := addDBFlag(cmd)
	cmd.Flags().StringVar(&o.Event, "event", "", "the event's `NAME`, for input that has none")
	cmd.Flags().DurationVar(&o.Deadline, "deadline", 8*time.Second, "refuse if there is no decision by then")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if o.Agent, err = agentName(args[0]); err != nil {
			return err
		}
		o.State = func(ctx context.Context) (*backend.State, error) { return backend.Open(ctx, *db) }
		o.OwnFiles, o.Installed, o.CommandLine = hookFiles(), install.Installed, handoff.AgentArguments
		return hook.Run(cmd.Context(), o, env.stdin, env.stdout)
	}
	return cmd
}

// hookFiles are this program and every agent's hook settings.
func hookFiles() (files []string) {
	if self, err := os.Executable(); err == nil {
		files = append(files, self)
	}
	if filepath.IsAbs(os.Args[0]) { // it may be a link
		files = append(files, os.Args[0])
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, agent := range install.Agents(home) {
			files = append(files, agent.Files()...)
		}
	}
	return files
}
