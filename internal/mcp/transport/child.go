package transport

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"saidwho/internal/mcp/protocol"
)

// patience is how long a child gets for each step of being stopped.
const patience = 700 * time.Millisecond

// child is a server that runs as our child process and speaks on its standard streams.
type child struct {
	link    *link
	group   *processGroup
	stdin   io.Closer
	writer  *bufio.Writer
	writing Gate
	exited  chan struct{}
}

// startChild starts the server and makes it the carrier of l.
func startChild(l *link) error {
	cmd := exec.Command(l.Command[0], l.Command[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = l.Dir, l.Stderr, patience
	// Our own settings hold the key that approvals and pins rest on.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "SAIDWHO_") })
	for name, value := range l.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	// Not StdoutPipe: Wait would close it with the last answer still unread.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childOut.Close()
	cmd.Stdout = childOut
	group, err := startInGroup(cmd)
	if err != nil {
		stdout.Close()
		return l.errorf("cannot start: %w", err)
	}
	c := &child{l, group, stdin, bufio.NewWriterSize(stdin, protocol.BufferSize), NewGate(), make(chan struct{})}
	l.carrier = c
	go c.supervise(cmd, stdout)
	return nil
}

func (c *child) supervise(cmd *exec.Cmd, stdout *os.File) {
	drained := make(chan struct{})
	go func() {
		protocol.ReadMessages(stdout, func(line string, tooLong error) {
			if tooLong != nil {
				c.link.unreadable(line, tooLong, nil)
			} else {
				c.link.receive(line, nil)
				runtime.Gosched() // an answer goes on to the client before we look for more
			}
		})
		close(drained)
		c.close() // a server that has closed its output is of no more use
	}()
	_ = cmd.Wait() // ProcessState has the outcome
	c.group.kill()
	close(c.exited)
	waitFor(drained, 5*patience)
	stdout.Close()
	c.link.end(c.link.errorf("has stopped (%v)", cmd.ProcessState))
}

func (c *child) send(ctx context.Context, m message, _ *pending) error {
	if err := c.writing.Enter(ctx); err != nil {
		return err
	}
	defer c.writing.Leave()
	if len(m.JSON) > protocol.BufferSize/2 {
		yieldTurn(ctx) // this write may block
	}
	defer yieldTurn(ctx)
	// Half a message cannot be taken back, so a server that stops reading is lost.
	stuck := time.AfterFunc(c.link.Timeout, func() {
		c.link.end(c.link.errorf("read no input for %v", c.link.Timeout))
		c.close()
	})
	defer stuck.Stop()
	if protocol.WriteLine(c.writer, m) != nil {
		c.close()
		<-c.link.life.Done()
		return context.Cause(c.link.life)
	}
	return nil
}

// close stops the server as the protocol asks: end of input, then a signal, then force.
func (c *child) close() {
	c.stdin.Close()
	if waitFor(c.exited, patience) {
		return
	}
	c.group.terminate()
	if !waitFor(c.exited, patience) {
		c.group.kill()
		<-c.exited
	}
}
