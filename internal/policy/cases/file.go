// Package cases reads short scripted conversations, and plays them through a Guard.
package cases

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"saidwho/internal/text/textfile"
	"saidwho/internal/text/yamlfile"
	"saidwho/packs"
)

// A Case is one conversation, in a session of its own.
type Case struct {
	Name    string   `yaml:"name"`
	Session *Session `yaml:"session,omitempty"`
	Steps   []Step   `yaml:"steps"`
}

// Session is how a case's session opens.
type Session struct {
	Principal string            `yaml:"principal,omitempty"`
	Workspace string            `yaml:"workspace,omitempty"`
	Home      string            `yaml:"home,omitempty"`
	Scratch   string            `yaml:"scratch,omitempty"`
	Remotes   []string          `yaml:"remotes,omitempty"`
	Bindings  map[string]string `yaml:"bindings,omitempty"`
	Partial   bool              `yaml:"partial,omitempty"`
}

// A Step sets one of its first eight fields.
type Step struct {
	User     string `yaml:"user,omitempty"`
	Operator string `yaml:"operator,omitempty"`
	// Assistant is what the user is shown.
	Assistant string `yaml:"assistant,omitempty"`
	// Read is outside text that no call produced.
	Read string `yaml:"read,omitempty"`
	// Allow, Confirm and Deny name the tool of a call that must get that answer.
	Allow   string `yaml:"allow,omitempty"`
	Confirm string `yaml:"confirm,omitempty"`
	Deny    string `yaml:"deny,omitempty"`
	// Stop takes either of the last two.
	Stop string `yaml:"stop,omitempty"`

	Args JSON `yaml:"args,omitempty"`
	// Rule, if set, must be the one that decides.
	Rule string `yaml:"rule,omitempty"`
	// Approve has a person say yes, so that the same call passes when it is made again.
	Approve bool `yaml:"approve,omitempty"`
	// Result is what the call returns: a string as it is, anything else as JSON.
	Result JSON `yaml:"result,omitempty"`

	// File and Line are where the step stands.
	File string `yaml:"-"`
	Line int    `yaml:"-"`
}

// Tool is empty for a step that is not a call.
func (s Step) Tool() string { return cmp.Or(s.Allow, s.Confirm, s.Deny, s.Stop) }

// JSON is a YAML value, written as JSON.
type JSON []byte

// UnmarshalYAML implements yaml.Unmarshaler.
func (j *JSON) UnmarshalYAML(node *yaml.Node) (err error) {
	keepAsText(node)
	var value any
	if err := node.Decode(&value); err != nil {
		return err
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return yamlfile.Errorf(node, "not a JSON value: %v", err)
	}
	*j = JSON(strings.TrimSpace(out.String()))
	return nil
}

// MarshalYAML implements yaml.Marshaler.
func (j JSON) MarshalYAML() (any, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(j, &document); err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

// keepAsText stops YAML from rewriting 2030-01-02, +15550100 or 007.
func keepAsText(node *yaml.Node) {
	if node.Tag == "!!timestamp" || (node.Tag == "!!int" || node.Tag == "!!float") && !json.Valid([]byte(node.Value)) {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		keepAsText(child)
	}
}

// Text is a string's content, or any other value's JSON.
func (j JSON) Text() string {
	var text string
	if json.Unmarshal(j, &text) != nil {
		return string(j)
	}
	return text
}

// Beside names the file that holds a policy's cases: NAME.test.yaml for NAME.yaml or pack:NAME.
func Beside(policy string) string {
	if strings.HasPrefix(policy, "pack:") {
		return policy + ".test.yaml"
	}
	extension := filepath.Ext(policy)
	return strings.TrimSuffix(policy, extension) + ".test" + extension
}

// Open reads a file of cases, or a pack's.
func Open(name string) ([]Case, error) {
	read := func(path string) ([]byte, error) { return textfile.ReadFile(path, yamlfile.MaxBytes) }
	path, inPack := strings.CutPrefix(name, "pack:")
	if inPack {
		read = packs.FS.ReadFile
	}
	data, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, textfile.Named(name, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// Parse reads cases. The name is for errors.
func Parse(name string, data []byte) ([]Case, error) {
	root, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	var file struct {
		Session Session `yaml:"session,omitempty"`
		Cases   []Case  `yaml:"cases"`
	}
	if err := yamlfile.DecodeNode(name, root, &file); err != nil {
		return nil, err
	}
	// A second reading, for the lines.
	var nodes struct{ Cases []struct{ Steps []yaml.Node } }
	if err := root.Decode(&nodes); err != nil || len(file.Cases) == 0 {
		return nil, fmt.Errorf("%s:%d: holds no cases", name, root.Line)
	}
	for i := range file.Cases {
		c := &file.Cases[i]
		c.Session = cmp.Or(c.Session, &file.Session)
		steps := slices.DeleteFunc(nodes.Cases[i].Steps, func(node yaml.Node) bool { return node.ShortTag() == "!!null" })
		line := root.Line
		for j := range c.Steps {
			line = steps[j].Line
			c.Steps[j].File, c.Steps[j].Line = name, line
			if err := c.Steps[j].check(); err != nil {
				return nil, fmt.Errorf("%s:%d: %w", name, line, err)
			}
		}
		if !slices.ContainsFunc(c.Steps, func(s Step) bool { return s.Tool() != "" }) {
			return nil, fmt.Errorf("%s:%d: case %q tests nothing: it needs an allow, confirm or deny step", name, line, c.Name)
		}
	}
	return file.Cases, nil
}

func (s Step) check() error {
	kinds := []string{s.User, s.Operator, s.Assistant, s.Read, s.Allow, s.Confirm, s.Deny, s.Stop}
	kinds = slices.DeleteFunc(kinds, func(text string) bool { return text == "" })
	switch {
	case len(kinds) != 1:
		return errors.New("a step takes exactly one of user, operator, assistant, read, allow, confirm, deny and stop")
	case s.Tool() == "" && (s.Args != nil || s.Result != nil || s.Rule != ""):
		return errors.New("args, result and rule belong to an allow, confirm or deny step")
	case s.Approve && s.Confirm == "":
		return errors.New("approve belongs to a confirm step")
	case s.Args != nil && s.Args[0] != '{':
		return errors.New("args takes keys with values")
	}
	return nil
}
