package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// An opening is a Host with its address taken apart.
type opening struct {
	Host
	// The scheme is http, https, ssh, or "" for either of the first two. The port may be "".
	scheme, name, port, path string
	user                     *url.Userinfo
}

func parseHost(h Host) (*opening, error) {
	address := h.Address
	if !strings.Contains(address, "://") {
		server, repository, hasColon := strings.Cut(address, ":")
		if hasColon && isGit(h.Purpose) && !strings.Contains(server, "/") { // user@host:path
			user, name := cutUser(server)
			return &opening{Host: h, scheme: "ssh", name: strings.ToLower(name), path: repository, user: url.User(user)}, nil
		}
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil, fmt.Errorf("the opening %q is not a host's address", h.Address)
	}
	if h.Purpose == Connect && u.Port() == "" {
		return nil, fmt.Errorf("the opening %q needs a port", h.Address)
	}
	return &opening{h, u.Scheme, strings.ToLower(u.Hostname()), u.Port(), strings.TrimSuffix(u.Path, "/"), u.User}, nil
}

func cutUser(server string) (user, name string) {
	at := strings.LastIndexByte(server, '@')
	return server[:max(at, 0)], server[at+1:]
}

func isGit(p Purpose) bool { return p == Fetch || p == Push }

func defaultPort(scheme string) string {
	return map[string]string{"http": "80", "https": "443", "ssh": "22"}[scheme]
}

func (o *opening) isServerOf(u *url.URL) bool {
	usual := defaultPort(u.Scheme)
	sameScheme := o.scheme == u.Scheme || o.scheme == "" || o.scheme == "http" && o.port == "" && u.Scheme == "https"
	return sameScheme && o.name == u.Hostname() && cmp.Or(o.port, usual) == cmp.Or(u.Port(), usual)
}

func (o *opening) takes(r Request) bool {
	if !o.isServerOf(r.URL) {
		return false
	}
	isBelow := r.URL.Path == o.path || strings.HasPrefix(r.URL.Path, o.path+"/")
	switch o.Purpose {
	case Read:
		return isBelow && !r.Sends
	case Download:
		return isBelow && !r.Sends && r.URL.RawQuery == ""
	case Query:
		return r.URL.Path == o.path && r.onlyQueries
	case Fetch, Push:
		return o.takesGit(r)
	}
	return isBelow && o.Purpose == Send
}

// takesGit allows the two requests that make up each service of git's HTTP protocol.
func (o *opening) takesGit(r Request) bool {
	repository, listsRefs := strings.CutSuffix(r.URL.Path, "/info/refs")
	if listsRefs {
		service, ok := strings.CutPrefix(r.URL.RawQuery, "service=")
		return ok && !r.Sends && o.serves(service, repository)
	}
	slash := strings.LastIndexByte(r.URL.Path, '/')
	isExchange := slash >= 0 && r.Method == http.MethodPost && r.URL.RawQuery == ""
	return isExchange && o.serves(r.URL.Path[slash+1:], r.URL.Path[:slash])
}

const (
	fetchService = "git-upload-pack"
	pushService  = "git-receive-pack"
)

func (o *opening) serves(service, repository string) bool {
	plain := func(path string) string { return strings.TrimSuffix(strings.Trim(path, "/"), ".git") }
	return plain(repository) == plain(o.path) && (service == fetchService || service == pushService && o.Purpose == Push)
}

// climbs reports a path that a server could take to lead out of the folder that it starts with.
func climbs(path string) bool {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' || r == ';' }) {
		if name == ".." {
			return true
		}
	}
	return false
}
