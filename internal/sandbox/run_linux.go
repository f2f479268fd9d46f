package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"saidwho/internal/sandbox/helper"
)

// Run runs a command inside the walls and waits for it, passing on the signals that this process gets.
// What the command leaves running stays confined, and loses the Hosts. If ctx ends or this process
// dies first, all of it is killed. An error means that the command did not start, or was killed so.
func Run(ctx context.Context, c Command) (Result, error) {
	if len(c.Args) == 0 || c.State == "" {
		return Result{}, errors.New("a confined command needs a program and a state folder")
	}
	streams, err := openStreams(c)
	if err != nil {
		return Result{}, err
	}
	defer streams.close()
	walls, err := startHelper(streams.files)
	if err != nil {
		return Result{}, err
	}
	defer walls.close()
	streams.release()

	var refused refusals
	gate, err := newGate(&c, &refused)
	if err != nil {
		return Result{}, err
	}
	defer gate.close()
	plan, err := newPlan(&c, gate)
	if err != nil {
		return Result{}, err
	}
	plan.FirstPID = walls.process.Pid
	defer forwardSignals(walls.channel, streams)()
	defer context.AfterFunc(ctx, func() { _ = walls.process.Kill() })()
	// A helper that cannot take its plan has sent the reason, or will be missed below.
	_ = json.NewEncoder(walls.plan).Encode(plan)
	result, err := walls.wait(gate, &refused)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	result.Refusals = refused.all()
	return result, err
}

func (h *helperProcess) wait(gate *gate, refused *refusals) (Result, error) {
	for {
		message, file, err := h.channel.Receive()
		switch {
		case err != nil:
			return Result{}, errors.New("the sandbox's helper was killed, and the command with it")
		case file != nil:
			go gate.serve(file, message.Destination)
		case message.Refused != "":
			refused.add(message.Refused, message.Target)
		case message.Failure != "":
			return Result{}, unavailable(errors.New(message.Failure), message.Missing)
		case message.Ended && message.Signal != 0:
			return Result{Status: 128 + message.Signal, Signal: syscall.Signal(message.Signal)}, nil
		case message.Ended:
			return Result{Status: message.Status}, nil
		}
	}
}

// forwardSignals lasts until stop is called. The command has a session of its own, so that it
// cannot signal ours, and so it gets nothing from our terminal either.
func forwardSignals(channel *helper.Channel, streams *streams) (stop func()) {
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	if streams.terminal != nil {
		signal.Notify(signals, unix.SIGWINCH)
	}
	go func() {
		for s := range signals {
			if s == unix.SIGWINCH {
				streams.resize()
			} else {
				_ = channel.Send(helper.Message{Signal: int(s.(syscall.Signal))}, nil) // wait notices a lost helper
			}
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// Raise ends this process by the signal that ended the command, so that a shell's loop stops
// at Ctrl-C. It returns if there was none, or if Go would answer it with a stack trace.
func (r Result) Raise() {
	switch r.Signal {
	case unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGKILL:
		_ = unix.Kill(os.Getpid(), r.Signal)
		time.Sleep(100 * time.Millisecond) // another thread may take it
	}
}

// EndSession kills what the session's commands left running, and removes its temporary folder.
func EndSession(w Walls) error {
	if err := helper.EndSession(w.sessionFolder()); err != nil {
		return fmt.Errorf("ending the session's commands: %w", err)
	}
	return nil
}

// TakeTemp removes a small file that a command left at the top of its /tmp, and returns what it held.
func (w Walls) TakeTemp(name string) []byte {
	path := w.sessionFolder() + "/tmp/" + name
	defer os.Remove(path)
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data := make([]byte, unix.PathMax)
	n, _ := file.Read(data) // after a failure it is empty
	return data[:n]
}
