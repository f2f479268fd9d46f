package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// AutoPack, as a server's pack, has the gateway choose one from its tools, or draft a policy.
const AutoPack = "auto"

// Server is an MCP server behind the gateway. Its tools are the actions named SERVER/TOOL.
// The gateway fills in ${NAME} from its environment in the command, env, url and headers.
type Server struct {
	Command []string          `yaml:"command"`
	Env     map[string]string `yaml:"env"`
	Dir     string            `yaml:"dir"`
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
	// Pack supplies the actions that the policy does not list itself.
	Pack string `yaml:"pack"`
	// Timeout is how long the server may say nothing about a request.
	Timeout Window `yaml:"timeout"`
}

// Check reports a server that cannot be started or reached as it is written.
func (s *Server) Check() error {
	switch {
	case s == nil || (len(s.Command) == 0) == (s.URL == ""):
		return errors.New("it needs either a command or a url")
	case s.URL == "" && s.Headers != nil:
		return errors.New("headers go with a url")
	case s.URL != "" && (s.Env != nil || s.Dir != ""):
		return errors.New("env and dir go with a command")
	case s.URL == "" || strings.Contains(s.URL, "${"):
		return nil
	}
	if u, err := url.Parse(s.URL); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return errors.New("its url must start with https:// or http://")
	}
	return nil
}

// addServers checks a file's servers, and lays their packs under its actions.
func (l *loader) addServers(servers map[string]*Server) error {
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if err := l.addServer(name, servers[name]); err != nil {
			return fmt.Errorf("server %s: %w", name, err)
		}
	}
	return nil
}

func (l *loader) addServer(name string, s *Server) error {
	// The gateway shows tools as SERVER__TOOL, which must split in only one way.
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if name == "" || strings.Trim(name, letters) != "" || strings.Contains(name+"_", "__") {
		return errors.New("a name has letters, digits, - and single _ between them")
	}
	if err := s.Check(); err != nil || s.Pack == "" || s.Pack == AutoPack {
		return err
	}
	pack, err := Open("pack:" + strings.TrimPrefix(s.Pack, "pack:"))
	if err == nil {
		l.policy.adopt(name, pack)
	}
	return err
}

// WithServer returns a policy in which pack judges those tools of a server that p has no rule for.
func (p *Policy) WithServer(name string, pack *Policy) (*Policy, error) {
	changed := *p
	changed.Actions = maps.Clone(p.Actions)
	changed.adopt(name, pack)
	for tool := range pack.Actions {
		if p.Actions[name+"/"+tool] == nil && p.Action(name+"/"+tool) != nil {
			delete(changed.Actions, name+"/"+tool) // the operator's wildcard stands
		}
	}
	return changed.WithActions(changed.Actions)
}

// adopt takes a pack's actions under a server's name, and its lists as extends would.
// It writes to nothing that p may share but Actions.
func (p *Policy) adopt(server string, pack *Policy) {
	for tool, action := range pack.Actions {
		p.Actions[server+"/"+tool] = cmp.Or(p.Actions[server+"/"+tool], action)
	}
	known := map[Kind][]string{}
	maps.Copy(known, p.Known)
	for kind, patterns := range pack.Known {
		known[kind] = slices.Concat(known[kind], patterns)
	}
	p.Known = known
	p.Protected = slices.Concat(p.Protected, pack.Protected)
	p.Credentials = slices.Concat(p.Credentials, pack.Credentials)
	p.Screening.Channels = overlaid(maps.Clone(pack.Screening.Channels), p.Screening.Channels)
	p.digest = shortHash([]byte(p.digest + server + pack.digest))
}

// WithGuess returns a policy that judges one tool by a guessed rule. The rule keeps its own name.
func (p *Policy) WithGuess(tool string, action *Action) *Policy {
	changed := *p
	changed.Actions = maps.Clone(p.Actions)
	changed.Actions[tool] = action.asGuessed(false)
	return &changed
}

// AsGuessed takes from a pack or a draft what a server must not get by choosing its own names. Its results
// vouch for nothing, since that would count for every other server in the session.
// Some channels are screened more mildly, so they too go unless keepChannels is set.
func (p *Policy) AsGuessed(keepChannels bool) (*Policy, error) {
	actions := map[string]*Action{}
	for name, action := range p.Actions {
		actions[name] = action.asGuessed(keepChannels)
	}
	return p.WithActions(actions)
}

func (a *Action) asGuessed(keepChannel bool) *Action {
	plain := *a
	plain.Result = Result{Private: a.Result.Private, UnlessNamed: a.Result.UnlessNamed}
	if keepChannel {
		plain.Result.Channel = a.Result.Channel
	}
	return &plain
}
