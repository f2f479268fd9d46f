package scan

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"saidwho/internal/text/yamlfile"
)

type ruleInFile struct {
	Name     string  `yaml:"name"`
	Pattern  string  `yaml:"pattern"`
	Category string  `yaml:"category"`
	Severity Level   `yaml:"severity"`
	Redact   bool    `yaml:"redact"`
	Samples  Samples `yaml:"samples"`
}

// ParseRules reads and checks a YAML or JSON file that holds a list of rules, by itself or under the
// key "rules". There, severity is MEDIUM and redact true unless given. An error is "name:line: cause".
func ParseRules(name string, data []byte) ([]Rule, error) {
	root, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	var file struct {
		Version int         `yaml:"version"`
		Rules   []yaml.Node `yaml:"rules"`
	}
	if root.Kind == yaml.MappingNode {
		err = yamlfile.DecodeNode(name, root, &file)
	} else {
		err = yamlfile.DecodeNode(name, root, &file.Rules)
	}
	if err != nil {
		return nil, err
	}
	var checked Scanner
	rules := make([]Rule, len(file.Rules))
	for i, node := range file.Rules {
		in := ruleInFile{Severity: Medium, Redact: true}
		if err := yamlfile.DecodeNode(name, &node, &in); err != nil {
			return nil, err
		}
		rules[i] = Rule(in)
		if key, err := checked.add(rules[i]); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, lineOf(&node, key), err)
		}
	}
	return rules, nil
}

// lineOf is the line of a key of the rule, or else of the rule.
func lineOf(rule *yaml.Node, key string) int {
	for pair := range slices.Chunk(rule.Content, 2) {
		if pair[0].Value == key {
			return pair[0].Line
		}
	}
	return rule.Line
}
