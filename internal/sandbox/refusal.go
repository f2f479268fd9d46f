package sandbox

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"saidwho/internal/sandbox/helper"
)

// A Refusal is one thing that the walls stopped.
type Refusal struct {
	Kind Kind
	// Target is a path, a port, HOST:PORT or a URL without its query. The command chose it.
	Target string
}

// A Kind says which opening was missing.
type Kind = helper.Kind

// The kinds of refusal.
const (
	RefusedProtected = helper.Protected
	RefusedWrite     = helper.Outside
	RefusedDraft     = helper.Discarded
	RefusedSocket    = helper.Socket
	RefusedPort      = helper.Port
	RefusedPortInUse = helper.PortInUse
	RefusedRead      = Kind("read")
	RefusedSend      = Kind("send")
	RefusedConnect   = Kind("connect")
	RefusedPush      = Kind("push")
)

func (r Refusal) String() string {
	switch r.Kind {
	case RefusedProtected:
		return "changing the protected path " + r.Target
	case RefusedWrite:
		return "writing " + r.Target + ", which is outside the workspace and /tmp"
	case RefusedDraft:
		return "keeping " + r.Target + ": only the file beside it was opened, so it was NOT saved"
	case RefusedSocket:
		return "connecting to the socket " + r.Target
	case RefusedPort:
		return "connecting to localhost:" + r.Target + ", a server that this session did not start"
	case RefusedPortInUse:
		return "listening on port " + r.Target
	case RefusedRead:
		return "fetching " + r.Target
	case RefusedSend:
		return "sending data to " + r.Target
	case RefusedPush:
		return "pushing " + r.Target
	}
	return "connecting to " + r.Target
}

// mostExplained keeps a command that fails a thousand times from filling the model's context.
const mostExplained = 8

// Notable returns the refusals that are worth telling. Many programs try a socket or a file of their own
// that they can do without, so those are left out if the line succeeded.
func (r Result) Notable() []Refusal {
	return slices.DeleteFunc(slices.Clone(r.Refusals), func(refusal Refusal) bool {
		return r.Status == 0 && (refusal.Kind == RefusedSocket || refusal.Kind == RefusedWrite && isProgramsOwn(refusal.Target))
	})
}

// isProgramsOwn reports a hidden or temporary file, or one of the system's, as opposed to a person's document.
func isProgramsOwn(file string) bool {
	system := strings.Fields("/etc /lib /opt /run /sys /usr /var/cache /var/lib /var/log /var/run")
	return strings.Contains(file, "/.") || strings.HasPrefix(path.Base(file), "_tmp") || helper.WithinAny(system, file)
}

// Explain tells the model what was refused, or returns "".
func (r Result) Explain() string {
	var lines []string
	for _, refusal := range r.Notable() {
		lines = append(lines, "the sandbox refused "+refusal.String())
	}
	if len(lines) == 0 {
		return ""
	}
	if more := len(lines) - mostExplained; more > 0 {
		lines = append(lines[:mostExplained], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

const (
	mostRefusals  = 100
	longestTarget = 300
)

// refusals collects each refusal once. It is safe for concurrent use.
type refusals struct {
	mu   sync.Mutex
	list []Refusal
}

func (r *refusals) add(kind Kind, target string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	refusal := Refusal{kind, target[:min(len(target), longestTarget)]}
	if len(r.list) < mostRefusals && !slices.Contains(r.list, refusal) {
		r.list = append(r.list, refusal)
	}
}

func (r *refusals) all() []Refusal {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.list)
}
