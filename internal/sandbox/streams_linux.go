package sandbox

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// streams are the command's standard files. It never gets the person's terminal, from which a
// process left running could read what they type next. It gets a new one, which we copy to and from.
type streams struct {
	files [3]*os.File
	ours  []*os.File // those of files that we opened

	terminal *os.File // the person's, or nil
	master   *os.File
	restore  func()
	drained  chan struct{}
}

func openStreams(c Command) (s *streams, err error) {
	s = &streams{files: [3]*os.File{c.Stdin, c.Stdout, c.Stderr}, restore: func() {}}
	var onTerminal []int
	for i, file := range s.files {
		if file == nil {
			if s.files[i], err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
				return nil, err
			}
			s.ours = append(s.ours, s.files[i])
		} else if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder, which would lead out of the walls", file.Name())
		} else if term.IsTerminal(int(file.Fd())) {
			s.terminal, onTerminal = file, append(onTerminal, i)
		}
	}
	if s.terminal == nil {
		return s, nil
	}
	inner, err := s.openTerminal()
	if err != nil {
		return nil, fmt.Errorf("making a terminal: %w", err)
	}
	s.ours = append(s.ours, inner)
	for _, i := range onTerminal {
		s.files[i] = inner
	}
	s.relay(c.Stdin, inner)
	return s, nil
}

func (s *streams) openTerminal() (inner *os.File, err error) {
	master, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	s.master = os.NewFile(uintptr(master), "terminal")
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		return nil, err
	}
	const flags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC
	peer, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, flags)
	if errno != 0 {
		return nil, errno
	}
	s.resize()
	return os.NewFile(peer, "terminal"), nil
}

// relay takes the keyboard only in the foreground, where doing so does not stop us.
func (s *streams) relay(stdin, inner *os.File) {
	outer := int(s.terminal.Fd())
	if modes, err := unix.IoctlGetTermios(outer, unix.TCGETS); err == nil {
		group, err := unix.IoctlGetInt(outer, unix.TIOCGPGRP)
		if s.files[0] == inner && (err != nil || group == unix.Getpgrp()) {
			s.takeKeyboard(stdin, *modes)
		}
		modes.Oflag &^= unix.OPOST                                    // the person's terminal still does that
		modes.Cc[unix.VSUSP] = 0                                      // nothing inside could resume a stopped command
		_ = unix.IoctlSetTermios(int(inner.Fd()), unix.TCSETS, modes) // its defaults serve too
	}
	s.drained = make(chan struct{})
	go func() {
		defer close(s.drained)
		_, _ = io.Copy(s.terminal, s.master) // it ends with an error, when the other side is closed
	}()
}

func (s *streams) takeKeyboard(stdin *os.File, modes unix.Termios) {
	raw := modes
	raw.Iflag &^= unix.ICRNL | unix.INLCR | unix.IGNCR | unix.IXON
	raw.Lflag &^= unix.ECHO | unix.ICANON | unix.ISIG | unix.IEXTEN
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	fd := int(stdin.Fd())
	if unix.IoctlSetTermios(fd, unix.TCSETS, &raw) == nil {
		s.restore = func() { _ = unix.IoctlSetTermios(fd, unix.TCSETS, &modes) }
	}
	go io.Copy(s.master, stdin) //nolint:errcheck // it ends with the terminal
}

func (s *streams) resize() {
	size, err := unix.IoctlGetWinsize(int(s.terminal.Fd()), unix.TIOCGWINSZ)
	if raw, rawErr := s.master.SyscallConn(); err == nil && rawErr == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, size) })
	}
}

// release closes our copies of what the helper now holds.
func (s *streams) release() {
	for _, file := range s.ours {
		file.Close()
	}
	s.ours = nil
}

// lastOutput is how long we copy from a terminal that a background job keeps open.
const lastOutput = 200 * time.Millisecond

func (s *streams) close() {
	s.release()
	if s.terminal != nil {
		_ = s.master.SetReadDeadline(time.Now().Add(lastOutput))
		<-s.drained
		s.master.Close()
		s.restore()
	}
}
