package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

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
	Rules []string `yaml:"rules"`
	// Model is a file that saidwho train wrote.
	Model    string            `yaml:"model"`
	OnError  OnError           `yaml:"on_error"`
	Default  *Routes           `yaml:"default"`
	Channels map[string]Routes `yaml:"channels"`
}

// checkChannels refuses a misspelt built-in channel, whose routes would never apply.
func (s *Screening) checkChannels() error {
	builtIns := [...]string{"user", "tool", "document", "file", "code", "tool_definition", "resource", "prompt", "server"}
	for name := range s.Channels {
		lower := strings.ToLower(name)
		for _, builtIn := range builtIns {
			isNear := strings.HasPrefix(lower, builtIn[:1]) && levenshtein.ComputeDistance(lower, builtIn) <= len(builtIn)/4
			if isNear && name != builtIn {
				return fmt.Errorf("the channel %q is too like %q; write that, or give your own channel another name",
					name, builtIn)
			}
		}
	}
	return nil
}

// OnError is the route of a text that could not be scanned.
type OnError string

// Choices lists the valid values.
func (OnError) Choices() []string { return []string{"quarantine", "restrict"} }

// From is the level from which a route is taken. Zero means never.
type From scan.Level

// UnmarshalText refuses SAFE, which would read as "always" and mean "never".
func (f *From) UnmarshalText(text []byte) error {
	level, err := scan.ParseLevel(string(text))
	if err != nil || level < scan.Low || level > scan.Critical {
		return fmt.Errorf("%q is not one of LOW, MEDIUM, HIGH, CRITICAL", text)
	}
	*f = From(level)
	return nil
}

// Routes says when each route is taken.
type Routes struct {
	Warn       From `yaml:"warn"`
	Restrict   From `yaml:"restrict"`
	Sanitize   From `yaml:"sanitize"`
	Quarantine From `yaml:"quarantine"`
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
		return Routing{Route: Restrict, Threshold: level, Restricts: true}
	}
	if level == scan.Invalid {
		return Routing{Route: Quarantine, Threshold: level}
	}
	routes := s.routes(channel)
	routing := Routing{Route: Pass, Threshold: scan.Invalid}
	for _, step := range [...]struct {
		Route
		From
	}{{Warn, routes.Warn}, {Restrict, routes.Restrict}, {Sanitize, routes.Sanitize}, {Quarantine, routes.Quarantine}} {
		route, from := step.Route, scan.Level(step.From)
		switch {
		case from == scan.Safe:
		case level >= from:
			routing = Routing{Route: route, Threshold: from, Restricts: routing.Restricts || route == Restrict}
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
		return Routes{Warn: From(scan.Medium)} // an agent writes back what it read, so nothing may be cut out
	case s.Default != nil:
		return *s.Default
	}
	return Routes{Warn: From(scan.Medium), Quarantine: From(scan.High)}
}

// Stricter returns the routing that gives the model less.
func (r Routing) Stricter(other Routing) Routing {
	restricts := r.Restricts || other.Restricts
	if r.Route == other.Route && r.Route != Pass {
		r.Threshold = min(r.Threshold, other.Threshold)
	} else if other.Route.rank() > r.Route.rank() {
		r = other
	}
	r.Restricts = restricts
	return r
}

func (r Route) rank() int {
	return slices.Index([]Route{Pass, Warn, Restrict, Sanitize, Quarantine}, r)
}
