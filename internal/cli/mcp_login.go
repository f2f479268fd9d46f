package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"saidwho/internal/mcp/oauth"
	"saidwho/internal/storage/backend"
	"saidwho/internal/text/words"
)

func newMCPLoginCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{Use: "login URL", Short: "Sign in to a remote MCP server with OAuth", Args: cobra.ExactArgs(1)}
	login := oauth.Login{ClientSecret: os.Getenv("SAIDWHO_CLIENT_SECRET"), Show: func(address string) {
		fmt.Fprintf(env.stdout, "Open this address in a browser on this machine:\n%s\n", words.Visible(address))
	}}
	cmd.Flags().StringVar(&login.ClientID, "client-id", "",
		"the `ID` of a client registered by hand; its secret is $SAIDWHO_CLIENT_SECRET")
	cmd.Flags().StringSliceVar(&login.Scopes, "scope", nil, "a `SCOPE` to ask for, in place of those that the server names")
	cmd.Flags().IntVar(&login.Port, "port", 0, "the `PORT` in the redirect address, http://127.0.0.1:PORT/callback")
	cmd.RunE = withState(backend.Open, func(cmd *cobra.Command, st *backend.State, args []string) error {
		ctx, cancel := context.WithTimeoutCause(cmd.Context(), 10*time.Minute, errors.New("nobody signed in for 10 minutes"))
		defer cancel()
		login.Server = args[0]
		err := oauth.New(st.Store, st.Keys).Login(ctx, login)
		if err == nil {
			fmt.Fprintln(env.stdout, "Signed in.")
		}
		return err
	})
	return cmd
}

func newMCPLogoutCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{Use: "logout URL", Short: "Delete the tokens for a remote MCP server", Args: cobra.ExactArgs(1)}
	cmd.RunE = withState(backend.Open, func(cmd *cobra.Command, st *backend.State, args []string) error {
		found, err := oauth.New(st.Store, st.Keys).Forget(cmd.Context(), args[0])
		if err == nil && !found {
			env.notef("nobody was signed in to that address")
		}
		return err
	})
	return cmd
}
