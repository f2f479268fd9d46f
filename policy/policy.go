// Package policy reads the YAML that tells a Guard what each tool does and whom to trust.
//
// Get a [Policy] from [Open], [Load] or [Parse]. [Draft] writes a first one from tool definitions.
package policy

import (
	"io/fs"

	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
)

// Policy is a checked policy file with all that it extends. It cannot be changed, and is safe for
// concurrent use.
type Policy interface {
	// Digest identifies the files that it was read from, as in the audit log.
	Digest() string
	// Files lists the files that it and its scanner rules were read from.
	Files() []string
	// Lint looks for problems. It goes by names, so a policy that passes may still have holes.
	Lint() []Problem

	policy.Sealed
}

// A Problem is something in a valid policy that its author is unlikely to want.
type Problem = policy.Problem

// Open reads a policy file, or the built-in pack:NAME.
func Open(ref string) (Policy, error) { return sealed(policy.Open(ref)) }

// Load reads a policy from fsys. It can extend packs, and other files of fsys.
func Load(fsys fs.FS, name string) (Policy, error) { return sealed(policy.Load(fsys, name)) }

// Parse reads a policy that extends nothing but packs. The name is for errors.
func Parse(name string, data []byte) (Policy, error) { return sealed(policy.Parse(name, data)) }

// Draft writes a commented policy for MCP, OpenAI, Anthropic or Gemini tool definitions. What it
// cannot tell is made strict, and a tool's annotations only ever tighten it. The name is for errors.
func Draft(name string, toolsJSON []byte) ([]byte, error) { return draft.Policy(name, toolsJSON) }

func sealed(p *policy.Policy, err error) (Policy, error) {
	if err != nil {
		return nil, err
	}
	return p, nil
}
