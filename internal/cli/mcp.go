package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"saidwho"
	"saidwho/internal/agent/handoff"
	"saidwho/internal/agent/hook"
	"saidwho/internal/mcp/gateway"
	"saidwho/internal/mcp/transport"
	"saidwho/internal/policy"
	"saidwho/internal/storage/backend"
)

type mcpFlags struct {
	policy, name, url, tokenEnv, session, workspace string
	headerEnv                                       []string
	timeout                                         time.Duration
}

func newMCPCommand(env *environment) *cobra.Command {
	var f mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp [flags] -- COMMAND...",
		Short: "Guard an MCP server, for a client on standard input and output",
		Long: `Stands between an MCP client and the server that COMMAND starts, the one at --url,
or those that the policy lists. With no --policy, it uses the pack that matches the
server's tools, or else a policy drafted from them.`,
		Example: `  saidwho mcp -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  saidwho mcp --url https://mcp.example.com/mcp --token-env EXAMPLE_TOKEN
  saidwho mcp --policy servers.yaml`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, command []string) error {
			if len(command) > 0 && cmd.ArgsLenAtDash() != 0 {
				return usageError(cmd, errors.New(`put "--" before the server's command`))
			}
			// A broken pipe to the client must end in our own clean-up, like any other signal.
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			return f.run(ctx, env, command, cmd.Flag("db").Value.String())
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // with "--" forgotten, the server's flags are not ours
	flags.StringVar(&f.policy, "policy", "", "the `POLICY`: a file, or pack:NAME")
	flags.StringVar(&f.name, "name", "", "the server's `NAME` in the client's configuration, or in the policy's servers")
	flags.StringVar(&f.url, "url", "", "guard the Streamable HTTP server at `URL`")
	flags.StringVar(&f.tokenEnv, "token-env", "", "send it the bearer token in this `VARIABLE`")
	flags.StringArrayVar(&f.headerEnv, "header-env", nil, "send it a header from a variable: `HEADER=VARIABLE`")
	flags.StringVar(&f.session, "session", os.Getenv("SAIDWHO_SESSION"),
		"the session's `ID` (default: $SAIDWHO_SESSION, or one for each client process)")
	flags.StringVar(&f.workspace, "workspace", "",
		"the `FOLDER` that $workspace stands for (default: the project that it is started in)")
	flags.DurationVar(&f.timeout, "timeout", gateway.DefaultTimeout, "how long a server may say nothing about a request")
	addDBFlag(cmd)
	cmd.AddCommand(newMCPHeldCommand(env), newMCPAcceptCommand(env), newMCPLoginCommand(env), newMCPLogoutCommand(env))
	return cmd
}

func (f *mcpFlags) run(ctx context.Context, env *environment, command []string, db string) error {
	pol, err := policy.Parse("no policy", []byte("version: 1"))
	if f.policy != "" {
		pol, err = policy.Open(f.policy)
	}
	if err != nil {
		return err
	}
	servers, err := f.servers(pol, command)
	if err != nil {
		return err
	}
	st, err := backend.Open(ctx, db)
	if err != nil {
		return err
	}
	defer st.Close()
	options := saidwho.Options{Store: st.Store, Key: st.Key, OwnPaths: st.Paths, OwnFiles: hookFiles(), Resolve: hook.Resolve}
	if f.policy != "" && !strings.HasPrefix(f.policy, "pack:") {
		path, _ := filepath.Abs(f.policy) // it has just been read
		options.OwnFiles = append(options.OwnFiles, path)
	}
	guard, err := saidwho.New(pol, options)
	if err != nil {
		return err
	}
	o := gateway.Options{Guard: guard, Store: st.Store, Key: st.Key, Servers: servers, Stderr: env.stderr, Logf: env.notef}
	o.Desk = handoff.New(st.Store, st.Keys)
	if len(servers) == 1 && f.session == "" {
		o.KnownAs = f.name
	}
	who := f.caller()
	if f.workspace != "" {
		o.Workspace = who.Workspace
	}
	g, err := gateway.New(o)
	if err != nil {
		return err
	}
	stdin, restore := onOneThread(env.stdin)
	defer restore()
	return g.ServeStdio(ctx, stdin, env.stdout, who)
}

func (f *mcpFlags) caller() transport.Caller {
	home, _ := os.UserHomeDir()
	workspace, _ := filepath.Abs(f.workspace)
	if f.workspace == "" {
		workspace = hook.Workspace(workspace)
	}
	return transport.Caller{Session: f.session, Workspace: workspace, Home: home}
}

func (f *mcpFlags) servers(pol *policy.Policy, command []string) ([]gateway.Server, error) {
	headers, err := f.headers()
	switch {
	case err != nil:
		return nil, err
	case f.timeout <= 0:
		return nil, errors.New("--timeout must be above zero")
	case len(command) == 0 && f.url == "":
		return f.listedServers(pol)
	}
	s := policy.Server{Command: command, URL: f.url, Headers: headers, Timeout: policy.Window(f.timeout)}
	if f.policy == "" {
		s.Pack = policy.AutoPack
	}
	label := ""
	if address, err := url.Parse(f.url); len(command) > 0 {
		label = filepath.Base(command[0])
	} else if err == nil {
		label = address.Host
	}
	return []gateway.Server{gateway.NewServer(cmp.Or(f.name, label, f.url), s)}, nil
}

func (f *mcpFlags) listedServers(pol *policy.Policy) ([]gateway.Server, error) {
	servers, err := gateway.ServersOf(pol, f.name)
	if err == nil && len(servers) == 0 {
		err = withHint(errors.New("no server to guard"),
			`give its command after "--", its --url, or a --policy that lists it under servers`)
	}
	for i := range servers {
		servers[i].Timeout = cmp.Or(servers[i].Timeout, policy.Window(f.timeout))
	}
	return servers, err
}

// headers come from variables, since any user of the machine can read a command line.
func (f *mcpFlags) headers() (map[string]string, error) {
	pairs := slices.Clone(f.headerEnv)
	if f.tokenEnv != "" {
		pairs = append(pairs, "Authorization="+f.tokenEnv)
	}
	if len(pairs) == 0 {
		return nil, nil
	}
	headers := map[string]string{}
	for _, pair := range pairs {
		header, variable, _ := strings.Cut(pair, "=")
		headers[header] = strings.TrimSpace(os.Getenv(variable))
		if headers[header] == "" {
			return nil, fmt.Errorf("the variable for the %q header is not set", header)
		}
	}
	if f.tokenEnv != "" {
		headers["Authorization"] = "Bearer " + headers["Authorization"]
	}
	return headers, nil
}
