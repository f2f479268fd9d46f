package helper

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// onOwnThread runs f on a thread that ends with it, so f may change the thread's namespaces,
// folder and rights. The first thread is never that one: init holds it.
func onOwnThread(f func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if err := unix.Unshare(unix.CLONE_FS); err != nil {
			done <- err
			return
		}
		done <- f()
	}()
	return <-done
}

// A namespace is kept by an open file, as no thread of the helper stays in the command's.
type namespace int

// newNamespace moves this thread into a new namespace.
func newNamespace(flag int, name string) (namespace, error) {
	if err := unix.Unshare(flag); err != nil {
		return 0, lacking(Namespaces, "making a "+name+" namespace", err)
	}
	fd, err := unix.Open("/proc/thread-self/ns/"+name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return namespace(fd), err
}

func (n namespace) enter() error { return unix.Setns(int(n), 0) }

// do runs f in the namespace.
func (n namespace) do(f func() error) error {
	return onOwnThread(func() error {
		if err := n.enter(); err != nil {
			return err
		}
		return f()
	})
}
