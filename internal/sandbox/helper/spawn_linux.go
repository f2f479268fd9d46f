package helper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// cannotRun is a program that is missing or not executable, with the status that a shell would give.
type cannotRun struct {
	error
	status int
}

// spawn starts the command from a thread that has first given up all that the command must not have.
func (w *walls) spawn() error {
	w.numberProcesses()
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil { // closes /proc/1 to the command
		return err
	}
	supervisor, err := newSupervisor(w)
	if err != nil {
		return err
	}
	err = onOwnThread(func() error {
		err := errors.Join(w.view.mounts.enter(), w.network.namespace.enter(), unix.Unshare(unix.CLONE_NEWIPC))
		if err != nil {
			return lacking(Namespaces, "entering the walls", err)
		}
		if err := unix.Chdir(w.Dir); err != nil {
			return fmt.Errorf("%s: %w", w.Dir, err)
		}
		if supervisor.listener, err = restrictThread(); err != nil {
			return err
		}
		return w.execute()
	})
	if err != nil {
		return err
	}
	go supervisor.serve()
	return closeStreams()
}

// numberProcesses continues from the machine's own count, so that the commands of a session do not
// all have a process 2, and a number in a pid file means one process.
func (w *walls) numberProcesses() {
	_ = os.WriteFile("/proc/sys/kernel/ns_last_pid", []byte(strconv.Itoa(w.FirstPID)), 0) // not in every kernel
}

func (w *walls) execute() (err error) {
	args := asStrings(w.Args)
	attributes := &syscall.ProcAttr{
		Env: asStrings(w.Env), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setsid: true},
	}
	for fd := range 3 {
		if _, err := unix.IoctlGetTermios(fd, unix.TCGETS); err == nil {
			attributes.Sys.Setctty, attributes.Sys.Ctty = true, fd
		}
	}
	program, err := w.lookPath(args[0], func(string) bool { return true })
	if err == nil {
		w.command, err = syscall.ForkExec(program, args, attributes)
	}
	if errors.Is(err, unix.ENOEXEC) { // a script with no #! line
		w.command, err = syscall.ForkExec("/bin/sh", append([]string{"sh", program}, args[1:]...), attributes)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.ENOENT) || errors.Is(err, exec.ErrNotFound):
		return cannotRun{fmt.Errorf("%s: command not found", args[0]), 127}
	}
	return cannotRun{fmt.Errorf("%s: %w", args[0], err), 126}
}

// lookPath searches those folders of the command's PATH that pass a test.
func (p *Plan) lookPath(name string, usable func(dir string) bool) (string, error) {
	if strings.Contains(name, "/") {
		return name, nil
	}
	search := "/usr/local/bin:/usr/bin:/bin"
	for _, variable := range p.Env {
		if value, ok := strings.CutPrefix(string(variable), "PATH="); ok {
			search = value
		}
	}
	for _, dir := range filepath.SplitList(search) {
		program := filepath.Join(dir, name)
		if info, err := os.Stat(program); err == nil && !info.IsDir() && info.Mode()&0o111 != 0 && usable(dir) {
			return program, nil
		}
	}
	return "", exec.ErrNotFound
}

// closeStreams lets a reader of the command's output see its end, however long the helper stays.
func closeStreams() error {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(null)
	return errors.Join(unix.Dup3(null, 0, 0), unix.Dup3(null, 1, 0), unix.Dup3(null, 2, 0))
}

func asStrings(list [][]byte) (texts []string) {
	for _, text := range list {
		texts = append(texts, string(text))
	}
	return texts
}
