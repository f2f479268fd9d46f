package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"saidwho"
	"saidwho/internal/agent/hook"
	"saidwho/internal/policy"
	"saidwho/internal/service/api"
	"saidwho/internal/service/engine"
	"saidwho/internal/storage/backend"
)

// newEngineCommand is what the Python package starts. Its protocol is private to the two.
func newEngineCommand(env *environment) *cobra.Command {
	scan := &cobra.Command{
		Use:   "scan",
		Short: "Scan texts",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return engine.Scan(env.stdin, env.stdout) },
	}
	guard := &cobra.Command{
		Use:   "guard",
		Short: "Answer the requests of the HTTP API",
		Args:  cobra.NoArgs,
	}
	scratch := guard.Flags().String("scratch", "", "remove this `FOLDER`, which holds the store, after its last client")
	guard.RunE = func(cmd *cobra.Command, _ []string) error { return runGuardEngine(cmd.Context(), env, *scratch) }

	cmd := newGroupCommand("engine", "Serve the Python package on standard input and output", scan, guard)
	cmd.Hidden = true
	return cmd
}

func runGuardEngine(ctx context.Context, env *environment, scratch string) (err error) {
	// Tidy up however the client ends, even if a service manager signals both processes.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if scratch != "" {
		defer func() { err = errors.Join(err, engine.RemoveScratch(scratch)) }()
	}
	opened, ended := make(chan *backend.State, 1), make(chan error, 1)
	go func() {
		ended <- engine.Guard(ctx, env.stdin, env.stdout, func(p *policy.Policy) (api.Config, error) {
			st, err := backend.Open(ctx, "")
			if err != nil {
				return api.Config{}, err
			}
			opened <- st
			options := saidwho.Options{
				Store: st.Store, Key: st.Key, OwnPaths: st.Paths, OwnFiles: p.Files(), Resolve: hook.Resolve,
			}
			if scratch != "" {
				options.OwnPaths = append(options.OwnPaths, scratch)
			}
			g, err := saidwho.New(p, options)
			return api.Config{Guard: g, Store: st.Store, Key: st.Key}, err
		})
	}()
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	if errors.Is(err, syscall.EPIPE) {
		err = nil
	}
	if len(opened) > 0 {
		err = errors.Join(err, (<-opened).Close())
	}
	return err
}
