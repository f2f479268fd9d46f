// Package rig is what the benchmarks share. A failure panics, so that deferred clean-ups run.
package rig

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Build writes the static binary of a release to path. It runs from the bench folder.
func Build(path string) error {
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/saidwho")
	build.Dir, build.Env, build.Stderr = "..", append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return build.Run()
}

// Percentile is in milliseconds: 50 gives the median and 100 the slowest. Of no times, it is NaN.
func Percentile(times []time.Duration, percent int) float64 {
	if len(times) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(times))[min(len(times)*percent/100, len(times)-1)].Seconds() * 1000
}

// CPU is the processor time of a command that has ended.
func CPU(cmd *exec.Cmd) time.Duration {
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// MemoryMB reads a field of a running command's status, such as VmRSS. Off Linux it is NaN.
func MemoryMB(cmd *exec.Cmd, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	_, figure, _ := strings.Cut(string(status), field+":")
	kilobytes := math.NaN()
	_, _ = fmt.Sscan(figure, &kilobytes) // it stays NaN
	return kilobytes * 1024 / 1e6
}
