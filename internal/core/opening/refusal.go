package opening

import (
	"net/url"
	"path"
	"strconv"
	"strings"
)

// A Refusal is one thing that the walls stopped. Its Kind and Target are those of a sandbox.Refusal.
type Refusal struct {
	Kind string `json:"kind"`
	// Target is a path, a port, HOST:PORT or a URL. The command chose it.
	Target string `json:"target"`
}

// longestTarget is what fits in a question. Nothing is opened that the person was not shown in full.
const longestTarget = 160

// Remedy returns the opening that would have let the command through, and says it in words.
// The words are empty if there is none.
func (r Refusal) Remedy() (open Set, words string) {
	target := r.Target
	if u, err := url.Parse(target); err == nil && r.Kind == "read" {
		target = u.Scheme + "://" + u.Host // a download is seldom one file
	}
	port, _ := strconv.ParseUint(target, 10, 16)
	isPath := path.IsAbs(target) && path.Clean(target) == target
	switch {
	case len(target) > longestTarget:
	case (r.Kind == "protected" || r.Kind == "write" || r.Kind == "discarded") && isPath:
		return Set{Write: []string{target}}, "write " + target
	case r.Kind == "socket" && isPath:
		return Set{Sockets: []string{target}}, "connect to the socket " + target
	case r.Kind == "port" && strconv.Itoa(int(port)) == target:
		return Set{Ports: []int{int(port)}}, "connect to localhost:" + target
	case r.Kind == "read" && isWebAddress(target):
		return Set{Hosts: []Host{{Address: target, Purpose: Read}}}, "fetch from " + target
	case r.Kind == "send" && isWebAddress(target):
		return Set{Hosts: []Host{{Address: target, Purpose: Send}}}, "send data to " + target
	case r.Kind == "connect" && isHostAndPort(target):
		return Set{Hosts: []Host{{Address: target, Purpose: Connect}}}, "connect to " + target
	}
	return Set{}, ""
}

func isWebAddress(target string) bool {
	u, err := url.Parse(target)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil
}

func isHostAndPort(target string) bool {
	u, err := url.Parse("//" + target)
	return err == nil && u.Hostname() != "" && u.Port() != "" && !strings.ContainsAny(target, "/@?#")
}
