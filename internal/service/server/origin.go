package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// checkHostAndOrigin keeps out web pages: one that points its own name at this address, and one
// that has the browser send a request here.
func (s *Server) checkHostAndOrigin(r *http.Request) error {
	if !s.answersTo((&url.URL{Host: r.Host}).Hostname()) {
		return Errorf(http.StatusForbidden, "forbidden",
			"the service does not answer to this Host; name it with --allow-host or --public-url")
	}
	origin := r.Header.Get("Origin")
	if origin != "" && !s.isOwnPage(origin, r) {
		return Errorf(http.StatusForbidden, "forbidden", "requests from a page of another Origin are refused")
	}
	return nil
}

func (s *Server) isOwnPage(origin string, r *http.Request) bool {
	if origin == "null" { // the browser withholds it, and still says whether it is ours
		return r.Header.Get("Sec-Fetch-Site") == "same-origin"
	}
	from, err := url.Parse(origin)
	if err != nil {
		return false
	}
	return strings.EqualFold(from.Host, r.Host) || s.PublicURL != nil && strings.EqualFold(from.Host, s.PublicURL.Host)
}

func (s *Server) answersTo(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return true
	}
	same := func(name string) bool { return strings.EqualFold(name, host) }
	return same("localhost") || slices.ContainsFunc(s.Hosts, same) || s.PublicURL != nil && same(s.PublicURL.Hostname())
}
