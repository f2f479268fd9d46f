package shell

import (
	"net/url"
	"slices"
	"strings"
)

// job stands for a process that the line started, or a development server.
const job = "%1"

var (
	// Any program may listen on such a port, so the link has no room for data.
	devPage = lazily(`^(?:http://)?(?:localhost|127\.0\.0\.1):(\d+)(?:/api)?(?:/v1)?(?:/(?:health|healthz|ready|readyz|status|ping|version|metrics|docs|index\.html|openapi\.json))?/?$`)
	// In such a pattern for processes, every word must match.
	processWords = lazily(`^(?:[\w ./:-]|\.\*)+$`)
)

func isLoopback(host string) bool { return listed("localhost 127.0.0.1 ::1 0.0.0.0", host) }

// staysHere reports whether a link leads to this machine, or to a database in a file.
func staysHere(link string) bool {
	u, err := url.Parse(link)
	if err != nil || !known(link) || strings.Count(link, "://") > 1 || strings.Count(link, "@") > 1 || strings.Contains(strings.ToLower(u.RawQuery), "host") {
		return false
	}
	if strings.HasPrefix(u.Scheme, "sqlite") {
		return !leadsOut(strings.TrimPrefix(u.Path, "/")) || u.Path == "/:memory:" || strings.HasPrefix(u.Path, "//tmp/") && !strings.Contains(u.Path, "..")
	}
	return isLoopback(u.Hostname()) && !strings.ContainsAny(link, `\,`)
}

// isDevPort reports whether development servers usually listen on a port, as in 3000, :3000 or 3000/tcp.
func (r *reader) isDevPort(port string) bool {
	port = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(port), "tcp"), ":"), "/tcp")
	return isNumber(port) && r.vocabulary.base(".port."+port).action == harmless
}

// isDevPage reports whether loading a link only asks if a development server is up.
func (r *reader) isDevPage(link string) bool {
	match := devPage().FindStringSubmatch(link)
	return match != nil && r.isDevPort(match[1])
}

// isDevServer reports whether a pattern for processes can only match a development server.
func (r *reader) isDevServer(pattern string) bool {
	return processWords().MatchString(pattern) && r.vocabulary.base(".server."+strings.NewReplacer(".*", "-", " ", "-").Replace(pattern)).action == harmless
}

// plainWords splits text at all but letters and digits, in lower case.
func plainWords(text string) []string {
	return wordsOf(strings.ToLower(strings.ReplaceAll(text, "_", " ")))
}

// changesLiveData reports whether the project's tool is told both to change data and to use a deployed environment.
func (c *invocation) changesLiveData() bool {
	var words []string
	for _, arg := range c.argv[1:] {
		if !strings.Contains(arg, "/") || strings.Contains(arg, "=") {
			words = append(words, plainWords(arg)...)
		}
	}
	if !slices.ContainsFunc(words, func(word string) bool {
		return listed("db database migrate migration migrations seed rollback upgrade loaddata", word)
	}) {
		return false
	}
	for _, value := range c.state.vars {
		words = append(words, plainWords(value)...)
	}
	return slices.ContainsFunc(words, func(word string) bool { return listed("prod production staging live remote linked", word) })
}
