package helper

import (
	"errors"
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Capabilities are what the helper needs in its own user namespace. They mean nothing outside it.
func Capabilities() []uintptr {
	return []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SYS_PTRACE, unix.CAP_SETPCAP,
		unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN}
}

// commandCapabilities is a bit mask. Root keeps its way with files, and others have none.
func commandCapabilities() uint32 {
	if os.Geteuid() != 0 {
		return 0
	}
	return 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER
}

// limitThread leaves this thread the command's capabilities, and these besides.
func limitThread(besides uint32) error {
	kept := commandCapabilities() | besides
	sets := [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
}

// dropRights binds this thread and all that it starts.
func dropRights() error {
	for capability := range 64 {
		if uint64(commandCapabilities())&(1<<capability) == 0 {
			err := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0)
			if errors.Is(err, unix.EINVAL) { // past the last one
				break
			} else if err != nil {
				return err
			}
		}
	}
	return errors.Join(limitThread(0), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}

// restrictThread confines this thread and all that it starts. It returns seccomp's listener.
func restrictThread() (listener int, err error) {
	if err := dropRights(); err != nil {
		return 0, err
	}
	if err := forbidOpeningToWrite(); err != nil {
		return 0, lacking(Kernel, "setting up Landlock", err)
	}
	listener, err = installFilter()
	return listener, lacking(Kernel, "setting up seccomp", err)
}

// forbidOpeningToWrite covers what a read-only mount does not: named pipes, and files that are
// opened again through /proc/self/fd. It also forbids mounting.
func forbidOpeningToWrite() error {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return errno
	}
	write := uint64(unix.LANDLOCK_ACCESS_FS_WRITE_FILE)
	if version >= 3 {
		write |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	handled := write | unix.LANDLOCK_ACCESS_FS_REFER
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), 8, 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	err := errors.Join(
		allow(ruleset, "/", unix.LANDLOCK_ACCESS_FS_REFER), allow(ruleset, "/dev", write), allow(ruleset, "/proc", write))
	if err != nil {
		return err
	}
	for fd := range 3 {
		if flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0); flags&unix.O_ACCMODE != unix.O_RDONLY {
			_ = allow(ruleset, ownFile(fd), write) // pipes and sockets take no rule, and need none
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func allow(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return asError(errno)
}

// ownFile is a path to one of the helper's open files.
func ownFile(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func asError(errno unix.Errno) error {
	if errno == 0 {
		return nil
	}
	return errno
}
