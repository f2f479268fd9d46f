package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"saidwho/internal/core/value"
	"saidwho/internal/text/jsonv"
	"saidwho/internal/text/yamlfile"
)

// Nobody, as the only word of asked_by, marks an action that needs no request.
const Nobody = "nobody"

// Action is the rule for one tool. Arguments inside others are named with dots: message.to.
type Action struct {
	Effect   Effect   `yaml:"effect"`
	Decision Decision `yaml:"decision"`
	// AskedBy lists verb classes or plain words. It defaults from the action's name.
	AskedBy []string `yaml:"asked_by"`
	// Irreversible defaults from the action's name; read it with IsIrreversible.
	Irreversible *bool `yaml:"irreversible"`
	// Targets gives the kinds of arguments. An argument that is listed nowhere is a target of kind text.
	Targets map[string]Kind `yaml:"targets"`
	// Content lists the arguments that the model may word freely.
	Content []string `yaml:"content"`
	// Details are content as long as they have their shape, and targets otherwise.
	Details             map[string]Detail     `yaml:"details" json:",omitempty"`
	Arguments           *Schema               `yaml:"arguments"`
	Constraints         map[string]Constraint `yaml:"constraints"`
	OnConstraintFailure OnFailure             `yaml:"on_constraint_failure"`
	Limits              Limits                `yaml:"limits"`
	ConfirmWhen         []Clause              `yaml:"require_user_confirmation_when"`
	Result              Result                `yaml:"result"`
	// Operations, if any, are what the tool's arguments can make it do. Judge a call by the rule that For returns.
	Operations []Operation `yaml:"operations" json:",omitempty"`
	// Reviewed says why the names of the tool and its arguments mislead, so that Lint does not go by them.
	Reviewed string `yaml:"reviewed"`

	// Name, File and Line say where the action was last defined.
	Name string `yaml:"-" json:"-"`
	File string `yaml:"-" json:"-"`
	Line int    `yaml:"-" json:"-"`

	askers       []string
	orders       [][]string
	takesAway    bool
	irreversible bool
	bounds       []Bound
	digest       func() string
	operations   operations
	operation    string

	onlyChangesRecords bool
}

// Askers is AskedBy with its default filled in. It is empty where no request is needed.
func (a *Action) Askers() []string { return a.askers }

// IsIrreversible is Irreversible with its default filled in.
func (a *Action) IsIrreversible() bool { return a.irreversible }

// IsMild reports a write whose harm stays inside and can be undone.
func (a *Action) IsMild() bool { return a.Effect == InternalWrite && !a.irreversible }

// Bounds are the Constraints, in a fixed order, with their arguments and kinds worked out.
func (a *Action) Bounds() []Bound { return a.bounds }

// Digest changes when the rule does.
func (a *Action) Digest() string { return a.digest() }

// HasShellTarget reports whether an argument is a command line.
func (a *Action) HasShellTarget() bool {
	for _, kind := range a.Targets {
		if kind == value.Shell {
			return true
		}
	}
	return false
}

// Constraint lists patterns for an argument. With Allow set, even to nothing, every value must match it.
type Constraint struct {
	Allow []string `yaml:"allow"`
	Deny  []string `yaml:"deny"`
}

// over keeps each list from below that c does not replace.
func (c Constraint) over(below Constraint) Constraint {
	if c.Allow == nil {
		c.Allow = below.Allow
	}
	if c.Deny == nil {
		c.Deny = below.Deny
	}
	return c
}

// Bound is a constraint that is ready to apply.
type Bound struct {
	Constraint
	Key  string
	Kind Kind
	// Declared is set if the kind is that of a listed target: it then binds all targets of that kind.
	Declared bool
	names    []string
}

// Names reports whether the key names the argument, or one around it, in the singular or plural.
func (b *Bound) Names(argument string) bool {
	return slices.ContainsFunc(b.names, func(name string) bool {
		return len(argument) >= len(name) && strings.EqualFold(argument[:len(name)], name) &&
			(len(argument) == len(name) || argument[len(name)] == '.')
	})
}

// Limits bound an action's use. Zero means no limit.
type Limits struct {
	Calls Limit `yaml:"calls"`
	// Per is the window of Calls, shared by all sessions of a principal. Zero is the session.
	Per Window `yaml:"per"`
	// Bytes is the largest size of one call's arguments.
	Bytes Limit `yaml:"bytes"`
}

// Limit is a positive number, or zero where none is set.
type Limit int

// UnmarshalYAML refuses 0, which would read as "none allowed" and mean "no limit".
func (l *Limit) UnmarshalYAML(node *yaml.Node) error {
	err := node.Decode((*int)(l))
	if err == nil && *l <= 0 {
		return yamlfile.Errorf(node, "a limit is a positive number; to allow nothing, write decision: deny")
	}
	return err
}

// Window is a length of time, or zero for a session.
type Window time.Duration

// UnmarshalText reads session, or a duration such as 90s, 1h or 7d.
func (w *Window) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if days, ok := strings.CutSuffix(string(text), "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 15)
		d = time.Duration(n) * 24 * time.Hour
	}
	if string(text) != "session" && (err != nil || d <= 0) {
		return fmt.Errorf("%q is not session or a duration such as 30m, 1h or 7d", text)
	}
	*w = Window(d)
	return nil
}

// Clause asks for confirmation when all that it sets holds.
type Clause struct {
	InputTrust InputTrust `yaml:"input_trust"`
	Private    AlwaysTrue `yaml:"private"`
	Arguments  *Schema    `yaml:"arguments"`
}

func (c Clause) check() error {
	if c == (Clause{}) {
		return errors.New("a confirmation clause is empty; to always ask, write decision: confirm")
	}
	return nil
}

// Result describes what the tool returns.
type Result struct {
	Trust   Trust  `yaml:"trust"`
	Private bool   `yaml:"private"`
	Channel string `yaml:"channel"`
	// UnlessNamed lifts Private from a call whose listed targets are all given and vouched for.
	UnlessNamed bool `yaml:"unless_named"`
	// FollowLinks lets links in the result be fetched. It is for results that only insiders write.
	FollowLinks bool `yaml:"follow_links"`
	// PublicLinks lets a few plain public links in the result be fetched, whoever wrote them.
	PublicLinks bool `yaml:"public_links" json:",omitempty"`
	// RecordIDs lets the result's id fields pick the record of a harmless write.
	RecordIDs bool `yaml:"record_ids" json:",omitempty"`
	// TrustedFields maps RFC 9535 paths to the kinds of the fields that no outsider can choose.
	TrustedFields map[string]Kind `yaml:"trusted_fields"`
	// Titles are paths to what a user calls the record whose id stands beside it.
	Titles []string `yaml:"titles"`
	// NamedFields are trusted only in a record that the user has named by its title.
	NamedFields map[string]Kind `yaml:"named_fields"`

	fields []Field
}

// Field is a trusted field or, with no Kind, a title.
type Field struct {
	Query string
	Path  jsonv.Path
	Kind  Kind
	// Named is set for one of the NamedFields.
	Named bool
}

// Fields are the TrustedFields, the Titles and then the NamedFields, in a fixed order.
func (r *Result) Fields() []Field { return r.fields }
