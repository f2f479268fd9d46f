package parts

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"saidwho/internal/core/call"
	"saidwho/internal/core/call/project"
	"saidwho/internal/core/opening"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/shell"
	"saidwho/internal/shell/gitrepo"
)

// This file says which opening each part of a confined line needs. It grants none: a part gets its Opens only if it passes.

// The actions that only a confined line has.
const (
	packageDownload = "package.download"
	secretOpen      = "secret.open"
)

// Known returns what the policy opens for every command: its known folders and local addresses.
func Known(p *policy.Policy, env *call.Env) (open opening.Set) {
	for _, pattern := range p.Known[value.Path] {
		pattern = strings.TrimSuffix(pattern, "/**")
		if rest, inHome := strings.CutPrefix(pattern, "~/"); inHome && env.Home != "" {
			pattern = env.Home + "/" + rest
		}
		if filepath.IsAbs(pattern) && !env.InWorkspace(pattern) { // being known does not lift a path's protection
			open.Write = append(open.Write, matching(pattern)...)
		}
	}
	for _, address := range p.Known[value.URL] {
		// "http://localhost:3000" is a whole server. With a path it is a web address, which may only be read.
		port, isPort := LocalPort(address)
		switch {
		case isPort && strings.Trim(parseAddress(address).Path, "/*") == "":
			open.Ports = append(open.Ports, port)
		case isPort:
			open.Hosts = append(open.Hosts, opening.Host{Address: address, Purpose: opening.Read})
		}
	}
	return open
}

// matching returns the files that a glob matches now, or the path itself if it is no glob.
func matching(pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[{") {
		return []string{pattern}
	}
	matches, _ := doublestar.FilepathGlob(pattern, doublestar.WithNoFollow()) // a bad pattern matches nothing
	return matches
}

func parseAddress(address string) *url.URL {
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return new(url.URL)
	}
	return u
}

func isLocal(address string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1", "0.0.0.0"}, parseAddress(address).Hostname())
}

// LocalPort returns the port of an address on this machine.
func LocalPort(address string) (port int, ok bool) {
	port, ok = project.Port(parseAddress(address).Port())
	return port, ok && isLocal(address)
}

// openFile gives the part c, which is about the file target, its opening.
func (s *splitter) openFile(p shell.Part, c *call.Call, target string) {
	env := s.top.Env
	if file := s.hiddenFile(p); file != "" {
		s.call(secretOpen, map[string][]string{"path": {file}}).Opens.Read = []string{file}
	}
	isProtected := slices.ContainsFunc(c.Leaves, func(leaf call.Leaf) bool { return leaf.Protected })
	switch {
	case p.Action == shell.FileRead:
	case isPrivateScratch(env, target):
		c.Contained = true
		if changes(p) && isOneFile(p, target) { // the agent's file tools must find the same file
			c.Opens.Write = []string{target}
		}
	case p.Action == shell.CodeRun: // it may read the whole machine, and builds in a folder only if that is vouched for
		c.Contained = true
		if p.IsFolder && !env.InWorkspace(target) {
			c.Opens.Write = []string{target}
		}
	case !env.InWorkspace(target), isProtected && !shell.IsGlob(target): // a glob's protected matches are parts of their own
		c.Opens.Write = matching(target)
	}
}

func isOneFile(p shell.Part, target string) bool {
	if p.Tree { // as for rm
		info, err := os.Lstat(target)
		return err == nil && info.Mode().IsRegular()
	}
	return !p.IsFolder && !shell.IsGlob(target)
}

// openAction gives the part c, which is about anything but a file, its opening.
func (s *splitter) openAction(p shell.Part, c *call.Call) {
	links := p.Args["url"]
	isRemote := func(link string) bool { return !isLocal(link) }
	switch {
	case s.isHiddenVariable(p):
		s.call(secretOpen, map[string][]string{"variable": {p.Variable}}).Opens.Variables = []string{p.Variable}
	case p.Action == shell.CommandRun:
		c.Contained = s.leavesDoubts
	case p.OnForge:
		c.Opens = s.forgeOpenings(p)
	case p.Program == "git":
		c.Opens = gitOpenings(p)
	case p.Guessed: // the proxy asks the Guard if the code really fetches it
		c.Contained = true
	case len(links) > 0:
		c.Contained = !slices.ContainsFunc(links, isRemote)
		for _, link := range links {
			if sends := p.Action == shell.WebSend; sends || isRemote(link) { // a local page is read through an open port
				c.Opens.Add(webOpening(link, sends))
			}
		}
	}
}

func webOpening(link string, sends bool) opening.Set {
	u := parseAddress(link)
	if u.Hostname() == "" || !slices.Contains([]string{"", "http", "https"}, u.Scheme) {
		return opening.Set{}
	}
	host := opening.Host{Address: strings.TrimPrefix((&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String(), "//")}
	if sends {
		host.Purpose = opening.Send
	}
	return opening.Set{Hosts: []opening.Host{host}}
}

func registryOpenings(env *call.Env, registries []string) (open opening.Set) {
	for _, name := range registries {
		addresses := project.PublicAddresses(name)
		if env.Resolve != nil {
			addresses = append(addresses, project.Mirrors(name, env.Home, env.Workspace)...)
		}
		for _, address := range addresses {
			open.AddHost(opening.Host{Address: address, Purpose: opening.Download})
		}
	}
	return open
}

// gitOpenings opens one repository: for fetching, or for pushing the part's ref.
func gitOpenings(p shell.Part) (open opening.Set) {
	isPush := shell.IsPush(p.Action)
	for _, remote := range slices.Concat(p.Args["remote"], p.Args["url"]) {
		addresses, gitFolder := []string{remote}, ""
		if p.Repo != nil {
			addresses, gitFolder = p.Repo.Addresses(remote, isPush), p.Repo.Folder()
		}
		for _, address := range addresses {
			folder := strings.TrimPrefix(address, "file://")
			switch isOnDisk := filepath.IsAbs(folder); {
			case isOnDisk && isPush:
				open.Write = append(open.Write, folder)
			case isOnDisk || !isGitAddress(address):
			case isPush:
				open.AddHost(opening.Host{Address: address, Purpose: opening.Push, Refs: pushedRefs(p), GitFolder: gitFolder})
			default:
				open.AddHost(opening.Host{Address: address, Purpose: opening.Fetch})
			}
		}
	}
	return open
}

// isGitAddress reports an address that the proxy can serve: a link, or ssh's HOST:PATH.
func isGitAddress(address string) bool {
	if strings.Contains(address, "://") {
		u := parseAddress(address)
		return u.Hostname() != "" && slices.Contains([]string{"http", "https", "ssh"}, u.Scheme)
	}
	host, folder, _ := strings.Cut(address, ":")
	return host != "" && folder != "" && folder[0] != ':' && !strings.Contains(host, "/")
}

// pushedRefs returns the full names that a part's ref may stand for. One that ends in * covers all that start so.
func pushedRefs(p shell.Part) (refs []string) {
	switch ref := strings.Join(p.Args[call.RefArgument], ""); {
	case p.Action == shell.GitMirror:
		return []string{"+refs/*", ":refs/*"}
	case ref == shell.EveryTag:
		refs = []string{gitrepo.Tags + "*"}
	case strings.HasPrefix(ref, "refs/"):
		refs = []string{ref}
	case p.Repo != nil && p.Repo.HasBranch(ref):
		refs = []string{gitrepo.Heads + ref}
	default:
		refs = []string{gitrepo.Heads + ref, gitrepo.Tags + ref}
	}
	mark := map[string]string{shell.GitDeleteRef: ":", shell.GitForcePush: "+"}[p.Action]
	for i := range refs {
		refs[i] = mark + refs[i]
	}
	return refs
}

// forgeOpenings lets a forge's client read with the user's token, and write only where the part says.
func (s *splitter) forgeOpenings(p shell.Part) (open opening.Set) {
	server, repositories := forgeOf(p, s.top.Env.Remotes)
	api, graph := "https://"+server+"/api/v3", "https://"+server+"/api/graphql"
	switch {
	case server == "github.com":
		api, graph = "https://api.github.com", "https://api.github.com/graphql"
	case p.Program == "glab":
		api = "https://" + server + "/api/v4"
	}
	add := func(address string, purpose opening.Purpose) {
		open.AddHost(opening.Host{Address: address, Purpose: purpose, Login: p.Program})
	}
	add(api, opening.Read)
	add(graph, opening.Query)
	if p.Action != shell.ForgeQuery {
		add(graph, opening.Send) // a request there does not show its repository, so SharesOpening guards it
		for _, repository := range repositories {
			if p.Program == "glab" {
				add(api+"/projects/"+repository, opening.Send)
				continue
			}
			add(api+"/repos/"+repository, opening.Send)
			if p.Action == shell.Publish && server == "github.com" {
				add("https://uploads.github.com/repos/"+repository, opening.Send)
			}
		}
	}
	if origin := (shell.Part{Repo: p.Repo, Args: map[string][]string{"remote": {"origin"}}}); s.strangeRemote(origin) == "" {
		open.Add(gitOpenings(origin)) // as for `gh pr checkout`
	}
	return open
}

// forgeOf returns the server that a client talks to, and each OWNER/NAME there that the project or the part names.
func forgeOf(p shell.Part, remotes []string) (server string, repositories []string) {
	public := map[string]string{"gh": "github.com", "glab": "gitlab.com"}[p.Program]
	for _, remote := range remotes { // the session has each also as HOST/OWNER/NAME
		host, repository, _ := strings.Cut(remote, "/")
		if strings.Contains(host, ".") && !strings.ContainsAny(host, ":@") && strings.Contains(repository, "/") {
			repositories = append(repositories, repository)
			if server == "" || host == public {
				server = host
			}
		}
	}
	for _, remote := range p.Args["remote"] {
		if strings.Count(remote, "/") == 1 {
			repositories = append(repositories, remote)
		}
	}
	return cmp.Or(server, public), repositories
}

// strangeRemote returns the address of a git part's remote, if only its name is the project's. Inside walls a command
// may make a repository and call any address "origin", so that address needs a voucher of its own.
func (s *splitter) strangeRemote(p shell.Part) string {
	env, remote := s.top.Env, strings.Join(p.Args["remote"], "")
	if p.Repo == nil || remote == "" {
		return ""
	}
	folder := value.Value{Kind: value.Path, Text: p.Repo.Folder()}
	isOutOfReach := env.Match(s.top.Policy.Known[value.Path], folder, value.Narrow) == call.NoMatch
	if isOutOfReach && !shell.IsPush(p.Action) {
		return ""
	}
	config, _ := p.Repo.Config() // without it there is no address, and no opening
	own := s.repository(env.Workspace)
	if own != nil && own.Folder() == p.Repo.Folder() && slices.Contains(env.Remotes, config.Address(remote)) {
		return ""
	}
	addresses := p.Repo.Addresses(remote, shell.IsPush(p.Action))
	return strings.Join(slices.DeleteFunc(addresses, func(address string) bool { return address == remote }), " ")
}
