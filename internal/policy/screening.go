package policy

import (
	"fmt"
	"strings"

	"saidwho/scan"
)

// Route is what the model gets of a screened text.
type Route string

// The routes, mildest first.
const (
	Pass       Route = "pass"
	Warn       Route = "warn"
	Restrict   Route = "restrict"
	Sanitize   Route = "sanitize"
	Quarantine Route = "quarantine"
)

// Screening says what to do with the scanner's findings.
type Screening struct {
	// Rules are files of the operator's own scanner rules.
	Rules    []string          `yaml:"rules"`
	OnError  OnError           `yaml:"on_error"`
	Default  *Routes           `yaml:"default"`
	Channels map[string]Routes `yaml:"channels"`
}

// checkChannels refuses a built-in channel in another letter case, whose routes would never apply.
func (s *Screening) checkChannels() error {
	for name := range s.Channels {
		for _, builtIn := range [...]string{"user", "tool", "document", "file", "code", "tool_definition", "resource", "prompt", "server"} {
			if name != builtIn && strings.EqualFold(name, builtIn) {
				return fmt.Errorf("the channel %q is written %q", name, builtIn)
			}
		}
	}
	return nil
}

// OnError is the route of a text that could not be scanned.
type OnError string

// Choices lists the valid values.
func (OnError) Choices() []string { return []string{"quarantine", "restrict"} }

// Routes gives the level from which each route is taken. Zero means never.
type Routes struct {
	Warn       scan.Level `yaml:"warn"`
	Restrict   scan.Level `yaml:"restrict"`
	Sanitize   scan.Level `yaml:"sanitize"`
	Quarantine scan.Level `yaml:"quarantine"`
}

// Routing is where a text goes.
type Routing struct {
	Route Route
	// Threshold is the level from which Route is taken or, for Pass, any other would be.
	Threshold scan.Level
	// Restricts is set whenever the level of restrict is reached, also under a stricter route.
	Restricts bool
}

// Route takes the strictest route whose level the text reaches.
func (s *Screening) Route(channel string, level scan.Level) Routing {
	if level == scan.Invalid && s.OnError == "restrict" {
		return Routing{Restrict, level, true}
	} else if level == scan.Invalid {
		return Routing{Quarantine, level, false}
	}
	routes := s.routes(channel)
	routing := Routing{Route: Pass, Threshold: scan.Invalid}
	for i, from := range [...]scan.Level{routes.Warn, routes.Restrict, routes.Sanitize, routes.Quarantine} {
		route := [...]Route{Warn, Restrict, Sanitize, Quarantine}[i]
		switch {
		case from == scan.Safe:
		case level >= from:
			routing = Routing{route, from, routing.Restricts || route == Restrict}
		case routing.Route == Pass:
			routing.Threshold = min(routing.Threshold, from)
		}
	}
	return routing
}

func (s *Screening) routes(channel string) Routes {
	routes, listed := s.Channels[channel]
	switch {
	case listed:
		return routes
	case channel == "user" || channel == "file" || channel == "code":
		return Routes{Warn: scan.Medium} // an agent writes back what it read, so nothing may be cut out
	case s.Default != nil:
		return *s.Default
	}
	return Routes{Sanitize: scan.Medium, Quarantine: scan.High}
}

// Stricter returns the routing that gives the model less.
func (r Routing) Stricter(other Routing) Routing {
	restricts := r.Restricts || other.Restricts
	for _, route := range [...]Route{Quarantine, Sanitize, Restrict, Warn} {
		if r.Route == route {
			break
		} else if other.Route == route {
			r = other
			break
		}
	}
	r.Restricts = restricts
	return r
}
