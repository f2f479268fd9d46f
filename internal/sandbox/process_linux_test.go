package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"saidwho/internal/cli"
	"saidwho/internal/sandbox"
)

// TestMain lets a test start this program as saidwho, or as an MCP server.
func TestMain(m *testing.M) {
	if os.Args[0] == "saidwho" {
		os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	if os.Args[len(os.Args)-1] != notesServer {
		if signal.Ignored(unix.SIGINT) { // as in a shell's background job. With a handler here, our children get it again.
			signal.Notify(make(chan os.Signal, 1), unix.SIGINT)
		}
		m.Run()
	} else if err := serveNotes(); err != nil {
		panic(err)
	}
}

func (r *rig) saidwho(args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(r.T, err)
	return &exec.Cmd{Path: self, Args: append([]string{"saidwho", "run", "--session", r.Session}, args...), Dir: r.project, Env: r.Env}
}

// sleepers returns the processes that run this rig's sleep.
func (r *rig) sleepers() (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); string(line) == r.base+"\x00600\x00" {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

const twoSleepers = `setsid bash -c 'trap "" INT TERM; exec -a $BASE sleep 600' & exec -a $BASE sleep 600`

func TestStreamsAndStatusPassThrough(t *testing.T) {
	r := newRig(t)
	cmd := r.saidwho("--", "sh", "-c", `cat; echo "$1"; echo err >&2; exit 7`, "sh", "\xff -x")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader("in "), &stderr
	stdout, _ := cmd.Output()
	if got := fmt.Sprint(string(stdout), &stderr, cmd.ProcessState.ExitCode()); got != "in \xff -x\nerr\n 7" {
		t.Errorf("got %q", got)
	}
	missing := r.saidwho("no-such-program")
	if output, _ := missing.CombinedOutput(); missing.ProcessState.ExitCode() != 127 {
		t.Errorf("%v: %s", missing.ProcessState, output)
	}
}

func TestNoProcessOutlivesAStop(t *testing.T) {
	r := newRig(t)
	for _, signal := range []syscall.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGKILL, 0} {
		cmd := r.saidwho("bash", "-c", twoSleepers)
		must(t, cmd.Start())
		r.eventually("two processes", func() bool { return len(r.sleepers()) == 2 })
		if signal != 0 {
			must(t, cmd.Process.Signal(signal))
		} else { // the helper is the parent of the first
			for _, pid := range r.sleepers() {
				fields := strings.Fields(r.read(fmt.Sprintf("/proc/%d/stat", pid)))
				if len(fields) > 3 && strings.HasPrefix(r.read("/proc/"+fields[3]+"/cmdline"), "saidwho-walls") {
					helper, _ := strconv.Atoi(fields[3])
					_ = unix.Kill(helper, unix.SIGKILL)
				}
			}
		}
		_ = cmd.Wait()
		status := cmd.ProcessState.Sys().(syscall.WaitStatus)
		if signal != 0 && status.Signal() != signal || signal == 0 && status.ExitStatus() != 2 {
			t.Errorf("after signal %d: %v", signal, cmd.ProcessState)
		}
		r.eventually("no process", func() bool { return len(r.sleepers()) == 0 })
	}
}

func TestATimeOutAndTheEndOfASessionKillEverything(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := r.runIn(ctx, twoSleepers); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	r.eventually("no process", func() bool { return len(r.sleepers()) == 0 })
	r.works("(" + twoSleepers + ") &")
	r.eventually("two processes", func() bool { return len(r.sleepers()) == 2 })
	must(t, sandbox.EndSession(r.Walls))
	r.eventually("no process", func() bool { return len(r.sleepers()) == 0 })
}

func TestProcessesOutsideCannotBeSeenOrSignalled(t *testing.T) {
	r := newRig(t)
	other := exec.CommandContext(t.Context(), "sleep", "600")
	other.Args[0] = r.base
	must(t, other.Start())
	r.fails(fmt.Sprintf("kill %d", other.Process.Pid))
	r.fails(`grep -aP "$BASE\x00600" /proc/[0-9]*/cmdline`)
	r.fails("cat /proc/1/environ || ls /proc/1/fd/3/ /proc/1/root/")
	if o := r.run("kill 0"); o.Signal != unix.SIGTERM || len(r.sleepers()) != 1 {
		t.Errorf("%+v, and %d processes outside", o, len(r.sleepers()))
	}
}

func TestTheCommandGetsATerminalOfItsOwn(t *testing.T) {
	r := newRig(t)
	r.needs("python3")
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer keyboard.Close()
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	name := fmt.Sprint("/dev/pts/", number)
	terminal, err := os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)

	cmd := r.saidwho("bash", "-c", `test -t 0 -a -t 1 || exit; touch asking; read line; echo "got $line" > /dev/tty
		python3 -c 'import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b"x")' 2>/dev/null && echo typed
		test -e `+name+` && echo visible; exec -a $BASE sleep 600`)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, cmd.Start())
	terminal.Close()
	r.eventually("the question", func() bool { return r.snapshot("asking") != "" })
	fmt.Fprint(keyboard, "hello\r")
	r.eventually("the sleep", func() bool { return len(r.sleepers()) == 1 })
	fmt.Fprint(keyboard, "\x03")
	screen, _ := io.ReadAll(keyboard)
	_ = cmd.Wait()
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != unix.SIGINT || string(screen) != "hello\r\ngot hello\r\n^C" {
		t.Errorf("%v: %q", cmd.ProcessState, screen)
	}
}

func TestWithoutWallsNothingRuns(t *testing.T) {
	r := newRig(t)
	r.needs("unshare")
	inner := r.saidwho()
	cmd := exec.Command("unshare", "--map-root-user", "bash", "-c",
		`echo 0 > /proc/sys/user/max_user_namespaces; exec -a saidwho "$0" run touch ran`, inner.Path)
	cmd.Dir, cmd.Env = inner.Dir, inner.Env
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), "sysctl user.max_user_namespaces") || r.snapshot("ran") != "" {
		t.Errorf("%v: %s", cmd.ProcessState, output)
	}
}

func TestRunOpensWhatThePolicyKnows(t *testing.T) {
	r := newRig(t)
	r.needs("curl")
	web := r.https(saysOK())
	database, _ := r.listener("tcp", "127.0.0.1:0")
	r.write("policy.yaml", fmt.Sprintf("version: 1\nextends: [pack:coding]\nknown:\n  url: [%q, %q]\n  path: [~/notes]\n", web+"/docs", database))
	output, _ := r.saidwho("--policy", "policy.yaml", "--", "bash", "-c", `cat < /dev/tcp/localhost/`+portOf(database)+`
		mkdir ~/notes; curl -fs `+web+`/docs; curl -fsd x `+web+`/docs; { echo x > policy.yaml; } 2>/dev/null`).CombinedOutput()
	want := "hello\noksaidwho: the sandbox refused sending data to " + web + "/docs\nthe sandbox refused changing the protected path "
	if !strings.HasPrefix(string(output), want) || r.snapshot("../notes") == "" {
		t.Errorf("got %s", output)
	}
}
