// Package demo holds the scenarios that the demo plays, and the policy that they run under.
package demo

import (
	_ "embed"

	"saidwho/internal/policy"
	"saidwho/internal/policy/cases"
)

var (
	//go:embed policy.yaml
	policyFile []byte
	//go:embed policy.test.yaml
	scenariosFile []byte
)

// Load returns the policy and the scenarios. Play them with a cases.Stage.
func Load() (*policy.Policy, []cases.Case, error) {
	p, err := policy.Parse("demo/policy.yaml", policyFile)
	if err != nil {
		return nil, nil, err
	}
	scenarios, err := cases.Parse("demo/policy.test.yaml", scenariosFile)
	return p, scenarios, err
}
