//go:build unix

package cli

import (
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// onOneThread lets one thread wait for the client and the servers at once, so that no message is
// handed from thread to thread. It needs an input that is a pipe or a socket of its own: a terminal
// or an output that shares the input's mode must go on blocking.
func onOneThread(in io.Reader) (_ io.Reader, restore func()) {
	input, err := os.Stdin.Stat()
	isStream := in == os.Stdin && err == nil && input.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
	if !isStream || isSame(input, os.Stdout) || isSame(input, os.Stderr) {
		return in, func() {}
	}
	fd, err := syscall.Dup(syscall.Stdin)
	if err != nil {
		return in, func() {}
	}
	syscall.CloseOnExec(fd)
	if syscall.SetNonblock(fd, true) == nil {
		runtime.GOMAXPROCS(1)
	}
	return os.NewFile(uintptr(fd), os.Stdin.Name()), func() { _ = syscall.SetNonblock(syscall.Stdin, false) }
}

func isSame(info fs.FileInfo, file *os.File) bool {
	other, err := file.Stat()
	return err != nil || os.SameFile(info, other)
}
