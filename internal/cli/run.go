package cli

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/sandbox"
	"saidwho/internal/storage/backend"
)

func newRunCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [--workspace DIR] [--policy P] -- COMMAND...",
		Short: "Run a command confined",
		Long: `Runs a command that can write only the workspace, less the policy's protected paths,
sees no credentials, and reaches only what the policy lists as known.
Streams, signals and exit status pass through. If it cannot confine, it runs nothing.`,
		Args: cobra.MinimumNArgs(1),
	}
	cmd.Flags().SetInterspersed(false)
	openPolicy := addPolicyFlag(cmd, "pack:coding")
	workspace := cmd.Flags().String("workspace", "", "the `DIR` that it may write (default: this repository, or this folder)")
	session := cmd.Flags().String("session", "", "commands with one `NAME` share /tmp and their servers (default: the workspace)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p, err := openPolicy()
		if err != nil {
			return err
		}
		walls, err := wallsOf(p, *workspace, *session)
		if err != nil {
			return err
		}
		return env.confine(cmd, sandbox.Command{Args: args, Walls: walls, Open: knownOpenings(p, walls), Ask: readsKnown(p)})
	}
	return cmd
}

// confine runs a command on this process's streams, and ends as it did.
func (env *environment) confine(cmd *cobra.Command, c sandbox.Command) error {
	c.Stdin, c.Stdout, c.Stderr = os.Stdin, os.Stdout, os.Stderr
	result, err := sandbox.Run(cmd.Context(), c)
	if refused := result.Explain(); refused != "" {
		env.report(withHint(errors.New(refused), "if the work needs this, ask the user to allow it; do not look for a way round"))
	}
	return endAs(result, err)
}

// endAs ends this process as a confined command did, or says why it did not run.
func endAs(result sandbox.Result, err error) error {
	if unavailable, ok := errors.AsType[*sandbox.UnavailableError](err); ok {
		return withHint(err, "%s", unavailable.Remedy)
	} else if err != nil {
		return err
	}
	if result.Raise(); result.Status != 0 {
		return exitStatus(result.Status)
	}
	return nil
}

func wallsOf(p *policy.Policy, workspace, session string) (w sandbox.Walls, err error) {
	if w.Workspace, err = workspaceOf(workspace); err != nil {
		return w, err
	}
	w.Session, w.Protected, w.Credentials = cmp.Or(session, w.Workspace), p.Protected, p.Credentials
	for _, file := range slices.Concat(hookFiles(), p.Files()) {
		if file, err := filepath.Abs(file); err == nil {
			w.ReadOnly = append(w.ReadOnly, file)
		}
	}
	for _, name := range []string{"SAIDWHO_KEY_FILE", "SAIDWHO_DB"} {
		if file, err := filepath.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			w.Hidden = append(w.Hidden, file, file+"-wal", file+"-shm", file+"-lock")
		}
	}
	if home, err := os.UserHomeDir(); err == nil { // the usual state, if SAIDWHO_HOME names another
		w.Hidden = append(w.Hidden, filepath.Join(home, ".local", "state", "saidwho"))
	}
	w.State, err = backend.Home()
	return w, err
}

// workspaceOf defaults to the repository that holds the current folder. The home folder is no project.
func workspaceOf(named string) (string, error) {
	dir, err := filepath.Abs(named)
	if err != nil || named != "" {
		return dir, err
	}
	home, _ := os.UserHomeDir() // without one, only the root is ruled out
	isProject := func(dir string) bool {
		_, holdsHome := value.Within(filepath.ToSlash(dir), filepath.ToSlash(home))
		return !holdsHome && dir != filepath.Dir(dir) && dir != os.TempDir()
	}
	for above := dir; isProject(above); above = filepath.Dir(above) {
		if _, err := os.Stat(filepath.Join(above, ".git")); err == nil {
			return above, nil
		}
	}
	if !isProject(dir) {
		return "", nil
	}
	return dir, nil
}

// knownOpenings opens the policy's known paths for writing, and its local addresses.
func knownOpenings(p *policy.Policy, walls sandbox.Walls) (open sandbox.Openings) {
	home, _ := os.UserHomeDir() // without one, ~ opens nothing
	for _, pattern := range p.Known[value.Path] {
		pattern = strings.TrimSuffix(pattern, "/**")
		if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome && home != "" {
			pattern = filepath.Join(home, rest)
		}
		if _, inWorkspace := value.Within(walls.Workspace, pattern); inWorkspace || !filepath.IsAbs(pattern) {
			continue // being known does not lift a path's protection
		} else if strings.ContainsAny(pattern, "*?[{") {
			matches, _ := doublestar.FilepathGlob(pattern) // the policy has checked it
			open.Write = append(open.Write, matches...)
		} else {
			open.Write = append(open.Write, pattern)
		}
	}
	for _, address := range p.Known[value.URL] {
		// "localhost:5432" is a port. With a scheme or a path it is a web address, which may only be read.
		bare := strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://")
		switch u, err := url.Parse("//" + bare); {
		case err != nil || !isLocal(u):
		case bare == address && u.Path == "":
			port, _ := strconv.Atoi(u.Port()) // it parsed
			open.Ports = append(open.Ports, port)
		default:
			open.Hosts = append(open.Hosts, sandbox.Host{Address: address, Purpose: sandbox.Read})
		}
	}
	return open
}

func isLocal(u *url.URL) bool {
	return u.Port() != "" && slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, u.Hostname())
}

// readsKnown allows a request that only reads one of the policy's known links.
func readsKnown(p *policy.Policy) func(sandbox.Request) bool {
	return func(r sandbox.Request) bool {
		link, ok := value.Parse(value.URL, r.URL.String(), value.Place{})
		return ok && !r.Sends && slices.ContainsFunc(p.Known[value.URL], func(pattern string) bool {
			return value.Pattern(pattern).Matches(link, value.Place{}, value.Narrow)
		})
	}
}
