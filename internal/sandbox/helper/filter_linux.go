package helper

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A systemCall is one that the filter hands to the helper.
type systemCall struct {
	number uint32
	answer func(*call) error
	// With a mask, it is handed over only if that argument has one of those bits.
	argument int
	mask     uint32
}

const writingFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// Where the fields of struct seccomp_data are. An argument's low half comes first.
const (
	numberAt       = 0
	architectureAt = 4
	argumentsAt    = 16
)

// otherABI is set in the numbers of x32 calls.
const otherABI = 0x40000000

type program []unix.SockFilter

func load(offset int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
}

func loadArgument(n int) unix.SockFilter { return load(argumentsAt + 8*n) }

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}

func fail(errno unix.Errno) unix.SockFilter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs then, which must end in a verdict, if the loaded word passes a test.
func (p program) when(test uint16, value uint32, then ...unix.SockFilter) program {
	return append(append(p, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(then))}), then...)
}

func filter() program {
	pass, handOver := verdict(unix.SECCOMP_RET_ALLOW), verdict(unix.SECCOMP_RET_USER_NOTIF)
	p := program{load(numberAt)}.when(unix.BPF_JGE, otherABI, fail(unix.ENOSYS))
	for _, call := range systemCalls() {
		then := program{handOver}
		if call.mask != 0 {
			then = append(program{loadArgument(call.argument)}.when(unix.BPF_JSET, call.mask, handOver), pass)
		}
		p = p.when(unix.BPF_JEQ, call.number, then...)
	}
	// io_uring makes calls that no filter sees, openat2 keeps its flags out of a filter's reach, and the
	// kernel's key rings hold credentials. Programs do without them on older kernels too.
	for _, number := range []uint32{unix.SYS_IO_URING_SETUP, unix.SYS_OPENAT2, unix.SYS_KEYCTL, unix.SYS_ADD_KEY,
		unix.SYS_REQUEST_KEY} {
		p = p.when(unix.BPF_JEQ, number, fail(unix.ENOSYS))
	}
	typing := program{loadArgument(1)}.
		when(unix.BPF_JEQ, unix.TIOCSTI, fail(unix.EPERM)).when(unix.BPF_JEQ, unix.TIOCLINUX, fail(unix.EPERM))
	p = p.when(unix.BPF_JEQ, unix.SYS_IOCTL, append(typing, pass)...)
	p = p.when(unix.BPF_JEQ, unix.SYS_SOCKET, socketFilter(fail(unix.EACCES))...)
	p = p.when(unix.BPF_JEQ, unix.SYS_SOCKETPAIR, socketFilter(handOver)...)
	ours := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: architecture, Jt: 1}
	return append(append(program{load(architectureAt), ours, verdict(unix.SECCOMP_RET_KILL_PROCESS)}, p...), pass)
}

// socketFilter allows the families that a network namespace contains; vsock, for one, leaves it.
// A Unix datagram socket can send to any path without connecting.
func socketFilter(datagrams unix.SockFilter) program {
	pass := verdict(unix.SECCOMP_RET_ALLOW)
	local := program{loadArgument(1), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketTypeMask}}.
		when(unix.BPF_JEQ, unix.SOCK_STREAM, pass).when(unix.BPF_JEQ, unix.SOCK_SEQPACKET, pass)
	p := program{loadArgument(0)}.when(unix.BPF_JEQ, unix.AF_UNIX, append(local, datagrams)...)
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK} {
		p = p.when(unix.BPF_JEQ, family, pass)
	}
	return append(p, fail(unix.EAFNOSUPPORT))
}

const socketTypeMask = 0xf

func installFilter() (listener int, err error) {
	if architecture == 0 {
		return 0, errors.New("this processor is not supported")
	}
	instructions := filter()
	whole := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	// Without WAIT_KILLABLE_RECV a signal would restart a call that the helper has already made.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&whole)))
	return int(fd), asError(errno)
}
