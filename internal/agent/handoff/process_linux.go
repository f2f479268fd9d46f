package handoff

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

// inspect reads /proc/PID/stat, as proc(5) lays it out.
func inspect(id int) (process, error) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	if err != nil {
		return process{}, err
	}
	stat := string(data)
	opens, closes := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[closes+1:]) // from the third on
	if opens < 0 || closes < opens || len(fields) < 20 || fields[0] == "Z" {
		return process{}, os.ErrProcessDone
	}
	parent, err := strconv.Atoi(fields[1])
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // the start time counts from boot
	return process{parent, stat[opens+1 : closes], string(boot[:min(len(boot), 8)]) + "-" + fields[19]}, err
}

func commandLine(id int) []string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id)) // an ended process has none
	return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
}
