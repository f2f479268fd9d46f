package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"saidwho/internal/sandbox/helper"
)

// A helperProcess is this program again, as the first process of new namespaces.
type helperProcess struct {
	process *os.Process
	channel *helper.Channel
	plan    *os.File
}

// startHelper comes before planning, so that the two overlap.
func startHelper(streams [3]*os.File) (*helperProcess, error) {
	channel, theirChannel, err := helper.NewChannel()
	if err != nil {
		return nil, err
	}
	defer theirChannel.Close()
	theirPlan, plan, err := os.Pipe()
	if err != nil {
		channel.Close()
		return nil, err
	}
	defer theirPlan.Close()
	process, err := os.StartProcess("/proc/self/exe", []string{helper.Name}, &os.ProcAttr{
		Env:   []string{"GOMAXPROCS=2"},
		Files: append(streams[:], theirChannel, theirPlan),
		Sys: &syscall.SysProcAttr{
			Setsid:      true,
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNS,
			UidMappings: idMap("uid_map", os.Geteuid()),
			GidMappings: idMap("gid_map", os.Getegid()),
			AmbientCaps: helper.Capabilities(),
		},
	})
	if err != nil {
		channel.Close()
		plan.Close()
		return nil, unavailable(fmt.Errorf("making a user namespace: %w", errors.Unwrap(err)), helper.Namespaces)
	}
	return &helperProcess{process, channel, plan}, nil
}

// close makes the helper kill everything, unless the command has ended by itself.
func (h *helperProcess) close() {
	h.plan.Close()
	h.channel.Close()
	go h.process.Wait() //nolint:errcheck // it only reaps; the helper stays while a background job does
}

// idMap keeps the user's own id. Root keeps every id, as its files may belong to others.
func idMap(file string, id int) (ranges []syscall.SysProcIDMap) {
	if os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	for line := range strings.Lines(smallFile("/proc/self/" + file)) {
		var first, outer, size int
		if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ranges
}

// unavailable adds the remedy to an error that comes from the machine, not from the command.
func unavailable(cause error, missing helper.Feature) error {
	if missing == "" {
		return fmt.Errorf("cannot set up the walls: %w", cause)
	}
	return &UnavailableError{cause, remedy(missing, func(name string) string {
		return strings.TrimSpace(smallFile(name))
	}, exists)}
}

func remedy(missing helper.Feature, read func(string) string, exists func(string) bool) string {
	self, _ := os.Executable()
	switch {
	case exists(helper.OwnFolder):
		return "this is inside saidwho's walls already: run the command as it is"
	case missing == helper.Kernel:
		return "use Linux 5.19 or later on x86-64 or arm64, with landlock in the kernel's lsm= list"
	case read("/proc/sys/user/max_user_namespaces") == "0":
		return "run: sudo sysctl user.max_user_namespaces=10000"
	case read("/proc/sys/kernel/unprivileged_userns_clone") == "0":
		return "run: sudo sysctl kernel.unprivileged_userns_clone=1"
	case exists("/.dockerenv") || exists("/run/.containerenv"):
		return "start the container with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
			"--security-opt systempaths=unconfined"
	case read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
		return fmt.Sprintf("run: echo 'abi <abi/4.0>, profile saidwho %q flags=(unconfined) { userns, }' | "+
			"sudo tee /etc/apparmor.d/saidwho | sudo apparmor_parser -r", cmp.Or(self, "saidwho"))
	}
	return "allow this user to make user namespaces, or start saidwho outside any other sandbox"
}
