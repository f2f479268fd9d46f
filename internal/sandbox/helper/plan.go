// Package helper is the process that builds one command's walls and stays inside them.
//
// It is the first process of new namespaces, so everything in them dies with it. The command sees
// the whole machine read-only, and has a network with nothing in it. A seccomp filter hands the
// helper each system call that would write a file or make a connection, and the helper makes the
// allowed ones itself, from its own copy of the arguments. A call that it lets through, or does not
// know, meets the read-only mounts and Landlock: a mistake here breaks a build and opens nothing.
package helper

// Name is the helper's argv[0].
const Name = "saidwho-walls"

// OwnFolder holds the files that the walls add. It exists only inside them.
const (
	OwnFolder  = "/dev/.saidwho"
	TrustFile  = OwnFolder + "/authorities.pem"
	SSHProgram = OwnFolder + "/ssh"
)

// A Plan is all that the helper needs. Its paths are absolute, and have no links in them.
type Plan struct {
	Args, Env [][]byte
	Dir       string
	FirstPID  int

	Home, Workspace, GitFolder string
	Worktrees                  []string
	// Session and Project are folders of saidwho's, for what outlasts the command.
	Session, Project string

	Protected        []string // patterns
	Hidden, ReadOnly []string
	Write            []string
	Caches           []string          // those outside Home
	Shown            []string          // paths to show, if they lie in the machine's /tmp
	Files            map[string][]byte // what to show in place of a file
	Note             string            // what to show in a hidden folder
	Program          string            // saidwho, if the command needs it as SSHProgram
	// Authority is the proxy's certificate. With the machine's Bundle it makes TrustFile, which covers Bundle.
	Authority []byte
	Bundle    string

	Ports, ProxiedPorts []int
	Sockets             []string
}

// A Kind says what was refused.
type Kind string

// The kinds that the helper refuses itself.
const (
	Protected Kind = "protected"
	Outside   Kind = "write"
	Discarded Kind = "discarded"
	Socket    Kind = "socket"
	Port      Kind = "port"
	PortInUse Kind = "port in use"
)

// A Feature is something that the machine may lack.
type Feature string

// The features.
const (
	Namespaces Feature = "namespaces"
	Kernel     Feature = "kernel"
)

// A Message passes between the helper and the process that started it, or another helper of the session.
type Message struct {
	// Destination is the HOST:PORT of the connection that comes with the message.
	Destination string `json:",omitempty"`

	Refused Kind   `json:",omitempty"`
	Target  string `json:",omitempty"`

	Failure string  `json:",omitempty"`
	Missing Feature `json:",omitempty"`

	Ended  bool `json:",omitempty"`
	Status int  `json:",omitempty"`
	// Signal ended the command or, sent to a helper, is for the command or for PID.
	Signal int `json:",omitempty"`
	PID    int `json:",omitempty"`
}
