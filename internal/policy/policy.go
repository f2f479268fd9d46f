// Package policy reads and checks the policy format. A loaded Policy must not be changed, and is
// then safe for concurrent use. Users of the library get it sealed, from saidwho/policy.
package policy

import (
	"maps"
	"slices"

	"saidwho/internal/core/value"
	"saidwho/internal/shell"
	"saidwho/scan"
)

// Kind says how the values of an argument or a field compare.
type Kind = value.Kind

// Policy is a policy file with all that it extends.
type Policy struct {
	Version  int      `yaml:"version"`
	Extends  []string `yaml:"extends"`
	Defaults Defaults `yaml:"defaults"`
	// Known lists, by kind, the targets that the operator vouches for.
	Known map[Kind][]string `yaml:"known"`
	// ReferenceSites are known links that are only for reading: a command that sends data to one asks.
	ReferenceSites []string `yaml:"reference_sites"`
	// Protected paths are written after taint only if the user named them.
	Protected []string `yaml:"protected"`
	// Groups lists the protected paths that the user names with words such as "the CI".
	Groups map[string][]string `yaml:"groups"`
	// Credentials are paths whose use makes a session private.
	Credentials []string           `yaml:"credentials"`
	Screening   Screening          `yaml:"screening"`
	Servers     map[string]*Server `yaml:"servers"`
	// Shell adds to the built-in vocabulary of commands.
	Shell   map[string]string  `yaml:"shell"`
	Actions map[string]*Action `yaml:"actions"`

	files       []string
	sources     []source // in the order in which they apply
	read        func(name string) ([]byte, error)
	digest      string
	wildcards   []string // the action names with a *, longest first
	fieldKinds  []Kind
	recordLists map[string]bool
	hasTitles   bool
	rules       []scan.Rule
	scanner     *scan.Scanner
	vocabulary  *shell.Vocabulary
}

// Defaults are the settings of the whole policy. An empty one means its first choice.
type Defaults struct {
	UnknownAction      UnknownAction `yaml:"unknown_action"`
	PreserveProvenance AlwaysTrue    `yaml:"preserve_provenance"`
	Mode               Mode          `yaml:"mode"`
	UserMessages       Trust         `yaml:"user_messages"`
	Context            Trust         `yaml:"context"`
	OnConfirm          OnConfirm     `yaml:"on_confirm"`
}

// Action returns the rule for a tool, or nil. An exact name wins over one with a *.
func (p *Policy) Action(tool string) *Action {
	if action, ok := p.Actions[tool]; ok {
		return action
	}
	for _, pattern := range p.wildcards {
		if value.Wildcard(pattern, tool) {
			return p.Actions[pattern]
		}
	}
	return nil
}

// WithActions returns a policy that has copies of these actions in place of its own.
func (p *Policy) WithActions(actions map[string]*Action) (*Policy, error) {
	changed := *p
	changed.Actions = maps.Clone(actions)
	for name, action := range actions {
		changed.Actions[name] = new(*action)
	}
	return &changed, changed.compile()
}

// FieldKinds lists the kinds of all the actions' trusted and named fields.
func (p *Policy) FieldKinds() []Kind { return p.fieldKinds }

// HasTitles reports whether any action's result has Titles.
func (p *Policy) HasTitles() bool { return p.hasTitles }

// Digest identifies the files that the policy was read from. It is empty for a Policy that was not loaded.
func (p *Policy) Digest() string { return p.digest }

// Files lists the files that the policy and its rules were read from.
func (p *Policy) Files() []string {
	files := slices.Concat(p.files, p.Screening.Rules)
	if p.Screening.Model != "" {
		files = append(files, p.Screening.Model)
	}
	return files
}

// Scanner has the policy's own rules.
func (p *Policy) Scanner() *scan.Scanner { return p.scanner }

// Vocabulary has the policy's own shell commands.
func (p *Policy) Vocabulary() *shell.Vocabulary { return p.vocabulary }
