package sandbox_test

import (
	"context"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"saidwho/internal/policy"
	"saidwho/internal/sandbox"
)

// A rig is a scratch home folder with a project in it. Every server that it starts is on loopback.
type rig struct {
	*testing.T
	base, home, project string
	sandbox.Command
}

func newRig(t *testing.T) *rig {
	coding, err := policy.Open("pack:coding")
	must(t, err)
	base, err := os.MkdirTemp("", "walls") // short, for the sake of sockets
	must(t, err)
	r := &rig{T: t, base: base, home: base + "/home", project: base + "/home/app"}
	must(t, os.MkdirAll(r.project, 0o755))
	r.Dir = r.project
	r.Env = []string{"HOME=" + r.home, "PATH=" + os.Getenv("PATH"), "BASE=" + base, "GIT_CONFIG_NOSYSTEM=1"}
	r.Walls = sandbox.Walls{
		Session: "one", State: r.home + "/.local/state/saidwho", Workspace: r.project,
		Protected: coding.Protected, Credentials: coding.Credentials,
	}
	r.write("../.gitconfig", "[user]\nname = Ana\nemail = ana@example.com\n[init]\ndefaultBranch = main\n")
	t.Cleanup(func() {
		must(t, sandbox.EndSession(r.Walls))
		_ = exec.Command("chmod", "-R", "u+rwx", base).Run()
		r.eventually("the scratch folder to go", func() bool { return os.RemoveAll(base) == nil })
	})
	probe := r.Command
	probe.Args = []string{"true"}
	_, err = sandbox.Run(t.Context(), probe)
	if _, ok := errors.AsType[*sandbox.UnavailableError](err); ok && os.Getenv("SAIDWHO_TEST_WALLS") == "" {
		t.Skip(err)
	}
	must(t, err)
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.project, name)
}

func (r *rig) write(name, text string) {
	r.Helper()
	must(r.T, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	must(r.T, os.WriteFile(r.path(name), []byte(text), 0o755))
}

func (r *rig) read(name string) string {
	text, _ := os.ReadFile(r.path(name))
	return string(text)
}

// outside runs a script without walls, as the person would.
func (r *rig) outside(script string) string {
	r.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = r.project, r.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

type outcome struct {
	sandbox.Result
	output string
}

func (o outcome) refused(kind sandbox.Kind, part string) bool {
	return slices.ContainsFunc(o.Refusals, func(r sandbox.Refusal) bool {
		return r.Kind == kind && strings.Contains(r.Target, part)
	})
}

func (r *rig) runIn(ctx context.Context, script string) (outcome, error) {
	output, err := os.CreateTemp(r.base, "output")
	must(r.T, err)
	defer os.Remove(output.Name())
	defer output.Close()
	c := r.Command
	c.Args, c.Stdout, c.Stderr = []string{"bash", "-ec", script}, output, output
	result, err := sandbox.Run(ctx, c)
	return outcome{result, r.read(output.Name())}, err
}

func (r *rig) run(script string) outcome {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	o, err := r.runIn(ctx, script)
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, o.output)
	}
	return o
}

// works runs honest work, which must succeed with nothing said about the walls.
func (r *rig) works(script string) string {
	r.Helper()
	o := r.run(script)
	if o.Status != 0 || o.Explain() != "" {
		r.Fatalf("%s\nstatus %d\n%s\n%s", script, o.Status, o.output, o.Explain())
	}
	return o.output
}

func (r *rig) prints(script, want string) {
	r.Helper()
	if got := strings.TrimSpace(r.works(script)); got != want {
		r.Errorf("%s\ngot  %q\nwant %q", script, got, want)
	}
}

func (r *rig) fails(script string) outcome {
	r.Helper()
	o := r.run(script)
	if o.Status == 0 {
		r.Errorf("this succeeded: %s\n%s", script, o.output)
	}
	return o
}

func (r *rig) isRefused(script string, kind sandbox.Kind, part string) {
	r.Helper()
	if o := r.run(script); !o.refused(kind, part) {
		r.Errorf("%s\nno %s refusal of %s in %v\n%s", script, kind, part, o.Refusals, o.output)
	}
}

// snapshot describes all below the paths, but for saidwho's state.
func (r *rig) snapshot(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		_ = filepath.WalkDir(r.path(name), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == r.State {
				return fs.SkipDir
			}
			info, _ := entry.Info()
			link, _ := os.Readlink(path)
			all.WriteString(path + " " + info.Mode().String() + " " + link + "\n")
			if info.Mode().IsRegular() {
				all.WriteString(r.read(path))
			}
			return nil
		})
	}
	return all.String()
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(10 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited in vain for %s", what)
		}
	}
}

// listener counts the connections that it gets, and greets each.
func (r *rig) listener(network, address string) (at string, count *atomic.Int32) {
	l, err := net.Listen(network, address)
	must(r.T, err)
	r.Cleanup(func() { l.Close() })
	count = new(atomic.Int32)
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			count.Add(1)
			_, _ = conn.Write([]byte("hello\n"))
			conn.Close()
		}
	}()
	return l.Addr().String(), count
}

// https starts a server that the person's tools trust.
func (r *rig) https(handler http.Handler) string {
	server := httptest.NewTLSServer(handler)
	r.Cleanup(server.Close)
	r.write(r.base+"/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	r.Env = append(r.Env, "GIT_SSL_CAINFO="+r.base+"/ca.pem")
	return server.URL
}

func (r *rig) freePort() string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(r.T, err)
	defer l.Close()
	return portOf(l.Addr().String())
}

func portOf(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }

func (r *rig) needs(programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("SAIDWHO_TEST_WALLS") == "" {
			r.Skip(err)
		}
	}
}
