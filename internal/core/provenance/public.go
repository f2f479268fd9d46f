package provenance

import (
	"net/url"
	"regexp"
	"strings"
	"sync"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/shell"
	"saidwho/internal/storage/store"
)

// A link that someone else wrote carries no data but the choice of it. Each choice can still tell a
// little, so a session follows only a few.
const (
	followedPerSite    = 5
	followedPerSession = 20
	longestPublicLink  = 200
)

// isPlainAndPublic reports a short link with no query, to a named host on the internet.
func isPlainAndPublic(link value.Value) bool {
	if link.Kind != value.URL || len(link.Text) > longestPublicLink || strings.ContainsAny(link.Text, "?") {
		return false
	}
	u, err := url.Parse("//" + link.Text)
	return err == nil && !strings.Contains(u.Host, ":") && IsPublicHost(u.Host)
}

// IsPublicHost reports a name that is not that of this machine or of a private network.
func IsPublicHost(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	top := host[dot+1:]
	// Some public names only spell out a private address, as 10-0-0-1.dns.example does.
	spellsAddress := len(strings.Fields(strings.Map(digitsOnly, host))) >= 4
	return dot > 0 && top != "" && top[0] >= 'a' && !spellsAddress &&
		!wordlist.Has("localhost local localdomain internal intranet lan home corp private test invalid arpa svc", top)
}

func digitsOnly(r rune) rune {
	if r < '0' || r > '9' {
		return ' '
	}
	return r
}

var linkField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{,] ?"(?:url|link)": ?"([^"]+)"`) })

// findPublic lists the links that may be followed. Those of a search's own fields are set apart:
// the rest of a result may repeat what the session gave it.
func (o *Observation) findPublic(r Result) {
	for _, v := range o.seen {
		if isPlainAndPublic(v) {
			o.public = append(o.public, v)
		}
	}
	if len(o.public) == 0 || r.Call.Action.Effect != policy.ExternalRead || len(r.Call.Action.Targets) > 0 {
		return
	}
	for _, match := range linkField().FindAllStringSubmatch(r.Text, MaxFacts) {
		if v, _ := value.Parse(value.URL, unescapeLinks(match[1]), value.Place{}); isPlainAndPublic(v) {
			o.found = append(o.found, v)
		}
	}
}

// HasPublicLinks reports whether ObservePublic has anything to do.
func (o *Observation) HasPublicLinks() bool { return len(o.public) > 0 }

// ObservePublic follows Observe. isUntouched says that no code of the session's can have put a link into the result.
func (l *Ledger) ObservePublic(o *Observation, isUntouched bool) {
	links := o.found
	if isUntouched {
		links = o.public
	}
	for _, link := range links {
		l.change(l.Salt.key(link), store.Crowded, func(f *store.Fact) {
			if f.Flags&verbatim != 0 {
				f.Flags |= public
			}
		})
	}
}

// FollowPublic lets a fetch have the public links that the session saw, and stages their cost. A command
// gets none, since it could add headers or run what it loads.
func (l *Ledger) FollowPublic(c *call.Call, e *Evidence) {
	if c.Action.Effect != policy.ExternalRead || c.Tool == shell.WebFetch || l.Session.Marks.Has(store.Private) {
		return
	}
	for i := range e.Targets {
		s := &e.Targets[i]
		link := s.Leaf.Value
		if link.Kind != value.URL || s.hasVoucher() || l.get(l.Salt.key(link)).Flags&(public|planted) != public {
			continue
		}
		names := strings.Split(link.Site().Text, ".")
		site := strings.Join(names[max(len(names)-2, 0):], ".") // whoever has a domain has all its hosts
		s.Public = !l.isPlantedLink(s, link) &&
			l.Count("followed on "+site+c.Policy.Digest()) <= followedPerSite &&
			l.Count("followed "+c.Policy.Digest()) <= followedPerSession
	}
}
