package handoff

import (
	"errors"
	"path/filepath"
	"strconv"
	"unsafe"

	"golang.org/x/sys/windows"
)

func inspect(id int) (process, error) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
	if err != nil {
		return process{}, err
	}
	defer windows.CloseHandle(handle)
	var basic windows.PROCESS_BASIC_INFORMATION
	var created, unused windows.Filetime
	var image [windows.MAX_LONG_PATH]uint16
	size := uint32(len(image))
	err = errors.Join(
		windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil),
		windows.GetProcessTimes(handle, &created, &unused, &unused, &unused),
		windows.QueryFullProcessImageName(handle, 0, &image[0], &size))
	name := filepath.Base(windows.UTF16ToString(image[:]))
	return process{int(basic.InheritedFromUniqueProcessId), name, strconv.FormatInt(created.Nanoseconds(), 10)}, err
}

func commandLine(id int) []string {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(id))
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(handle)
	answer := new(struct {
		line windows.NTUnicodeString
		text [1 << 15]uint16 // the longest command line
	})
	size := uint32(unsafe.Sizeof(*answer))
	const class = windows.ProcessCommandLineInformation
	if windows.NtQueryInformationProcess(handle, class, unsafe.Pointer(answer), size, nil) != nil {
		return nil
	}
	words, _ := windows.DecomposeCommandLine(answer.line.String()) // it fails only on NUL
	return words
}
