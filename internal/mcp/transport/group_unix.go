//go:build unix

package transport

import (
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// processGroup is a server and whatever it starts.
type processGroup struct {
	mu       sync.Mutex
	server   *exec.Cmd
	id       int // zero once killed
	watchdog *exec.Cmd
	lifeline io.Closer
}

// startInGroup starts cmd in a new group, led by a shell that kills the group when its input
// ends. So nothing is left even if the gateway is killed outright. A system without a shell, such
// as a bare container, does without.
func startInGroup(cmd *exec.Cmd) (*processGroup, error) {
	g := &processGroup{server: cmd, watchdog: exec.Command("/bin/sh", "-c", "trap '' TERM; read _; kill -s KILL 0")}
	g.watchdog.SysProcAttr, g.watchdog.Env = &syscall.SysProcAttr{Setpgid: true}, []string{}
	var err error
	if g.lifeline, err = g.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if g.watchdog.Start() == nil {
		g.id = g.watchdog.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	if g.id == 0 {
		g.id = cmd.Process.Pid
	}
	return g, nil
}

func (g *processGroup) terminate() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.id != 0 {
		_ = syscall.Kill(-g.id, syscall.SIGTERM) // it may be gone already
	}
}

func (g *processGroup) kill() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.id == 0 {
		return
	}
	_ = syscall.Kill(-g.id, syscall.SIGKILL)
	if g.server.Process != nil {
		_ = g.server.Process.Kill() // in case it left the group
	}
	g.id = 0
	g.lifeline.Close()
	_ = g.watchdog.Wait()
}
