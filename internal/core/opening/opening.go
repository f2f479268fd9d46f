// Package opening says what one confined command may do outside the walls. It is plain data:
// the Guard decides it, and package sandbox builds it.
package opening

import "slices"

// A Set is the openings of one command. The zero Set opens nothing.
type Set struct {
	// Unconfined says that the command cannot work inside walls, and was judged as one that runs without them.
	Unconfined bool   `json:"unconfined,omitempty"`
	Hosts      []Host `json:"hosts,omitempty"`
	// Ports are TCP ports of this machine, and Sockets are paths of Unix sockets.
	Ports   []int    `json:"ports,omitempty"`
	Sockets []string `json:"sockets,omitempty"`
	// Read lists credential files to show, and Write paths that are protected or outside the workspace.
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"`
	// Variables names credentials to leave in the environment.
	Variables []string `json:"variables,omitempty"`
}

// A Host is an address that is open for one purpose.
type Host struct {
	// Address is HOST[:PORT][/PATH], with or without a scheme. For Fetch and Push it is the URL of a git remote.
	Address string  `json:"address"`
	Purpose Purpose `json:"purpose"`
	// Refs are the full names that a Push may set; ":refs/heads/x" lets it delete one, and "+refs/heads/x"
	// force one. A final * stands for any rest.
	Refs []string `json:"refs,omitempty"`
	// GitFolder holds the commits that a Push sends.
	GitFolder string `json:"git_folder,omitempty"`
	// Login names the program whose token the proxy is to add, such as gh. The command never sees the token.
	Login string `json:"login,omitempty"`
}

// A Purpose says which requests a Host takes.
type Purpose uint8

// The purposes.
const (
	Read     Purpose = iota // GET and HEAD, with no body
	Download                // a registry: Read, with no query and none of the command's own headers
	Fetch                   // git fetch from this one repository
	Push                    // Fetch, and git push to it
	Send                    // any web request
	Connect                 // any TCP traffic to HOST:PORT, unread
	Query                   // a GraphQL request that changes nothing
)

// Add opens what other opens too.
func (s *Set) Add(other Set) {
	s.Unconfined = s.Unconfined || other.Unconfined
	for _, host := range other.Hosts {
		s.AddHost(host)
	}
	s.Ports, s.Sockets = union(s.Ports, other.Ports), union(s.Sockets, other.Sockets)
	s.Read, s.Write = union(s.Read, other.Read), union(s.Write, other.Write)
	s.Variables = union(s.Variables, other.Variables)
}

// AddHost opens one more host. It joins the refs of two pushes to one remote, since git sends them in one request.
func (s *Set) AddHost(host Host) {
	i := slices.IndexFunc(s.Hosts, func(h Host) bool {
		return h.Address == host.Address && h.Purpose == host.Purpose && h.Login == host.Login && h.GitFolder == host.GitFolder
	})
	if i < 0 {
		s.Hosts = append(s.Hosts, host)
	} else {
		s.Hosts[i].Refs = union(s.Hosts[i].Refs, host.Refs)
	}
}

func union[T comparable](list, more []T) []T {
	list = slices.Clip(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
