package helper

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// The helper's files, after the command's three.
const (
	channelFD = 3
	planFD    = 4
)

// Any program that links the sandbox can be its own helper, tests included.
func init() { //nolint:gochecknoinits // two comparisons
	if len(os.Args) == 1 && os.Args[0] == Name && os.Getpid() == 1 {
		os.Exit(run())
	} else if len(os.Args) > 1 && os.Args[0] == SSHProgram {
		os.Exit(runSSH())
	}
}

// walls is the helper's state.
type walls struct {
	*Plan
	channel *Channel
	session *session
	view    *view
	rules   *rules
	git     *gitWrites
	network *network

	// writing is held from the check of a write until it is done.
	writing sync.Mutex
	command int // its process id
	// ended is set once the command has exited, and stopping once it has been told to.
	ended, stopping atomic.Bool
}

// A lack is an error that comes from what the machine allows.
type lack struct {
	error
	feature Feature
}

func lacking(feature Feature, doing string, err error) error {
	if err == nil {
		return nil
	}
	return lack{fmt.Errorf("%s: %w", doing, err), feature}
}

func run() int {
	channel, err := channelOf(channelFD)
	if err != nil {
		return 1
	}
	w := &walls{channel: channel}
	if err := w.start(); err != nil {
		message := Message{Failure: err.Error()}
		if missing, ok := errors.AsType[lack](err); ok {
			message.Missing = missing.feature
		} else if unrunnable, ok := errors.AsType[cannotRun](err); ok {
			fmt.Fprintln(os.Stderr, "saidwho:", err)
			message = Message{Ended: true, Status: unrunnable.status}
		}
		w.send(message)
		return 1
	}
	go w.obey()
	w.reap()
	w.tidy(true)
	w.session.leave()
	return 0
}

func (w *walls) start() error {
	// Files that our caller left open by accident must not reach the command.
	if err := unix.CloseRange(channelFD, ^uint(0), unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return lacking(Kernel, "closing files", err)
	}
	if err := mountOwnProc(); err != nil {
		return err
	}
	var err error
	if w.network, err = newNetwork(w); err != nil {
		return err
	}
	plan := os.NewFile(planFD, "plan")
	defer plan.Close()
	if err := json.NewDecoder(plan).Decode(&w.Plan); err != nil {
		return err
	}
	if w.session, err = joinSession(w); err != nil {
		return err
	}
	w.rules = newRules(w.Plan)
	w.git = newGitWrites(w)
	if w.view, err = newView(w); err != nil {
		return err
	}
	if err := w.session.listen(); err != nil {
		return err
	}
	return w.spawn()
}

// obey passes on signals, and ends everything if our caller dies before the command has ended.
func (w *walls) obey() {
	for {
		message, _, err := w.channel.Receive()
		if err != nil {
			break
		}
		signal := unix.Signal(message.Signal)
		if signal != unix.SIGUSR1 && signal != unix.SIGUSR2 {
			w.stopping.Store(true)
			_ = unix.Kill(-w.command, signal) // it may have just ended
		} else {
			_ = unix.Kill(w.command, signal)
		}
	}
	if !w.ended.Load() {
		killAll()
	}
}

// killAll kills every process inside the walls, after which reap returns.
func killAll() { _ = unix.Kill(-1, unix.SIGKILL) }

// reap returns when no process is left.
func (w *walls) reap() {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if errors.Is(err, unix.ECHILD) {
			return
		} else if pid == w.command {
			w.finish(status)
		}
	}
}

func (w *walls) finish(status unix.WaitStatus) {
	if w.stopping.Load() { // a time-out or Ctrl-C is for background jobs too
		killAll()
	}
	w.tidy(isAlone())
	w.network.reportClosedPorts()
	w.ended.Store(true)
	message := Message{Ended: true, Status: status.ExitStatus()}
	if status.Signaled() {
		message.Signal = int(status.Signal())
	}
	w.send(message)
}

// isAlone reports that no process is left, and reaps those that have ended.
func isAlone() bool {
	for {
		if pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); pid <= 0 {
			return errors.Is(err, unix.ECHILD)
		}
	}
}

// tidy settles what was allowed only for the moment.
func (w *walls) tidy(alone bool) {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.git.finish(); alone {
		w.git.history.end()
		w.view.layers.release()
	}
	for _, file := range append(w.rules.removeDrafts(), w.view.removeUnseenDrafts()...) {
		w.report(Discarded, file)
	}
	w.rules.closeProtected()
	w.network.closeUnusedPorts()
}

// send drops a message once our caller has gone.
func (w *walls) send(m Message) { _ = w.channel.Send(m, nil) }

func (w *walls) report(kind Kind, target string) { w.send(Message{Refused: kind, Target: target}) }
