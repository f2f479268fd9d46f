package helper

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// A session is a folder through which its commands' helpers find each other:
//
//	tmp/      their /tmp
//	shown/    a mark for each entry of the machine's /tmp that they see
//	helpers/  a socket for each helper
//	ports/    a locked file for each port that one of them serves
//	sockets/  a mark for each Unix socket that one of them made in the workspace
type session struct {
	folder string
	own    string // our socket's name
}

func (s *session) temp() string { return s.folder + "/tmp" }

func joinSession(w *walls) (*session, error) {
	s := &session{folder: w.Session, own: rand.Text()}
	if !exists(s.temp()) {
		removeOldSessions(filepath.Dir(s.folder))
		removeOldLayers(filepath.Dir(w.Project))
		for _, name := range []string{"shown", "helpers", "ports", "sockets", "tmp"} {
			if err := os.MkdirAll(s.folder+"/"+name, 0o700); err != nil {
				return nil, err
			}
		}
	}
	return s, os.MkdirAll(w.Project, 0o700)
}

// listen lets the session's later commands signal our processes.
func (s *session) listen() error {
	return s.inHelpers(func(dir string) error {
		listener, err := net.ListenUnix("unixpacket", &net.UnixAddr{Name: dir + "/" + s.own})
		if err != nil {
			return err
		}
		go func() {
			for conn, err := listener.AcceptUnix(); err == nil; conn, err = listener.AcceptUnix() {
				answerHelper(&Channel{conn})
			}
		}()
		return nil
	})
}

// leave is for a helper that ends in good order. The socket of one that was killed goes when it is next tried.
func (s *session) leave() { _ = os.Remove(s.folder + "/helpers/" + s.own) }

// inHelpers gives a short path to the sockets' folder, as a socket's address has room for 108 bytes.
func (s *session) inHelpers(do func(dir string) error) error {
	fd, err := unix.Open(s.folder+"/helpers", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return do(ownFile(fd))
}

func answerHelper(channel *Channel) {
	defer channel.Close()
	m, _, err := channel.Receive()
	if err == nil && (m.PID == everyProcess || isCommandProcess(m.PID)) && unix.Kill(m.PID, unix.Signal(m.Signal)) == nil {
		_ = channel.Send(m, nil) // the asker takes silence for no
	}
}

const everyProcess = -1

// isCommandProcess reports a process, or with a minus a group, that is in these walls and is not the helper.
func isCommandProcess(pid int) bool {
	return pid != 0 && pid != everyProcess && !exists("/proc/1/task/"+strconv.Itoa(pid)) && unix.Kill(pid, 0) == nil
}

// signalOthers asks the session's other helpers to send a signal, and returns how many did.
func (s *session) signalOthers(pid, signal int) (sent int) {
	_ = s.inHelpers(func(dir string) error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.Name() != s.own && askHelper(dir+"/"+entry.Name(), Message{PID: pid, Signal: signal}) {
				if sent++; pid != everyProcess {
					break
				}
			}
		}
		return err
	})
	return sent
}

func askHelper(socket string, m Message) bool {
	conn, err := net.DialUnix("unixpacket", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		if errors.Is(err, unix.ECONNREFUSED) {
			_ = os.Remove(socket)
		}
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(2 * time.Second))
	channel := &Channel{conn}
	_ = channel.Send(m, nil) // Receive fails too
	_, _, err = channel.Receive()
	return err == nil
}

// kill lets a command stop a server that an earlier one left running, by its number.
func (c *call) kill() error {
	pid, signal := c.int(0), c.int(1)
	if pid == 0 || pid == everyProcess || pid == 1 || isCommandProcess(pid) {
		return errKernel
	}
	return c.later(func() error {
		if c.session.signalOthers(pid, signal) == 0 {
			return unix.ESRCH
		}
		return nil
	})
}

// shownInTemp returns the entries of the machine's /tmp that the session sees, after adding those
// that hold paths. An entry stays shown, or later commands would find its empty mount point.
func (s *session) shownInTemp(paths []string) (shown []string) {
	for _, file := range paths {
		name := topOfTemp(file)
		if info, err := os.Lstat("/tmp/" + name); name != "" && err == nil && info.Mode().Type() != fs.ModeSymlink {
			// What the session has written under that name comes first.
			if own := s.temp() + "/" + name; !exists(own) || info.IsDir() && isEmpty(own) {
				_ = unix.Mknod(s.folder+"/shown/"+name, unix.S_IFREG|0o600, 0) // mostly it is there
			}
		}
	}
	marks, _ := os.ReadDir(s.folder + "/shown") // without it, nothing is shown
	for _, mark := range marks {
		real, err := os.Lstat("/tmp/" + mark.Name())
		point, pointErr := os.Lstat(s.temp() + "/" + mark.Name())
		if err == nil && real.Mode().Type() != fs.ModeSymlink && (pointErr != nil || point.IsDir() == real.IsDir()) {
			shown = append(shown, "/tmp/"+mark.Name())
		} else {
			_ = os.Remove(s.temp() + "/" + mark.Name())
			_ = os.Remove(s.folder + "/shown/" + mark.Name())
		}
	}
	return shown
}

// isEmpty reports a folder with nothing in it.
func isEmpty(dir string) bool {
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer folder.Close()
	_, err = folder.Readdirnames(1)
	return errors.Is(err, io.EOF)
}

// socketMark names a socket so that another, made later at the same path, does not pass for it.
func (s *session) socketMark(dir int, name string, flags int) string {
	var stat unix.Statx_t
	if unix.Statx(dir, name, flags|unix.AT_SYMLINK_NOFOLLOW, unix.STATX_INO|unix.STATX_BTIME, &stat) != nil {
		return ""
	}
	return fmt.Sprintf("%s/sockets/%d-%d-%d-%d.%d", s.folder, stat.Dev_major, stat.Dev_minor, stat.Ino,
		stat.Btime.Sec, stat.Btime.Nsec)
}

// claimPort says that we serve a port, until the file is closed or we die.
func (s *session) claimPort(port, pid int) (*os.File, error) {
	file, err := os.Create(s.folder + "/ports/" + strconv.Itoa(port))
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString(strconv.Itoa(pid))
	return file, errors.Join(err, flock(int(file.Fd()), unix.LOCK_EX))
}

// serverOf returns the process of another command that serves a port, or "".
func (s *session) serverOf(port int) (pid string) {
	if file := s.folder + "/ports/" + strconv.Itoa(port); isLocked(file) {
		return SmallFile(file)
	}
	return ""
}

// isLocked reports a file whose helper is alive.
func isLocked(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// EndSession kills all that runs in the session with this folder, and removes the folder.
func EndSession(folder string) error {
	(&session{folder: folder}).signalOthers(everyProcess, int(unix.SIGKILL))
	return removeTree(folder)
}

// sessionLasts is how long the folder of an idle session is kept.
const sessionLasts = 7 * 24 * time.Hour

func removeOldSessions(dir string) {
	entries, _ := os.ReadDir(dir) // the next session tries again
	for _, entry := range entries {
		old := &session{folder: dir + "/" + entry.Name()}
		info, err := os.Stat(old.folder + "/helpers")
		if err == nil && time.Since(info.ModTime()) > sessionLasts && old.signalOthers(everyProcess, 0) == 0 {
			_ = removeTree(old.folder)
		}
	}
}

// removeTree also removes folders that were made read-only, as Go's modules are.
func removeTree(dir string) error {
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(file, 0o700) // RemoveAll says what is wrong
		}
		return nil
	})
	return os.RemoveAll(dir)
}
