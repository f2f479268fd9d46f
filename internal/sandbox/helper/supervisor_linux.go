package helper

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The supervisor answers the calls that the filter hands over, one at a time.
type supervisor struct {
	*walls
	listener int
	answers  map[uint32]func(*call) error
	// streams are the command's standard files, which it may open again wherever they lie.
	streams []fileID
	// umaskChanged spares us reading each caller's umask until one has set its own.
	umaskChanged bool
}

type fileID struct{ device, inode uint64 }

func idOf(stat *unix.Stat_t) fileID { return fileID{uint64(stat.Dev), stat.Ino} } //nolint:unconvert // not on all processors

func newSupervisor(w *walls) (*supervisor, error) {
	s := &supervisor{walls: w, answers: map[uint32]func(*call) error{unix.SYS_SOCKETPAIR: (*call).datagramPair}}
	for _, call := range systemCalls() {
		s.answers[call.number] = call.answer
	}
	for fd := range 3 {
		var stat unix.Stat_t
		if err := unix.Fstat(fd, &stat); err != nil {
			return nil, err
		}
		s.streams = append(s.streams, idOf(&stat))
	}
	return s, nil
}

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// A call is a system call of the command's, which waits for our answer.
type call struct {
	*supervisor
	notification
	result int64 // what it returns, if it succeeds
}

// Besides nil and an errno, a call's answer may be one of these.
var (
	// errKernel leaves the call to the kernel. The command may change its arguments meanwhile, so
	// this is only for calls that the mounts and Landlock would stop by themselves.
	errKernel = errors.New("left to the kernel")
	// errAnswered says that the answer has been given, or will be.
	errAnswered = errors.New("answered")
)

func (s *supervisor) serve() {
	runtime.LockOSThread()
	// This thread writes for the command, so file permissions must bind it as they do the command.
	if errors.Join(unix.Unshare(unix.CLONE_FS), limitThread(1<<unix.CAP_SYS_PTRACE)) != nil {
		os.Exit(1)
	}
	// Switching straight between caller and helper is faster. Linux has it from 6.6.
	_ = unix.IoctlSetInt(s.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		c := &call{supervisor: s}
		switch err := s.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notification)); {
		case err == nil:
			s.writing.Lock()
			s.git.settle()
			c.answer(s.answers[c.number](c))
			s.rules.unlock()
			s.writing.Unlock()
		case !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ENOENT):
			os.Exit(1)
		case s.isDeserted():
			return
		}
	}
}

func (s *supervisor) isDeserted() bool {
	poll := []unix.PollFd{{Fd: int32(s.listener)}}
	_, _ = unix.Poll(poll, 0) // on an error we ask again
	return poll[0].Revents&unix.POLLHUP != 0
}

func (s *supervisor) ioctl(request uintptr, argument unsafe.Pointer) error {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(s.listener), request, uintptr(argument))
	return asError(errno)
}

func (c *call) answer(err error) {
	response := struct { // struct seccomp_notif_resp
		id    uint64
		value int64
		errno int32
		flags uint32
	}{id: c.id, value: c.result}
	switch errno, isErrno := errors.AsType[unix.Errno](err); {
	case err == nil:
	case errors.Is(err, errAnswered):
		return
	case errors.Is(err, errKernel):
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case isErrno:
		response.errno = -int32(errno)
	default:
		response.errno = -int32(unix.EIO)
	}
	for errors.Is(c.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response)), unix.EINTR) {
		continue // any other error means that the caller has died
	}
}

// later answers from another goroutine, for a call that may wait.
func (c *call) later(do func() error) error {
	go func() { c.answer(do()) }()
	return errAnswered
}

// give hands the caller a copy of an open file, and returns its number there.
func (c *call) give(fd int, closeOnExec bool) (int, error) {
	request := struct { // struct seccomp_notif_addfd
		id                        uint64
		_, source, _, targetFlags uint32
	}{id: c.id, source: uint32(fd)}
	if closeOnExec {
		request.targetFlags = unix.O_CLOEXEC
	}
	for {
		number, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(c.listener), unix.SECCOMP_IOCTL_NOTIF_ADDFD,
			uintptr(unsafe.Pointer(&request)))
		if errno != unix.EINTR {
			return int(number), asError(errno)
		}
	}
}

// answerWith makes an open file the call's result, and closes our copy.
func (c *call) answerWith(fd, openFlags int) error {
	// Our copy goes before the answer does: while it is open, the caller could not run the file.
	number, err := c.give(fd, openFlags&unix.O_CLOEXEC != 0)
	unix.Close(fd)
	if err != nil {
		return err
	}
	c.result = int64(number)
	return nil
}

func (c *call) int(n int) int     { return int(int32(c.args[n])) }
func (c *call) mode(n int) uint32 { return uint32(c.args[n]) }

// read copies from the caller's memory, up to the end of what is mapped.
func (c *call) read(address uint64, into []byte) (int, error) {
	if len(into) == 0 {
		return 0, nil
	}
	local := unix.Iovec{Base: &into[0]}
	local.SetLen(len(into))
	remote := unix.RemoteIovec{Base: uintptr(address), Len: len(into)}
	return unix.ProcessVMReadv(int(c.thread), []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0)
}

func (c *call) bytes(address uint64, length int) ([]byte, error) {
	data := make([]byte, length)
	if n, err := c.read(address, data); err != nil || n < length {
		return nil, unix.EFAULT
	}
	return data, nil
}

func (c *call) text(address uint64) (string, error) {
	for _, length := range []int{256, unix.PathMax} {
		data := make([]byte, length)
		n, err := c.read(address, data)
		if err != nil {
			return "", unix.EFAULT
		} else if end := bytes.IndexByte(data[:n], 0); end >= 0 {
			return string(data[:end]), nil
		}
	}
	return "", unix.ENAMETOOLONG
}

func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name }

// status returns a number from the top of the caller's status file, or -1. It is read for each new file.
func (c *call) status(field string, base int) int {
	fd, err := unix.Open(c.proc("status"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1
	}
	defer unix.Close(fd)
	var top [256]byte
	length, _ := unix.Read(fd, top[:]) // then the field is missing
	_, rest, _ := strings.Cut(string(top[:max(length, 0)]), "\n"+field+":\t")
	rest, _, _ = strings.Cut(rest, "\n")
	if n, err := strconv.ParseInt(rest, base, 32); err == nil {
		return int(n)
	}
	return -1
}

func (c *call) noteUmask() error {
	c.umaskChanged = true
	return errKernel
}

// adoptUmask comes before making a file for the caller.
func (c *call) adoptUmask() {
	if c.umaskChanged {
		unix.Umask(c.status("Umask", 8))
	}
}
