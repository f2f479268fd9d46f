package learn

import (
	"slices"

	"saidwho/internal/policy"
	"saidwho/internal/policy/draft"
	"saidwho/internal/policy/edit"
	"saidwho/internal/policy/tooldef"
	"saidwho/internal/text/yamlfile"
)

// WithDrafts returns the policy with a drafted rule for each of the tools.
func WithDrafts(p *policy.Policy, tools []tooldef.Tool) (*policy.Policy, error) {
	rules, err := yamlfile.Parse("the draft", draft.Actions(tools))
	if err != nil || len(tools) == 0 {
		return p, err
	}
	var edits []edit.Edit
	for pair := range slices.Chunk(rules.Content, 2) {
		edits = append(edits, edit.Edit{Path: []string{"actions", pair[0].Value}, Value: pair[1],
			Comment: "Drafted: check its effect."})
	}
	_, text := p.Text()
	if text, err = edit.Apply(text, edits); err != nil {
		return nil, err
	}
	return p.WithText(text)
}
