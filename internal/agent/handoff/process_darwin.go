package handoff

import (
	"encoding/binary"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func inspect(id int) (process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", id)
	if err != nil {
		return process{}, err
	}
	started := strconv.FormatInt(info.Proc.P_starttime.Nano(), 10)
	return process{int(info.Eproc.Ppid), unix.ByteSliceToString(info.Proc.P_comm[:]), started}, nil
}

// commandLine reads kern.procargs2: the count of words, the program's path, padding, the words, and the environment.
func commandLine(id int) []string {
	data, err := unix.SysctlRaw("kern.procargs2", id)
	if err != nil || len(data) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(data)))]
}
