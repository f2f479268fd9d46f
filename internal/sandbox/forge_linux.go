package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"saidwho/internal/sandbox/helper"
)

// login returns the Authorization header for an opening, or "".
func (w *webGate) login(o *opening, u *url.URL) string {
	if o.Authorization != "" || !isGit(o.Purpose) {
		return o.Authorization
	}
	once, _ := w.logins.LoadOrStore(o, sync.OnceValue(func() string {
		remote := url.URL{Scheme: u.Scheme, User: o.user, Host: u.Host, Path: o.path}
		return w.gitLogin(remote.String())
	}))
	return once.(func() string)()
}

// loginPatience is how long a credential helper may take. It has nobody to ask.
const loginPatience = 30 * time.Second

// gitLogin asks git, outside the walls, what it would have sent.
func (g *gate) gitLogin(remote string) string {
	ctx, cancel := context.WithTimeout(g.lasts, loginPatience)
	defer cancel()
	headers, _ := g.outside(ctx, `git config --get-urlmatch http.extraheader "$1"`, remote).Output() // mostly none
	if name, value, _ := strings.Cut(string(headers), ":"); strings.EqualFold(name, "Authorization") {
		return strings.TrimSpace(value)
	}
	fill := g.outside(ctx, "git credential fill")
	fill.Stdin = strings.NewReader("url=" + remote + "\n\n")
	answer, err := fill.Output()
	if fields := environment(strings.Split(string(answer), "\n")); err == nil {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(fields.get("username")+":"+fields.get("password")))
	}
	return ""
}

// outside prepares a shell line to run with the user's credentials, and none of the project's programs.
func (g *gate) outside(ctx context.Context, line string, args ...string) *exec.Cmd {
	env := slices.Clone(g.environment())
	writable := slices.Concat([]string{g.plan.Workspace}, g.plan.Worktrees, g.plan.Write)
	programs := slices.DeleteFunc(filepath.SplitList(env.get("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || helper.WithinAny(writable, dir) || helper.WithinAny(writable, resolve(dir))
	})
	env.set("PATH", cmp.Or(strings.Join(programs, ":"), "/usr/bin:/bin"))
	env.set("GIT_TERMINAL_PROMPT", "0")
	if isFolder(g.plan.GitFolder) {
		env.set("GIT_DIR", g.plan.GitFolder)
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", "exec " + line, "sh"}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = "/", env, time.Second
	return cmd
}

// serveSSH runs the real ssh for git. Of what the command asks for, only the service is passed on.
func (g *gate) serveSSH(conn net.Conn) {
	reader := bufio.NewReader(conn)
	line, err := reader.ReadSlice('\n')
	var request helper.SSHRequest
	if err != nil || json.Unmarshal(line, &request) != nil || len(request.Args) < 2 {
		return
	}
	_, name := cutUser(request.Args[len(request.Args)-2])
	service, quoted, _ := strings.Cut(request.Args[len(request.Args)-1], " ")
	repository := strings.Trim(quoted, "'")
	i := slices.IndexFunc(g.openings, func(o *opening) bool {
		return o.scheme == "ssh" && isGit(o.Purpose) && o.name == strings.ToLower(name) && o.serves(service, repository)
	})
	if i < 0 {
		g.refused.add(RefusedConnect, name+":"+repository)
		return
	}
	g.runSSH(g.openings[i], service, request.Protocol, reader, conn)
}

func (g *gate) runSSH(o *opening, service, protocol string, from io.Reader, to io.Writer) {
	ctx, cancel := context.WithCancel(g.lasts)
	defer cancel()
	ssh := g.sshCommand(ctx, o, service, protocol == "version=2")
	if g.Stderr != nil {
		ssh.Stderr = g.Stderr
	}
	input, inputErr := ssh.StdinPipe()
	output, outputErr := ssh.StdoutPipe()
	if inputErr != nil || outputErr != nil || ssh.Start() != nil {
		return
	}
	go func() {
		defer input.Close()
		said, refusal := from, ""
		if service == pushService {
			said, refusal = g.admitPush(o, from)
		}
		if refusal == "" {
			_, _ = io.Copy(input, said) // git notices a short exchange
		} else if ctx.Err() == nil { // or ssh failed, and has said why
			g.refused.add(RefusedPush, refusal)
		}
	}()
	answer := io.Reader(output)
	if service == fetchService {
		answer = g.notingTips(o, output)
	}
	if _, err := io.Copy(to, answer); err != nil {
		cancel()
	}
	_ = ssh.Wait()
}

func (g *gate) sshCommand(ctx context.Context, o *opening, service string, version2 bool) *exec.Cmd {
	configured, _ := g.outside(ctx, "git config core.sshCommand").Output() // mostly none
	program := cmp.Or(g.environment().get("GIT_SSH_COMMAND"), strings.TrimSpace(string(configured)), "ssh")
	args := []string{"-o", "BatchMode=yes", "-o", "ForwardAgent=no", "-o", "SendEnv=GIT_PROTOCOL"}
	if o.port != "" {
		args = append(args, "-p", o.port)
	}
	if o.user.Username() != "" {
		args = append(args, "-l", o.user.Username())
	}
	repository := o.path
	if strings.HasPrefix(repository, "/~") {
		repository = repository[1:]
	}
	remote := service + " '" + strings.ReplaceAll(repository, "'", `'\''`) + "'"
	cmd := g.outside(ctx, "env "+program+` "$@"`, append(args, "--", o.name, remote)...)
	if version2 {
		cmd.Env = append(cmd.Env, "GIT_PROTOCOL=version=2")
	}
	return cmd
}
