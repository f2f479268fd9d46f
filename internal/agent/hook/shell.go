package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"saidwho"
	"saidwho/internal/agent/handoff"
	"saidwho/internal/policy"
	"saidwho/internal/sandbox"
	"saidwho/internal/text/jsonv"
)

// A Shell stands where an agent starts its shell, and runs each command as the hook decided.
type Shell struct {
	Options
	// Process is the agent's, or 0 if it is our nearest ancestor.
	Process int
	Walls   func(p *policy.Policy, workspace, session string) (sandbox.Walls, error)
}

// triggers are the variables by which a shell knows to start us. The command must not do so again.
var triggers = []string{"BASH_ENV", "CODEX_TOOL_CALL_ID"}

// MarkWrapped tells the hook that this session's commands come here.
func (s Shell) MarkWrapped(ctx context.Context, session string) error {
	state, err := s.State(ctx)
	if err != nil {
		return err
	}
	defer state.Close()
	return s.deskOf(&run{state: state}).MarkWrapped(ctx, session)
}

func (s Shell) deskOf(r *run) *handoff.Desk {
	if s.Process == 0 {
		return r.desk()
	}
	return handoff.For(s.Process, r.state.Store, r.state.Keys)
}

// Run runs the agent's script on this process's streams. A command that the hook has not seen gets
// no openings, and one that it judged as unconfined takes this process's place. After an error nothing has run.
func (s Shell) Run(ctx context.Context, script string) (sandbox.Result, error) {
	r, l := newRun(s.Options, event{}), readLaunch(s.Agent, script)
	p, err := r.load(ctx)
	if err != nil {
		return sandbox.Result{}, err
	}
	defer r.state.Close()
	desk := s.deskOf(r)
	ticket, err := desk.TakeTicket(ctx, l.key)
	if err != nil {
		return sandbox.Result{}, err
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(triggers, name)
	})
	if ticket.Open.Unconfined {
		r.state.Close()
		return sandbox.Result{}, become(l.shell, script, env)
	}
	c := sandbox.Command{Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if c.Walls, err = s.wallsFor(ctx, r, p, desk, ticket); err != nil {
		return sandbox.Result{}, err
	}
	if ticket.Session != "" {
		open(ctx, &c, ticket.Open)
		c.Ask = func(request sandbox.Request) bool {
			allowed, _ := r.session.CheckRequest(ctx, request.URL.String(), request.Sends) // a failure refuses
			return allowed
		}
	}
	result, err := l.run(ctx, c)
	if told := r.tellRefusals(ctx, ticket.Line, result); told != "" {
		fmt.Fprintln(os.Stderr, told)
	}
	return result, err
}

func become(shell, script string, env []string) error {
	program, err := exec.LookPath(shell)
	if err != nil {
		return err
	}
	return syscall.Exec(program, []string{shell, "-c", script}, env)
}

// wallsFor opens the command's session. With no ticket that is the agent's latest, whose workspace was
// fixed at its start, since the current folder is the model's choice.
func (s Shell) wallsFor(
	ctx context.Context, r *run, p *policy.Policy, desk *handoff.Desk, ticket handoff.Ticket,
) (w sandbox.Walls, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return w, err
	}
	session := ticket.Session
	if session == "" {
		latest, _, err := desk.Claim(ctx, "", nil)
		if err != nil {
			return w, err
		}
		session = strings.TrimPrefix(latest, s.Agent+":")
	}
	r.event.body = jsonv.ObjectOf("session_id", session, "parent_agent_id", ticket.Parent, "cwd", dir)
	if session == "" {
		r.workspace = Workspace(dir)
	} else if err := r.open(ctx, p); err != nil {
		return w, err
	}
	if w, err = s.Walls(p, r.workspace, s.Agent+":"+cmp.Or(ticket.Parent, session, dir)); err != nil {
		return w, err
	}
	if w.Workspace = r.workspace; r.workspace != "" {
		w.ReadOnly = append(w.ReadOnly, filepath.Join(r.workspace, repositoryFile))
	}
	if own := r.tightening; own != nil {
		w.Protected, w.Credentials = slices.Concat(w.Protected, own.Protected), slices.Concat(w.Credentials, own.Credentials)
		for _, file := range own.Files() {
			w.ReadOnly = append(w.ReadOnly, joined(r.workspace, file))
		}
	}
	w.Hidden = append(w.Hidden, r.state.Paths...)
	return w, nil
}

// run passes on the folder that the command ends in. The command writes it to its own /tmp,
// since it must not choose what lies in the machine's.
func (l launch) run(ctx context.Context, c sandbox.Command) (sandbox.Result, error) {
	if l.folderFile == "" {
		c.Args = []string{l.shell, "-c", l.script}
		return sandbox.Run(ctx, c)
	}
	name := ".folder-" + rand.Text()
	c.Args = []string{l.shell, "-c", l.script + FolderStep + "/tmp/" + name}
	result, err := sandbox.Run(ctx, c)
	if folder := c.TakeTemp(name); len(folder) > 0 {
		_ = os.WriteFile(l.folderFile, folder, 0o600) // without it, the next command starts where this one did
	}
	return result, err
}

// tellRefusals records what the walls refused, so that a retry asks the person. It returns the words for the model.
func (r *run) tellRefusals(ctx context.Context, line string, result sandbox.Result) string {
	var refusals []saidwho.Refusal
	for _, refusal := range result.Notable() {
		refusals = append(refusals, saidwho.Refusal{Kind: string(refusal.Kind), Target: refusal.Target})
	}
	if len(refusals) == 0 {
		return ""
	}
	if line != "" {
		if told, _ := r.session.Refused(ctx, line, refusals); told != "" { // after a failure the retry does not ask
			return told
		}
	}
	return "[saidwho] " + result.Explain()
}
