package gateway

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"saidwho/internal/policy"
)

// DefaultTimeout is how long a server may say nothing about a request.
const DefaultTimeout = 5 * time.Minute

// Server is one server behind the gateway.
type Server struct {
	policy.Server
	// Name is its name in the policy's servers, which its actions then carry, or else a label.
	Name string
	// Identity is its command line or URL.
	Identity string
	listed   bool
}

// NewServer describes a server whose settings stand as they are.
func NewServer(name string, s policy.Server) Server {
	command := slices.Clone(s.Command)
	for i, word := range command { // "node server.js" is another server in each project
		path, _ := filepath.Abs(filepath.Join(s.Dir, word))
		isPath := filepath.IsLocal(word) && (i > 0 || filepath.Base(word) != word)
		if info, err := os.Stat(path); isPath && err == nil && info.Mode().IsRegular() {
			command[i] = path
		}
	}
	return Server{Server: s, Name: name, Identity: cmp.Or(s.URL, strings.Join(command, " "))}
}

// ServersOf returns the servers that a policy lists, or only the one of that name, with their
// variables filled in.
func ServersOf(p *policy.Policy, only string) (servers []Server, err error) {
	variable := regexp.MustCompile(`\$\{\w+\}`)
	for _, name := range slices.Sorted(maps.Keys(p.Servers)) {
		if only != "" && name != only {
			continue
		}
		fill := func(text string) string {
			return variable.ReplaceAllStringFunc(text, func(reference string) string {
				value, set := os.LookupEnv(reference[2 : len(reference)-1])
				if !set {
					err = fmt.Errorf("server %s needs the variable %s, which is not set", name, reference)
				}
				return value
			})
		}
		s := NewServer(name, *p.Servers[name])
		s.listed = true
		s.URL, s.Command, s.Env, s.Headers = fill(s.URL), slices.Clone(s.Command), maps.Clone(s.Env), maps.Clone(s.Headers)
		for i, word := range s.Command {
			s.Command[i] = fill(word)
		}
		for _, table := range []map[string]string{s.Env, s.Headers} {
			for key, value := range table {
				table[key] = fill(value)
			}
		}
		servers = append(servers, s)
	}
	return servers, err
}

// baseDir guesses where a server starts relative paths: servers of files take the first folder
// on their command line.
func baseDir(s Server) string {
	if s.URL != "" {
		return ""
	}
	start, _ := filepath.Abs(s.Dir) // if that fails, so does starting the server
	home, _ := os.UserHomeDir()
	for _, word := range s.Command[1:] {
		if rest, found := strings.CutPrefix(word, "~"); found {
			word = home + rest
		}
		if !filepath.IsAbs(word) {
			word = filepath.Join(start, word)
		}
		if info, err := os.Stat(word); err == nil && info.IsDir() {
			return word
		}
	}
	return start
}
