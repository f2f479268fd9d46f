// Package sandbox runs one command inside walls, with the openings that its caller gives it.
// It decides nothing about who said what. docs/confinement.md says what the walls hold.
//
// This package plans the walls and stands at the openings: it is the proxy, and holds the
// credentials. Package helper builds the walls, and stays for as long as anything runs in them.
package sandbox

import (
	"net/url"
	"os"
	"syscall"

	decided "saidwho/internal/core/opening"
)

// A Command is a program to run, with its walls. All paths are absolute.
type Command struct {
	Args []string
	Dir  string   // "" for the current folder
	Env  []string // nil for this process's; credentials are taken out either way
	// A nil stream is the null device.
	Stdin, Stdout, Stderr *os.File

	Walls
	Open Openings
	// Ask decides a web request that no opening covers. Without it, such a request is refused.
	// Calls do not overlap, and none is made once Run has returned.
	Ask func(Request) bool
}

// Walls are what stays the same for all the commands of a session.
type Walls struct {
	// Session names the commands that share a temporary folder and reach each other's servers.
	Session string
	// State is saidwho's folder. It is hidden, and holds the temporary folders and the caches.
	State string
	// Workspace may be written, and so may the worktrees of its repository. "" is none.
	Workspace string
	// Protected and Credentials are a policy's patterns.
	Protected, Credentials []string
	// Hidden paths cannot be read or written, and ReadOnly ones cannot be written, whatever is opened.
	Hidden, ReadOnly []string
}

// Openings are what one command may do outside the walls.
type Openings struct {
	Hosts []Host
	// Ports are TCP ports of this machine, and Sockets are paths of Unix sockets.
	Ports   []int
	Sockets []string
	// Read lists credential files or folders to show. The command's own code sees them too.
	Read []string
	// Write lists files or folders, which need not exist: outside the workspace, or protected in it.
	// Protected names below an opened folder stay protected.
	Write []string
	// Variables names credentials to leave in the environment.
	Variables []string
}

// A Host is an address that is open for one purpose, until the command ends.
type Host struct {
	// Address is HOST[:PORT][/PATH], with or without http:// or https://, and covers what is below it.
	// For Fetch and Push it is the URL of a git remote, which may be an SSH one.
	Address string
	Purpose Purpose
	// Refs are the full names that a Push may set; ":refs/heads/x" lets it delete one, and "+refs/heads/x"
	// force one. A final * stands for any rest.
	Refs []string
	// GitFolder holds the commits that a Push sends, if the workspace's repository does not.
	GitFolder string
	// Authorization is a header that the proxy adds, so that the command never sees it.
	// Fetch and Push need none: they use git's credential helpers and ssh, outside the walls.
	Authorization string
}

// A Purpose says which requests a Host takes.
type Purpose = decided.Purpose

// The purposes are those that the Guard decides on.
const (
	Read     = decided.Read
	Download = decided.Download
	Fetch    = decided.Fetch
	Push     = decided.Push
	Send     = decided.Send
	Connect  = decided.Connect
	Query    = decided.Query
)

// A Request is what a command asks of a web server.
type Request struct {
	Method string
	URL    *url.URL
	// Sends is set for all but a GET or HEAD with no body.
	Sends bool

	onlyQueries bool
}

// A Result says how a command ended.
type Result struct {
	// Status is the exit status, or 128 plus the number of the Signal that ended it.
	Status   int
	Signal   syscall.Signal
	Refusals []Refusal
}

// An UnavailableError says that the walls cannot be set up on this machine. Nothing was run.
type UnavailableError struct {
	Cause error
	// Remedy is the one thing to change.
	Remedy string
}

func (e *UnavailableError) Error() string { return "cannot confine commands: " + e.Cause.Error() }
func (e *UnavailableError) Unwrap() error { return e.Cause }
