package provenance

import (
	"net/url"
	"slices"
	"strings"

	"saidwho/internal/base/wordlist"
	"saidwho/internal/core/call"
	"saidwho/internal/core/value"
	"saidwho/internal/policy"
	"saidwho/internal/shell"
	"saidwho/internal/storage/store"
	"saidwho/internal/text/jsonv"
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

// findPublic lists the links that may be followed. Of a search, only its own link fields count:
// a model may have written the rest, and would spell any link that the query told it to.
func (o *Observation) findPublic(r Result) {
	if isSearch(r.Call) {
		root, _ := jsonv.ParseResult(r.Text) // plain text has no fields
		o.findLinkFields(root)
		return
	}
	for _, v := range o.seen {
		if isPlainAndPublic(v) {
			o.public = append(o.public, v)
		}
	}
}

// isSearch reports a read that sends out other words than an address.
func isSearch(c *call.Call) bool {
	isWords := func(leaf call.Leaf) bool { return leaf.Value.Kind != value.URL && !leaf.IsNumber }
	return c.Action.Effect == policy.ExternalRead && slices.ContainsFunc(c.Leaves, isWords)
}

func (o *Observation) findLinkFields(v jsonv.Value) {
	if link, _ := value.Parse(value.URL, v.Text, value.Place{}); (v.Key == "url" || v.Key == "link") && isPlainAndPublic(link) {
		o.found = append(o.found, link)
	}
	for _, item := range v.Items {
		o.findLinkFields(item)
	}
}

// HasPublicLinks reports whether ObservePublic has anything to do.
func (o *Observation) HasPublicLinks() bool { return len(o.public)+len(o.found) > 0 }

// ObservePublic follows Observe. isUntouched says that no code of the session's can have put a link into the result.
func (l *Ledger) ObservePublic(o *Observation, isUntouched bool) {
	links := o.found
	if isUntouched && len(links) == 0 {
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
