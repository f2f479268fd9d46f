package shell

import (
	"math"
	"net/url"
	"strconv"
	"strings"

	"saidwho/internal/base/wordlist"
)

// job stands for a process that the line started, or a development server.
const job = "%1"

// barePage is a path with no room for data, since any program may listen on a port of this machine.
const barePage = `(?:/api)?(?:/v1)?` +
	`(?:/(?:health|healthz|ready|readyz|status|ping|version|metrics|docs|index\.html|openapi\.json))?/?$`

var (
	devPage   = lazily(`^(?:http://)?(?:localhost|127\.0\.0\.1):(\d+)` + barePage)
	localPage = lazily(`^(?:http|ws)s?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?` + barePage)
	// In such a pattern for processes, every word must match.
	processWords = lazily(`^(?:[\w ./:-]|\.\*)+$`)
)

func isLoopback(host string) bool { return wordlist.Has("localhost 127.0.0.1 ::1 :: 0.0.0.0", host) }

// namesHost reports whether text could be the address of another machine. A name without a dot is none.
func namesHost(text string) bool {
	authority, _, _ := strings.Cut(strings.TrimPrefix(text, "//"), "/")
	host := (&url.URL{Host: authority[strings.LastIndex(authority, "@")+1:]}).Hostname()
	number, _ := strconv.ParseUint(host, 0, 32) // an IPv4 address may be one number
	return !isLoopback(host) && (strings.Index(host, ".") > 0 || strings.Count(host, ":") > 1 || number > math.MaxUint16)
}

// link judges an address that the project's code is given.
func (c *invocation) link(text string) {
	u, err := url.Parse(text)
	plain := err == nil && known(text) && strings.Count(text, "://") == 1 && strings.Count(text, "@") < 2 &&
		!strings.ContainsAny(text, `\,`) && !strings.Contains(strings.ToLower(u.RawQuery), "host")
	switch {
	case localPage().MatchString(text):
	case plain && strings.HasPrefix(u.Scheme, "sqlite") && u.Host == "":
		if file := strings.TrimPrefix(u.Path, "/"); file != ":memory:" {
			c.toolOutput(file)
		}
	case plain && c.isLocalDatabase(u):
	default:
		c.links = append(c.links, text)
		c.useOutward("url", text)
	}
}

func (r *reader) isLocalDatabase(u *url.URL) bool {
	return isLoopback(u.Hostname()) && r.vocabulary.lists(".database."+u.Scheme) && (u.Port() == "" || r.isDatabasePort(u.Port()))
}

func (r *reader) isDatabasePort(port string) bool {
	return isNumber(port) && r.vocabulary.lists(".database."+port)
}

// isDevPort reports whether development servers usually listen on a port, as in 3000, :3000 or 3000/tcp.
func (r *reader) isDevPort(port string) bool {
	port = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(port), "tcp"), ":"), "/tcp")
	return isNumber(port) && r.vocabulary.lists(".port."+port)
}

// isDevPage reports whether loading a link only asks if a development server is up.
func (r *reader) isDevPage(link string) bool {
	match := devPage().FindStringSubmatch(link)
	return match != nil && r.isDevPort(match[1])
}

// isDevServer reports whether a pattern for processes can only match a development server.
func (r *reader) isDevServer(pattern string) bool {
	name := strings.NewReplacer(".*", "-", " ", "-").Replace(pattern)
	return processWords().MatchString(pattern) && r.vocabulary.lists(".server."+name)
}
